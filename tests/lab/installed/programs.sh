#!/bin/bash
# In the guest: the installed programs alone register and fence.
# shellcheck source=tests/lab/installed/system.sh
. "$LAB/installed/system.sh"

san_up 2 2 2
nodes_up

before_each() { write_cluster_conf '<scsi device="/dev/sd.*"/>'; }

test_they_register_and_fence() {
    start_nodes 1 2
    writes 1
    expect 0 fence_as_fenced 2 1
    locked_out 1
    writes 2
    expect 2 node 1 "$PREFIX/share/cluster/fence_scsi_check"
    expect 0 node 2 "$PREFIX/share/cluster/fence_scsi_check"
}

test_the_agent_works_under_the_names_that_no_stock_package_has() {
    start_nodes 1 2
    expect 0 node 1 fence_scsi_sharedroot -o off -n node2
    locked_out 2
    expect 0 node 2 "$PREFIX/libexec/sharedroot-scsi/fence_scsi" -o on -n node2
    writes 2
}

run_tests
