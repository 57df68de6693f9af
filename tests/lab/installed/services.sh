#!/bin/bash
# In the guest, from the RPMs: the rc.d script, the systemd unit, the udev rule and an upgrade.
# shellcheck source=tests/lab/installed/one_node.sh
. "$LAB/installed/one_node.sh"

export SYSTEMD_IGNORE_CHROOT=1
# Only our rule, and the one that turns a close after writing into an event.
mkdir /run/rules && cp /usr/lib/udev/rules.d/{59-scsi-reserve,60-block}.rules /run/rules
mount --bind /run/rules /usr/lib/udev/rules.d
modprobe ext4

udev_up() {
    /lib/systemd/systemd-udevd 2>/dev/null &
    echo $! >/run/udevd.pid
    until udevadm control --ping 2>/dev/null; do sleep 0.5; done
}

coldplug() { udevadm trigger -c add -s block && udevadm settle; }

before_each() {
    if [ -e /run/udevd.pid ]; then
        udevadm settle
        kill -9 "$(</run/udevd.pid)" && rm /run/udevd.pid
        # The last test's udev may have registered a path again while the LUNs were being cleared.
        san_clear >/dev/null
    fi
    for path in node1/lun{0,1}p{0,1}; do show "$path"; done
    fresh_boot
}

# Prints how many commands that take access away it sends: RELEASE, CLEAR, a preempt, or a new key of zero.
# A join's preempt of the key "nobody's" only asks whether the array has the abort.
removals() {
    strace -f -qq -xx -s 64 -e trace=ioctl -o /run/trace "$@" >/dev/null
    grep -vF '\x6e\x6f\x62\x6f\x64\x79\x27\x73' /run/trace |
        grep -cE 'cmdp="\\x5f\\x0([2-5]|[06].*dxferp="(\\x..){8}(\\x00){8})' || :
}

test_the_script_has_lsb_statuses_and_a_lock_file() {
    expect 3 "$SERVICE" status
    expect 7 "$SERVICE" reload
    expect 0 "$SERVICE" condrestart
    locked_out 1
    for _ in 1 2; do expect 0 "$SERVICE" start; done
    [ -e /var/lock/subsys/scsi_reserve ]
    writes 1
    expect 0 "$SERVICE" status
    for _ in 1 2; do expect 0 "$SERVICE" stop; done
    [ ! -e /var/lock/subsys/scsi_reserve ]
    locked_out 1
    expect 3 "$SERVICE" status

    expect 2 "$SERVICE" dance
    expect 4 setpriv --reuid 65534 "$SERVICE" start
    configure '/dev/sd[a'
    expect 6 "$SERVICE" start
    says /etc/sysconfig/cluster:1
    chmod -x /usr/sbin/scsi_reserve
    trap 'chmod +x /usr/sbin/scsi_reserve' EXIT
    expect 5 "$SERVICE" start
}

test_restart_and_reload_add_a_new_lun_and_remove_nothing() {
    local action
    for action in restart reload; do
        configure /dev/san/node1/lun0p0
        expect 0 "$SERVICE" start
        locked_out 1 1
        configure '/dev/sd.*'
        same "$(removals "$SERVICE" $action)" 0
        writes 1
        same "$(removals "$SERVICE" stop)" 4
    done
}

test_an_upgrade_sends_nothing_and_keeps_edited_settings() {
    local before
    expect 0 "$SERVICE" start
    echo '# edited' >>/etc/dracut.conf.d/scsi-reserve.conf
    before=$(persist -i -k /dev/san/node1/lun0p0) # With the generation, which counts changes.
    umount /usr/lib/udev/rules.d
    install_rpms -U --replacepkgs
    mount --bind /run/rules /usr/lib/udev/rules.d
    same "$(persist -i -k /dev/san/node1/lun0p0)" "$before"
    grep -q edited /etc/dracut.conf.d/scsi-reserve.conf
    expect 0 "$SERVICE" status
}

test_stopping_keeps_the_key_on_a_mounted_lun_and_after_an_initrd() {
    expect 0 "$SERVICE" start
    mke2fs -q -F /dev/san/node1/lun0p0 4M >/dev/null
    mount -t ext4 /dev/san/node1/lun0p0 /mnt
    expect 0 "$SERVICE" stop
    dd if=/dev/zero of=/mnt/file bs=4k count=1 conv=fsync status=none
    umount /mnt
    locked_out 1 1

    expect 0 scsi_reserve boot
    expect 0 "$SERVICE" stop
    writes 1
}

test_nothing_on_a_running_system_undoes_a_fence() {
    local command
    hide node1/lun0p1
    expect 0 "$SERVICE" start
    mke2fs -q -F /dev/san/node1/lun0p0 4M >/dev/null
    mount -t ext4 -o ro /dev/san/node1/lun0p0 /mnt
    trap 'umount /mnt' EXIT
    udev_up
    peer_fences_us
    show node1/lun0p1
    coldplug
    for command in "$SERVICE "{start,restart,reload,stop,start} 'scsi_reserve '{boot,'start --boot'}; do
        read -ra words <<<"$command"
        expect 1 "${words[@]}"
    done
    says "is mounted on /mnt already"
    has_keys 0 a0002
    has_keys 1 a0002
}

test_udev_registers_a_late_path_and_a_new_lun() {
    local path
    for path in node1/lun{0p1,1p0,1p1}; do hide "$path"; done
    udev_up
    expect 0 "$SERVICE" start
    has_keys 0 a0001 a0002
    for path in node1/lun{0p1,1p0,1p1}; do show "$path" && udevadm settle; done
    has_keys 0 a0001 a0001 a0002
    writes 1
}

test_udev_registers_a_path_that_multipath_reinstates() {
    mpath_up 1 0
    trap 'path_online 1 1; dmsetup remove --noudevsync --retry n1lun0' EXIT
    path_offline 1 1
    dmsetup message n1lun0 0 fail_path /dev/san/node1/lun0p1
    expect 0 "$SERVICE" start
    says "a path is left unregistered"
    udev_up
    path_online 1 1
    has_keys 0 a0001 a0002
    dmsetup message n1lun0 0 reinstate_path /dev/san/node1/lun0p1
    sleep 2 && udevadm settle
    has_keys 0 a0001 a0001 a0002
}

test_a_path_that_came_between_the_initrd_and_udev_is_registered_at_coldplug() {
    hide node1/lun0p1
    expect 0 scsi_reserve boot
    show node1/lun0p1
    has_keys 0 a0001 a0002
    udev_up
    coldplug
    writes 1
}

test_status_and_the_handler_open_disks_read_only_and_raise_no_event() {
    local command events
    udev_up
    coldplug
    expect 0 "$SERVICE" start
    events=$(</sys/kernel/uevent_seqnum)
    for command in status 'add-path /dev/sda'; do
        read -ra words <<<"$command"
        expect 0 strace -f -qq -e trace=open,openat -o /run/trace scsi_reserve "${words[@]}"
        grep -qE '"/dev/s[dg].*O_RDONLY' /run/trace
        expect 1 grep -E '"/dev/s[dg].*O_(RDWR|WRONLY)' /run/trace
    done
    udevadm trigger -c change --settle /dev/sda
    sleep 2
    same "$(</sys/kernel/uevent_seqnum)" $((events + 1))
    # That a writer does raise one shows that the count can tell.
    : >>/dev/sda
    sleep 2
    (($(</sys/kernel/uevent_seqnum) > events + 1))
}

test_reloading_brings_the_fence_chroot_up_to_date() {
    local chroot=/run/initramfs/fence
    configure /dev/san/node1/lun0p0
    expect 0 scsi_reserve boot
    scsi_reserve_chroot files | scsi_reserve_chroot create
    trap 'umount -l /run/initramfs/fence' EXIT
    echo 'an older release' >$chroot/usr/libexec/sharedroot-scsi/fence_scsi
    configure '/dev/sd.*'
    expect 0 "$SERVICE" restart
    cmp {,$chroot}/etc/sysconfig/cluster
    expect 0 chroot $chroot /sbin/fence_scsi -o off -n node2
    has_keys 0 a0001 a0001
    has_keys 1 a0001 a0001

    rm /etc/cluster/cluster.conf
    expect 0 scsi_reserve_chroot refresh
    [ ! -e $chroot/etc/cluster/cluster.conf ]
}

test_the_dracut_hook_shares_with_the_chroot_of_osr() {
    local chroot=/srv/root/var/jail
    mkdir -p $chroot/proc /srv/root/var/comoonics
    echo /var/jail >/srv/root/var/comoonics/chrootpath
    scsi_reserve_chroot files | xargs cp -L --parents -t $chroot
    expect 0 scsi_reserve boot
    expect 0 env NEWROOT=/srv/root sh /usr/lib/dracut/modules.d/50scsi-reserve/scsi-reserve-osr.sh
    expect 0 chroot $chroot /usr/libexec/sharedroot-scsi/fence_scsi -o off -n node2
    has_keys 1 a0001 a0001
}

# A real systemd, in namespaces of its own, that knows our unit and nothing else.
test_the_unit_registers_and_never_unregisters() {
    local target manager
    echo node1 >/etc/hostname
    mkdir -p /run/units
    cp /usr/lib/systemd/system/scsi_reserve.service /run/units
    for target in default sysinit basic shutdown remote-fs-pre; do echo '[Unit]' >/run/units/$target.target; done
    container=lab SYSTEMD_UNIT_PATH=/run/units SYSTEMD_GENERATOR_PATH=/none \
        unshare --pid --mount-proc --kill-child /lib/systemd/systemd --log-target=null </dev/null &>/dev/null &
    manager=$!
    # shellcheck disable=SC2064  # The variable is gone by then.
    trap "kill -9 $manager" EXIT
    control() { nsenter --pid="/proc/$manager/ns/pid_for_children" --mount="/proc/$manager/ns/mnt" -r/ systemctl "$@"; }
    for _ in {1..100}; do if control is-active -q default.target 2>/dev/null; then break; else sleep 1; fi; done

    configure /dev/san/node1/lun0p0
    expect 0 control start scsi_reserve
    writes 1 0
    locked_out 1 1
    configure '/dev/sd.*'
    expect 0 control reload scsi_reserve
    expect 0 control stop scsi_reserve
    writes 1
    peer_fences_us
    expect 1 control restart scsi_reserve
    locked_out 1
}

run_tests
