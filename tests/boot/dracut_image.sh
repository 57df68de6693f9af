#!/bin/bash
# Images from a private copy of dracut, without kernel modules. None is booted here.
# shellcheck source=tests/boot/testing.sh
. "$(dirname "$0")/testing.sh"
# shellcheck source=tests/lab/machines/image.sh
. "$SOURCE/tests/lab/machines/image.sh"

command -v dracut >/dev/null || exit 77

image() { run_dracut --no-kernel --modules scsi-reserve "$WORK/image" none; }
contents() { cpio --quiet -tv <image; }

test_passwords_are_for_root_alone_even_over_an_older_image() {
    dracut_up
    cluster_conf /dev/absent '<fencedevice name="p" agent="fence_apc" passwd="secret"/>' >etc/cluster/cluster.conf
    install -m 644 /dev/null image
    exits 0 '' image
    prints 600 stat -c %a image
    contents | grep -q '^-rw------- .* etc/cluster/cluster.conf$'
}

test_each_program_adds_at_most_6_mb() {
    dracut_up
    cluster_conf /dev/absent >etc/cluster/cluster.conf
    exits 0 '' image
    # shellcheck disable=SC2016  # It is awk's.
    prints 'fence_scsi scsi_reserve' awk '/^-.*\/(fence_scsi|scsi_reserve)$/ && $5 <= 6e6 { sub(/.*\//, ""); print }' \
        <(contents | sort -k 9)
}

test_a_broken_or_missing_configuration_makes_no_image() {
    dracut_up
    exits 1 "neither $WORK/etc/cluster/cluster.conf" image
    cluster_conf '/dev/sd[a' >etc/cluster/cluster.conf
    exits 1 "$WORK/etc/cluster/cluster.conf:2" image
    cluster_conf /dev/absent >etc/cluster/cluster.conf
    echo 'scsi_reserve_chroot_items=no-such-daemon' >dracut.conf.d/chroot.conf
    exits 1 no-such-daemon image
    [ ! -e image ]
}

test_the_settings_of_debian_go_into_the_image_where_there_are_no_others() {
    dracut_up
    cluster_conf /dev/absent >etc/cluster/cluster.conf
    mkdir -p etc/default
    echo SCSI_RESERVATION_REJOIN=never >etc/default/cluster
    exits 1 "$WORK/etc/default/cluster:1" image
    echo SCSI_RESERVATION_REJOIN=manual >etc/default/cluster
    exits 0 '' image
    contents | grep -q ' etc/default/cluster$'
}

test_a_kdump_image_gets_nothing() {
    dracut_up
    IN_KDUMP=1 exits 0 '' image
    exits 1 '' grep scsi.reserve <(contents)
}

run_tests
