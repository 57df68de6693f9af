#!/bin/bash
# The initqueue's hooks under sh, moved below $WORK, with stand-ins for dracut, udev and scsi_reserve.
# shellcheck source=tests/boot/testing.sh
. "$(dirname "$0")/testing.sh"

# initrd STATUS...: what scsi_reserve exits with, call by call.
initrd() {
    local file
    mkdir -p lib run tmp etc/udev/rules.d
    for file in "$SOURCE"/initrd-hooks/{gate.sh,dracut/50scsi-reserve/*.sh}; do
        sed -E "s,([ =>])/(lib|run|tmp|etc)/,\\1$WORK/\\2/,g; s,>/dev/kmsg,>>console," "$file" >"${file##*/}"
    done
    mv gate.sh lib/scsi-reserve-gate.sh
    touch etc/udev/rules.d/64-lvm.rules events
    printf '%s\n' "$@" >statuses
    cat >dracut-lib.sh <<'END'
scsi_reserve() { read -r status <statuses; sed -i 1d statuses; echo "said $status"; return "$status"; }
emergency_shell() { echo shell >>events; }
udevadm() { echo "$1" >>events; }
modprobe() { :; }
sleep() { :; }
END
    hook prepare
}

hook() { job=./scsi-reserve-$1.sh sh -c '. ./dracut-lib.sh; . "$job"'; }

test_the_initqueue_and_lvm_are_held_until_the_fifth_pass_brings_the_lun() {
    initrd 75 75 75 75 0
    for _ in 1 2 3 4; do
        hook register
        exits 1 '' hook registered
        prints '' ls etc/udev/rules.d
    done
    hook register
    hook registered
    prints 64-lvm.rules ls etc/udev/rules.d
    prints 'control trigger' cat events
    prints '<2>scsi_reserve: said 75 <2>scsi_reserve: said 0' cat console
    [ ! -e scsi-reserve-register.sh ]
}

test_a_failure_opens_the_shell_until_it_is_mended() {
    initrd 1 1 127 0
    hook register
    prints 'shell shell control trigger' cat events
    exits 0 'stays unmounted' cat console
}

test_the_last_check_waits_too_and_gives_way_only_to_success() {
    initrd 75 1 1 1 0
    hook verify
    prints 'shell shell shell' cat events
    prints '' cat statuses
}

run_tests
