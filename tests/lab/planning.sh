#!/bin/bash
# recovery_plan --check-storage, on the kernel's target.
# shellcheck source=tests/lab/guest/testing.sh
. "$LAB/guest/testing.sh"

EXAMPLES=$LAB/../../examples

san_up 2 3 2
for n in 1 2 3; do mpath_up $n 0 && mpath_up $n 1; done
nodes_up

before_each() {
    install_example_cluster_conf '/dev/mapper/n.lun[01]'
}

plan() {
    expect 0 node 2 recovery_plan plan /etc/cluster/cluster.conf --status "$EXAMPLES/clustat.xml" --check-storage "$@"
}

never_says() {
    [[ $OUTPUT != *"$1"* ]] || die "'$1' in: $OUTPUT"
}

test_starts_are_blocked_until_the_keys_are_gone_from_every_lun() {
    start_nodes 1 2 3
    plan --lose node1
    says "1  fence node1"
    says "service:db    STOPPED: node1 is still registered on "
    says n2lun0
    has_keys 0 a0001 a0001 a0002 a0002 a0003 a0003

    expect 0 node 2 fence_scsi -o off -n node1 -d /dev/mapper/n2lun0
    plan --lose node1 --format commands
    says "blocked: start service:db on node2: node1 is still registered on "
    says n2lun1
    never_says n2lun0
    never_says "clusvcadm -e"

    expect 0 fence_as_fenced 2 1
    plan --lose node1 --format json
    says '"fence":[]'
    says '"blocked":[]'
    says '["start","service:db","node2"]'
}

test_a_cib_is_checked_against_the_same_luns() {
    start_nodes 1 2 3
    expect 0 node 2 recovery_plan plan "$EXAMPLES/pacemaker.xml" --lose node1 --check-storage
    says "STOPPED: node1 is still registered on "
    expect 0 fence_as_fenced 2 1
    expect 0 node 2 recovery_plan plan "$EXAMPLES/pacemaker.xml" --check-storage --format json
    says '["start","db","node2"]'
    says "node1 is up in"
}

test_luns_that_nobody_has_reserved_fence_nobody() {
    plan --lose node1
    says "STOPPED: node1 may still write"
    says "has no reservation"
}

run_tests
