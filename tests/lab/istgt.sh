#!/bin/bash
# needs: istgt
# istgt pairs keys with the wrong initiators, so it gets none.
# shellcheck source=tests/lab/guest/testing.sh
. "$LAB/guest/testing.sh"
# shellcheck source=tests/lab/guest/targets.sh
. "$LAB/guest/targets.sh"

istgt_up 1 2 2
nodes_up

test_it_is_refused_by_name_before_any_change() {
    write_cluster_conf '<scsi device="/dev/sd.*"/>'
    expect 1 node 1 scsi_reserve start
    says istgt
    expect 1 node 1 scsi_reserve drill /dev/san/node1/lun0p0
    says "do not fence with this array"
    has_keys 0
}

run_tests
