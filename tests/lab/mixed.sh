#!/bin/bash
# needs: fence-agents corosync
# Node 1 runs Debian's Python agent and node 2 runs ours.
# shellcheck source=tests/lab/guest/testing.sh
. "$LAB/guest/testing.sh"
# shellcheck source=tests/lab/guest/corosync.sh
. "$LAB/guest/corosync.sh"

san_up 2 2 2
for n in 1 2; do mpath_up $n 0 && mpath_up $n 1; done
nodes_up
# The Python agent asks a running corosync for the node list, and follows a map only by its kernel name.
write_corosync_conf 2
node 1 sh -c 'mkdir -p /dev/shm && mount -t tmpfs -o mode=1777 shm /dev/shm && corosync'
ln -s /usr/sbin/fence_scsi /tmp/fence_scsi_check

before_each() {
    write_corosync_conf 2
}

stock() { node 1 /usr/sbin/fence_scsi -d /dev/dm-0,/dev/dm-1 "$@"; }
ours() { node 2 fence_scsi -d /dev/dm-2,/dev/dm-3 "$@"; }

both_join() {
    expect 0 stock -o on -n node1 "$@"
    expect 0 ours -o on -n node2 "$@"
    writes 1
    writes 2
}

test_we_fence_the_stock_agents_node_under_both_key_schemes() {
    local scheme
    for scheme in id hash; do
        san_clear >/dev/null
        nodes_reboot
        both_join --key-value $scheme
        expect 0 ours -o off -n node1 --key-value $scheme
        same "$OUTPUT" "Success: Powered OFF"
        locked_out 1
    done
}

test_the_stock_agent_fences_our_node_and_its_watchdog_reads_our_state() {
    both_join
    expect 0 node 2 /tmp/fence_scsi_check
    expect 0 stock -o off -n node2
    says "Powered OFF"
    locked_out 2
    expect 2 node 2 /tmp/fence_scsi_check
}

test_we_take_over_the_stock_agents_state() {
    both_join
    expect 0 node 1 fence_scsi_check
    expect 0 node 1 fence_scsi -o off -n node2
    locked_out 2
}

test_we_advertise_every_parameter_of_the_stock_agents() {
    local agent
    parameters() { "$@" -o metadata | xmllint --xpath '//parameter/@name' - | sort; }
    for agent in fence_scsi fence_mpath; do
        parameters "/usr/sbin/$agent" >/tmp/theirs
        grep -q devices /tmp/theirs || die "no metadata from $agent"
        same "$(parameters $agent | comm -13 - /tmp/theirs)" ""
    done
}

run_tests
