#!/bin/bash
# An array with two controllers: failovers, a path that leads elsewhere, and commands that land late.
# shellcheck source=tests/lab/guest/testing.sh
. "$LAB/guest/testing.sh"
# shellcheck source=tests/lab/guest/targets.sh
. "$LAB/guest/targets.sh"

alua_up 2 2 2
nodes_up
slot=$SAN_TARGET/tpgt_2/lun/lun_1

before_each() {
    write_cluster_conf '<scsi device="/dev/sd.*"/>'
}

# after SECONDS COMMAND
after() {
    (sleep "$1" && eval "$2") >/dev/null &
}

test_a_fence_waits_for_the_only_usable_path() {
    start_nodes 1 2
    alua_state 0 unavailable
    trap 'alua_state 0 optimized' EXIT
    path_hang 1 1
    after 3 paths_heal
    expect 0 fence_as_fenced 1 2
    alua_state 0 optimized
    locked_out 2
}

test_a_start_waits_for_a_port_in_transition() {
    alua_state 1 transitioning
    after 3 'alua_state 1 optimized'
    start_nodes 1
    says "on 4 paths"
    writes 1
}

test_few_descriptors_and_no_room_for_output_stop_no_fence() {
    start_nodes 1 2
    expect 0 node 1 bash -c 'ulimit -n 32 -f 0; fence_scsi -n node2 >/run/output'
    locked_out 2
}

test_y_a_path_that_leads_to_another_lun_proves_no_fence() {
    start_nodes 1 2
    rm "$slot/disk" && ln -s "$SAN_CORE/lun0" "$slot/disk"
    trap 'rm "$slot/disk" && ln -s "$SAN_CORE/lun1" "$slot/disk"' EXIT
    expect 1 node 1 scsi_reserve check
    expect 1 fence_as_fenced 1 2
    says "leads to LUN"
}

# The kernel sends the hung REGISTER when the path heals, which is after node 2 has been fenced.
test_x_a_registration_that_lands_after_the_fence_is_taken_back() {
    start_nodes 1
    latency 300
    node 2 scsi_reserve start -v >/tmp/late 2>&1 &
    until grep -qs 'READ FULL STATUS' /tmp/late; do sleep 0.01; done
    path_hang 2 1
    latency 0
    wait $! || die "$(</tmp/late)"
    grep -q 'REGISTER from 0 to 80000000000a0002: the path does not answer' /tmp/late || die "no REGISTER hung: $(</tmp/late)"
    expect 0 fence_as_fenced 1 2
    paths_heal
    while pgrep -x scsi_reserve -r S,R,D >/dev/null; do sleep 0.2; done
    locked_out 2
    has_keys 0 a0001 a0001
}

test_z_a_full_queue_does_not_hold_the_caller() {
    local disk
    start_nodes 1 2
    disk=$(readlink /dev/san/node1/lun0p0)
    echo 4 >"/sys/block/${disk##*/}/queue/max_sectors_kb" # So that one dd makes 512 requests.
    exec 3>"$disk"
    path_hang 1 0
    trap paths_heal EXIT
    dd if=/dev/zero of="$disk" bs=2M count=1 oflag=direct status=none &>/dev/null &
    until grep -q blk_mq_get_tag /proc/$!/stack; do sleep 0.1; done
    expect 0 fence_as_fenced 1 2 power_timeout=8
    [ "$MILLISECONDS" -lt 20000 ] || die "it waited for the path, which takes two minutes to fail"
    locked_out 2
}

run_tests
