#!/bin/bash
# In the guest, from the RPMs: the hooks for OSR's classic initrd, in a stand-in for it, on the real target.
# shellcheck source=tests/lab/installed/one_node.sh
. "$LAB/installed/one_node.sh"

IMAGE=/srv/image CHROOT=/var/comoonics/chroot ADD_ONS=/etc/comoonics/bootimage

# As OSR's mkinitrd: the listed files with their libraries, then the hooks.
mkinitrd() (
    local file optional hook
    mkdir -p $IMAGE && mount -t tmpfs image $IMAGE && cd $IMAGE
    mkdir -p bin sbin usr/{s,}bin dev proc sys run var/cache/comoonics-repository
    cp /bin/busybox bin/ && chroot . /bin/busybox --install -s /bin
    while read -r file optional; do
        [ -e "$file" ] || [ "$optional" ] || echo "warning: no $file"
        [ ! -e "$file" ] || { echo "$file" && ldd "$file" 2>/dev/null | grep -o '/[^ ]*'; } | xargs cp -L --parents -t .
    done < <(grep -hv '^#' $ADD_ONS/files.initrd.d/*.list && printf '%s\n' /bin/bash /etc/cluster/cluster.conf)
    ln -s ../../../bin/busybox usr/sbin/fence_scsi # The stock agent's place.
    echo 'function validate_storage() { :; }' >etc/hardware-lib.sh
    # shellcheck disable=SC2016  # It is a script.
    echo 'function clusterfs_mount {
        for path in /dev/sd?; do dd if=/dev/zero of=$path bs=4k count=1 seek=60000 oflag=direct || echo refused; done
        echo "mounted $*"
    }' >etc/clusterfs-lib.sh
    cp "$LAB/installed/osr-linuxrc" linuxrc
    # shellcheck source=/dev/null
    for hook in "$ADD_ONS"/post.mkinitrd.d/*.sh; do . "$hook" $IMAGE || exit; done
    rm -f /run/initrd.img && : >/run/initrd.img
)

# The host name says nothing here: the node id is OSR's.
boot() {
    local directory
    for directory in dev proc sys; do mount --rbind /$directory $IMAGE/$directory; done
    echo 1 >$IMAGE/var/cache/comoonics-repository/comoonics.nodeid
    mkfifo $IMAGE/run/operator
    dmesg -C
    unshare -u sh -c "hostname localhost && PATH=/sbin:/usr/sbin:/bin exec chroot $IMAGE /linuxrc" >/run/console 2>&1 &
}

# await TEXT [COUNT]
await() {
    for _ in {1..240}; do
        [ "$(grep -c "$1" /run/console)" -lt "${2:-1}" ] || return 0
        sleep 0.5
    done
    die "no '$1' in: $(cat /run/console) $(dmesg)"
}

operator_goes_on() { echo >$IMAGE/run/operator; }

switch_root() {
    mkdir -p $CHROOT && mount --move $IMAGE$CHROOT $CHROOT
    umount -l $IMAGE
}

before_each() {
    umount -l $IMAGE $CHROOT 2>/dev/null
    fresh_boot
}

test_the_root_is_mounted_through_every_path_and_the_chroot_shares_the_record() {
    mkinitrd
    same "$(stat -c %a /run/initrd.img $IMAGE/etc/cluster/cluster.conf | xargs)" "600 600"
    boot
    await 'mounted gfs /dev/sda /mnt/newroot'
    expect 1 grep -E 'refused|shell' /run/console
    switch_root
    expect 0 "$SERVICE" start
    [ /run/scsi_reserve/record -ef $CHROOT/run/scsi_reserve/record ]

    # The chroot was built with one device file of four.
    expect 0 chroot $CHROOT /bin/sh -c 'printf "agent=fence_scsi\nnodename=node2\n" | fence_scsi'
    has_keys 0 a0001 a0001
    has_keys 1 a0001 a0001
    expect 0 "$SERVICE" stop
    writes 1
}

test_a_fence_after_the_initrd_is_not_undone_by_the_service() {
    mkinitrd
    boot
    await mounted
    switch_root
    peer_fences_us
    expect 1 "$SERVICE" start
    locked_out 1
}

test_a_missing_lun_is_named_and_leaving_the_shell_mounts_nothing() {
    configure /dev/sda /dev/late
    mkinitrd
    echo rd.scsi_reserve.wait=2 >$IMAGE/etc/cmdline
    boot
    await shell
    operator_goes_on
    await shell 2
    expect 1 grep -E 'lvm_start|mounted' /run/console
    expect 0 dmesg
    says "'/dev/late' matches no device"

    ln -s "$(readlink /dev/san/node1/lun1p0)" /dev/late
    operator_goes_on
    await mounted
    expect 1 grep refused /run/console
}

test_a_key_lost_before_the_mount_is_registered_again() {
    mkinitrd
    touch $IMAGE/pause
    boot
    await lvm_start
    peer_fences_us
    locked_out 1
    operator_goes_on
    await mounted
    expect 1 grep refused /run/console
}

test_a_broken_configuration_stops_mkinitrd() {
    configure '/dev/sd[a'
    expect 1 mkinitrd
    says 'sysconfig/cluster:1'
}

run_tests
