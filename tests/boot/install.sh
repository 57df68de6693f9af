#!/bin/bash
# cmake --install, into a staging directory.
# shellcheck source=tests/boot/testing.sh
. "$(dirname "$0")/testing.sh"

stage() { DESTDIR=$WORK cmake --install "$BUILD" --prefix "$1" >/dev/null; }

test_everything_follows_the_prefix() {
    stage /opt/san
    prints ./opt/san find . -mindepth 2 -maxdepth 2
    prints '' find . -xtype l -o -lname '/*'
    exits 1 '' grep -rIE "@[A-Z]+DIR@|$WORK|/usr/local" .
    exits 0 'ExecStart=/opt/san/sbin/scsi_reserve ' cat opt/san/lib/systemd/system/scsi_reserve.service
    exits 0 'name="fence_mpath"' opt/san/sbin/fence_mpath -o metadata
    while read -r file _; do
        [[ $file != /opt/* ]] || [ -f ".$file" ] || fail "OSR's list names $file"
    done <opt/san/etc/comoonics/bootimage/files.initrd.d/scsi-reserve.list
}

test_usr_has_its_settings_in_etc_and_a_second_install_keeps_them() {
    stage /usr
    echo '# edited' >>etc/dracut.conf.d/scsi-reserve.conf
    stage /usr
    exits 0 'add_dracutmodules' cat etc/dracut.conf.d/scsi-reserve.conf
    exits 0 '# edited' cat etc/dracut.conf.d/scsi-reserve.conf
    [ ! -e etc/sysconfig/cluster ]
    [ ! -x etc/comoonics/bootimage/post.mkinitrd.d/50-scsi-reserve.sh ]
}

run_tests
