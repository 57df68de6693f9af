#!/bin/bash
# The promises under faults of the real transport and target. How long things take is printed, and
# asserted only against deadlines that a busy machine still meets; ./dev bench measures the costs.
# shellcheck source=tests/lab/guest/testing.sh
. "$LAB/guest/testing.sh"

san_up 3 2 2
nodes_up

before_each() {
    write_cluster_conf '<scsi device="/dev/sd.*"/>'
}

heal() {
    paths_heal
    path_wait 1 0 running
    path_wait 1 1 running
}

test_a_race_under_latency_has_one_winner() {
    local round n pids statuses
    trap 'latency 0' EXIT
    for round in 1 2 3 4; do
        for n in 1 2; do expect 0 node $n scsi_reserve start --force; done
        latency 25
        pids=() statuses=""
        for n in $((round % 2 + 1)) $((2 - round % 2)); do
            fence_as_fenced $n $((3 - n)) >/dev/null 2>&1 &
            pids[n]=$!
        done
        for n in 1 2; do wait "${pids[n]}" && statuses+=0 || statuses+=1; done
        latency 0
        case $statuses in
            01) writes 1 && locked_out 2 ;;
            10) writes 2 && locked_out 1 ;;
            *) die "exit statuses $statuses" ;;
        esac
    done
}

test_a_dead_path_fails_nothing_and_is_registered_when_it_returns() {
    path_offline 1 0
    trap 'path_online 1 0' EXIT
    start_nodes 2 1
    says "left unregistered"
    expect 0 node 1 fence_scsi -o monitor
    expect 0 fence_as_fenced 1 2
    locked_out 2
    path_online 1 0
    ! can_write /dev/san/node1/lun1p0 || die "the dead path was registered"
    for path in /dev/san/node1/lun*p0; do expect 0 node 1 scsi_reserve add-path "$path"; done
    writes 1
}

test_a_hung_path_fails_nothing() {
    start_nodes 1 2
    trap heal EXIT
    path_hang 1 0
    expect 0 fence_as_fenced 1 2 power_timeout=8
    echo "       off took $MILLISECONDS ms"
    expect 0 node 1 scsi_reserve restart --timeout 8
    locked_out 2
}

# The command substitution in expect ends only when the process is gone and its output is closed.
all_paths_hung_is_a_failure_by_the_deadline() {
    start_nodes 1 2
    trap heal EXIT
    path_hang 1 0
    path_hang 1 1
    expect 1 fence_as_fenced 1 2 power_timeout=3
    says "timed out"
    echo "       off gave up after $MILLISECONDS ms"
    [ "$MILLISECONDS" -lt 20000 ] || die "it waited for the path, which takes two minutes to fail"
    writes 2
    heal
    trap - EXIT
    writes 2
}

test_all_paths_hung_is_a_failure_by_the_deadline() {
    all_paths_hung_is_a_failure_by_the_deadline
    ! pgrep -x fence_scsi -r S,R,D || die "the process is still there"
}

test_all_paths_hung_without_generic_nodes_too() {
    node 1 sh -c 'mkdir /dev/hidden && mv /dev/sg* /dev/hidden'
    all_paths_hung_is_a_failure_by_the_deadline
    node 1 sh -c 'mv /dev/hidden/* /dev'
}

test_a_full_log_socket_and_unread_output_stop_no_fence() {
    start_nodes 1 2
    expect 0 node 1 /usr/bin/python3 -S - <<'END'
import os, socket, subprocess
log = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
log.bind("/dev/log")
filler = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
filler.connect("/dev/log")
_, pipe = os.pipe()
for full in filler.fileno(), pipe:
    os.set_blocking(full, False)
    try:
        while True:
            os.write(full, b"x" * 512)
    except BlockingIOError:
        os.set_blocking(full, True)
status = subprocess.call(["fence_scsi", "-v", "-n", "node2"], stdout=pipe, stderr=pipe, timeout=60)
os.unlink("/dev/log")
raise SystemExit(status)
END
    locked_out 2
    expect 0 dmesg
    says "node1 (key a0001) fenced node2 in"
}

test_a_full_or_read_only_state_directory_stops_no_fence() {
    node 1 sh -c 'mkdir /run/scsi_reserve && mount -t tmpfs -o size=64k state /run/scsi_reserve'
    trap 'node 1 umount /run/scsi_reserve' EXIT
    start_nodes 1 2
    expect 1 node 1 dd if=/dev/zero of=/run/scsi_reserve/filler
    expect 1 node 1 scsi_reserve restart
    says "No space left on device"
    expect 0 fence_as_fenced 1 2
    locked_out 2

    expect 0 node 2 scsi_reserve start --force
    node 1 mount -o remount,ro /run/scsi_reserve
    expect 1 node 1 scsi_reserve restart
    says "Read-only file system"
    expect 0 fence_as_fenced 1 2
    locked_out 2
}

test_a_restart_of_the_target_unfences_nobody() {
    start_nodes 1 2
    expect 0 fence_as_fenced 1 2
    target_restart 1
    has_keys 1 a0001 a0001
    locked_out 2
    writes 1
    expect 0 fence_as_fenced 1 2
}

test_a_target_that_forgot_everything_proves_no_fence() {
    echo SCSI_RESERVATION_APTPL=no >/etc/sysconfig/cluster
    start_nodes 1 2
    target_restart 2
    expect 1 fence_as_fenced 1 2
    writes 2
}

# Last, since it renames devices.
test_z_new_sessions_can_fence_and_are_fenced_with_the_old() {
    start_nodes 1 2
    path_relogin 1 0
    path_relogin 1 1
    path_relogin 2 0
    nodes_up
    expect 1 node 2 scsi_reserve check
    says "is not registered"
    start_nodes 2
    has_keys 0 a0001 a0001 a0002 a0002 a0002
    expect 0 fence_as_fenced 1 2
    has_keys 0 a0001 a0001 a0001 a0001
    locked_out 2
    writes 1
}

run_tests
