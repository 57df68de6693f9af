#!/bin/bash
# The drill on an array with two controllers.
# shellcheck source=tests/lab/guest/testing.sh
. "$LAB/guest/testing.sh"
# shellcheck source=tests/lab/guest/targets.sh
. "$LAB/guest/targets.sh"

alua_up 1 2 2
nodes_up

test_the_drill_passes_from_two_paths_and_leaves_nothing() {
    local before
    head -c 1M /dev/urandom | dd of=/dev/san/node1/lun0p0 bs=64k iflag=fullblock oflag=direct status=none
    before=$(head -c 1M /run/san/lun0 | cksum)
    expect 0 node 1 scsi_reserve drill /dev/san/node1/lun0p0
    says "Passed: this array can fence"
    has_keys 0
    same "$(head -c 1M /run/san/lun0 | cksum)" "$before"
}

test_the_drill_passes_from_two_nodes() {
    node 2 scsi_reserve drill --peer /dev/san/node2/lun0p0 >/tmp/peer 2>&1 &
    expect 0 node 1 scsi_reserve drill --peer /dev/san/node1/lun0p1
    says "Passed: this array can fence"
    wait $! || die "node 2: $(</tmp/peer)"
    has_keys 0
}

test_an_interrupted_drill_cleans_up() {
    expect 1 node 1 timeout --preserve-status 2 scsi_reserve drill --peer /dev/san/node1/lun0p0
    says interrupted
    has_keys 0
}

run_tests
