#!/bin/bash
# needs: tgt
# tgt lacks PREEMPT AND ABORT, APTPL and READ FULL STATUS.
# shellcheck source=tests/lab/guest/testing.sh
. "$LAB/guest/testing.sh"
# shellcheck source=tests/lab/guest/targets.sh
. "$LAB/guest/targets.sh"

tgt_up 1 3 2
nodes_up

before_each() {
    write_cluster_conf '<scsi device="/dev/sd.*"/>'
}

test_a_fence_works_and_waits_for_the_last_writes() {
    start_nodes 1 2 3
    expect 0 node 1 scsi_reserve check
    says "lacks PREEMPT AND ABORT"
    expect 0 fence_as_fenced 1 2
    [ "$MILLISECONDS" -ge 2000 ] || die "it did not wait"
    locked_out 2
    writes 1
    writes 3
}

test_the_drill_passes_with_a_remark() {
    expect 0 node 1 scsi_reserve drill /dev/san/node1/lun0p0
    says "only a plain PREEMPT"
    has_keys 0
}

test_the_rules_that_the_protocol_relies_on_hold() {
    # The last is a quirk of Linux's target, which the protocol only avoids.
    expect 0 "$BUILD/tests/bin/conformance_on_target" --gtest_filter='-*Aptpl*:*FullStatus*:*OfTheWrongType*' \
        /dev/san/node{1,2}/lun0p{0,1}
    says PASSED
}

run_tests
