# shellcheck shell=bash
# Builds initrds and root file systems in $WORK, from the product as installed under $WORK/prefix.
# The configuration is that in $WORK/etc; this machine's own system is left alone.

KERNEL=${LAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/sharedroot-scsi-lab}/kernel

# A private dracut that has our module.
dracut_up() {
    cmake --install "$BUILD" --prefix "$WORK/prefix" --strip >/dev/null
    cp -a /usr/lib/dracut "$WORK/dracut"
    cp -a "$WORK/prefix/lib/dracut/modules.d/"* "$WORK/dracut/modules.d/"
    mkdir -p "$WORK"/{etc/{cluster,corosync,sysconfig},dracut.conf.d}
    printf 'scsi_reserve_etc=%q\n' "$WORK/etc" >"$WORK/dracut.conf"
}

run_dracut() {
    dracutbasedir=$WORK/dracut dracut --force --conf "$WORK/dracut.conf" --confdir "$WORK/dracut.conf.d" \
        --tmpdir "$WORK" --no-hostonly --no-hostonly-cmdline --no-early-microcode --nostrip --no-compress "$@"
}

# make_image NAME plain|systemd MODULES [DRACUT OPTION...], unless it has been made.
make_image() {
    local version modules="base rootfs-block $3"
    [ ! -e "$WORK/$1.img" ] || return 0
    version=$(ls "$KERNEL/lib/modules")
    [ "$2" = plain ] || modules+=" systemd systemd-initrd dracut-systemd"
    run_dracut --kmoddir "$KERNEL/lib/modules/$version" --modules "$modules" \
        --drivers "virtio_pci virtio_scsi virtio_net sd_mod sg ext4 crc32c_generic ${DRIVERS:-}" "${@:4}" \
        "$WORK/$1.img" "$version" >"$WORK/$1.log" 2>&1 || die "dracut failed: $(tail -n 5 "$WORK/$1.log")"
}

# make_root INIT: a busybox system, where the serving guest finds it.
make_root() {
    local applet root=$WORK/target/root
    mkdir -p "$root"/{bin,sbin,etc,dev,proc,sys,run,tmp,data}
    cp /bin/busybox "$root/bin/"
    for applet in $(busybox --list | grep -vx busybox); do ln -s busybox "$root/bin/$applet"; done
    install "$1" "$root/sbin/init"
    echo ID=lab >"$root/etc/os-release" # systemd refuses a root without it.
}

by_wwn() { echo "<scsi device='/dev/disk/by-id/wwn-0x$(wwn "$1")'/>"; }

# write_cluster_conf ENTRY...: cluster 10, so that node N's key is a000N.
write_cluster_conf() {
    local n
    {
        echo '<cluster name="lab" config_version="1"><cman cluster_id="10"/><clusternodes>'
        for n in 1 2; do
            echo "<clusternode name=\"node$n\" nodeid=\"$n\"><com_info><eth name=\"eth0\" mac=\"52:54:00:00:00:0$n\"/></com_info>"
            echo '<fence><method name="1"><device name="scsi"/></method></fence></clusternode>'
        done
        echo '</clusternodes><fencedevices><fencedevice name="scsi" agent="fence_scsi">'
        printf '%s\n' "$@"
        echo '</fencedevice></fencedevices></cluster>'
    } >"$WORK/etc/cluster/cluster.conf"
}
