#!/bin/bash
# needs: multipath-tools udev
# dm-multipath under a real multipathd, on node 1, which has a reservation_key of its own.
# shellcheck source=tests/lab/guest/testing.sh
. "$LAB/guest/testing.sh"

san_up 1 2 2
multipathd_up 1
map=$(echo /dev/mapper/36001405*)
wwid=${map##*/}
nodes_up

before_each() {
    write_cluster_conf '<scsi device="/dev/sd.*"/>'
    cp /run/multipathd.pid /run/node1/
}

give_multipathd_key() {
    multipathd setprkey map "$wwid" key "$1" >/dev/null
}

# multipathd registers a path when it takes it back.
path_returns() {
    local disk
    disk=$(path_disks 1 "$1")
    multipathd del path "$disk" >/dev/null
    multipathd add path "$disk" >/dev/null
    sleep 3
}

test_the_map_writes_until_it_is_fenced_and_multipathd_does_not_undo_that() {
    give_multipathd_key 0xa0001:aptpl
    expect 0 node 1 scsi_reserve start --devices "/dev/disk/by-id/dm-uuid-mpath-.*"
    start_nodes 2
    can_write "$map" || die "the map cannot write"
    expect 0 fence_as_fenced 2 1
    path_returns 0
    has_keys 0 a0002 a0002
    locked_out 1
    ! can_write "$map" || die "the map can write"
}

test_a_path_that_multipathd_registers_is_as_good_as_ours() {
    give_multipathd_key 0xa0001:aptpl
    start_nodes 2 1
    persist -o -G -Z -K 0xa0001 /dev/san/node1/lun0p1
    path_returns 1
    writes 1
    expect 0 node 1 scsi_reserve check
    says "0 errors, 0 warnings"
}

test_multipathd_learns_of_the_registration() {
    give_multipathd_key 0xa0001:aptpl
    multipathd unsetprstatus map "$wwid" >/dev/null
    start_nodes 1
    expect 0 multipathd getprstatus map "$wwid"
    same "$OUTPUT" 1
}

test_a_different_key_in_use_by_multipathd_is_refused() {
    give_multipathd_key 0xbeef
    persist -o -I -S 0xbeef /dev/san/node1/lun0p0
    expect 1 node 1 scsi_reserve start
    says "multipathd would register this node's paths with key beef"
    has_keys 0 beef
}

run_tests
