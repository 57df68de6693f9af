# shellcheck shell=bash
# Installs /out/files.tar, or the RPMs in /out, into the guest, and hides the build tree's programs.
# shellcheck source=tests/lab/guest/testing.sh
. "$LAB/guest/testing.sh"

PREFIX=$(</out/prefix)
export PATH=$PREFIX/sbin:/usr/sbin:/usr/bin
mount -t tmpfs hidden "$BUILD/bin"

install_rpms() { rpm --quiet --nodeps --nosignature "$@" /out/*.{x86_64,noarch}.rpm 2>/dev/null; }

if [ -e /out/files.tar ]; then
    tar -C / -xf /out/files.tar --keep-directory-symlink --no-overwrite-dir
else
    install_rpms -i
fi || die "cannot install"
[ "$(realpath "$(command -v fence_scsi)")" = "$PREFIX/libexec/sharedroot-scsi/fence_scsi" ] || die "this is not our agent"
