#!/bin/bash
# Three nodes, two LUNs and two paths each, on the kernel's target.
# shellcheck source=tests/lab/guest/testing.sh
. "$LAB/guest/testing.sh"

san_up 2 3 2
for n in 1 2 3; do mpath_up $n 0 && mpath_up $n 1; done
nodes_up

before_each() {
    write_cluster_conf '<scsi device="/dev/mapper/n\d+lun[01]"/>'
}

test_a_regex_in_cluster_conf_puts_the_derived_key_on_every_path() {
    start_nodes 1 2
    local one two
    one=$(printf '%x%.4x' 10 1) two=$(printf '%x%.4x' 10 2)
    has_keys 0 "$one" "$one" "$two" "$two"
    has_keys 1 "$one" "$one" "$two" "$two"
    writes 1
    writes 2
    locked_out 3
    expect 0 node 2 scsi_reserve status
    expect 3 node 3 scsi_reserve status
}

test_sysconfig_names_the_devices() {
    write_cluster_conf
    echo "SCSI_RESERVATION_DEVICES='/dev/mapper/n.lun1'" >/etc/sysconfig/cluster
    start_nodes 1
    writes 1
    writes 2 0
    locked_out 2 1
    has_keys 0
}

test_naming_one_path_registers_them_all() {
    expect 0 node 1 scsi_reserve start --devices /dev/san/node1/lun0p1
    has_keys 0 a0001 a0001
    writes 1 0
    locked_out 2 0
}

test_fenced_fences_the_holder_who_stays_fenced() {
    start_nodes 1 2 3
    expect 0 fence_as_fenced 2 1
    same "$OUTPUT" "Success: Powered OFF"
    locked_out 1
    writes 2
    writes 3
    expect 0 fence_as_fenced 3 1
    same "$OUTPUT" "Success: Already OFF"

    expect 1 fence_as_fenced 1 2
    expect 1 node 1 scsi_reserve stop
    expect 1 node 1 scsi_reserve restart
    says "has been fenced"
    expect 1 node 1 scsi_reserve add-path /dev/san/node1/lun0p0
    expect 1 node 1 scsi_reserve status
    expect 2 node 1 fence_scsi_check
    expect 0 node 2 fence_scsi_check
    expect 2 node 2 fence_scsi -o status -n node1
    locked_out 1
    writes 2

    expect 0 node 1 fence_scsi -o on -n node1
    writes 1
}

test_every_spelling_of_a_key_fences() {
    local spelling
    start_nodes 1
    for spelling in A0002 0xa0002 000a0002; do
        expect 0 node 2 scsi_reserve start --force
        expect 0 node 1 fence_scsi -o off -k $spelling
        says "Powered OFF"
        locked_out 2
    done
}

test_an_unreserved_lun_is_reserved_before_success_is_reported() {
    start_nodes 1 2
    persist -o -L -T 5 -K 0xa0001 /dev/san/node1/lun1p0
    persist -o -L -T 5 -K 0xa0001 /dev/san/node1/lun1p1
    writes 3 1
    expect 1 node 2 scsi_reserve check
    says "has no reservation"
    expect 0 fence_as_fenced 2 3
    locked_out 3
}

test_type_7_stays_type_7() {
    persist -o -I -S 0xa0002 /dev/san/node2/lun0p0
    persist -o -R -T 7 -K 0xa0002 /dev/san/node2/lun0p0
    start_nodes 1 2
    expect 0 fence_as_fenced 1 2
    locked_out 2
    expect 0 persist -i -r /dev/san/node1/lun0p0
    says "Write Exclusive, all registrants"
}

test_bad_input_changes_no_disk() {
    persist -o -I -S 0xf /dev/san/node3/lun1p0
    persist -o -R -T 1 -K 0xf /dev/san/node3/lun1p0
    expect 1 node 1 scsi_reserve start
    says "type write exclusive, which does not fence"
    expect 1 node 1 scsi_reserve start --devices '/dev/mapper/n1lun0,/dev/mapper/absent'
    says "matches no device"
    has_keys 0
    has_keys 1 f
}

test_a_disk_without_reservations_is_refused() {
    echo 0 >"$SAN_CORE/lun1/attrib/emulate_pr"
    trap 'echo 1 >"$SAN_CORE/lun1/attrib/emulate_pr"' EXIT
    expect 1 node 1 scsi_reserve start
    says "does not support persistent reservations"
    has_keys 0
}

test_stop_keeps_the_holder_and_what_is_in_use() {
    start_nodes 1 2 3
    expect 0 node 1 scsi_reserve stop
    says "holds the reservation"
    writes 1
    exec 7</dev/mapper/n2lun1
    expect 0 node 2 scsi_reserve stop
    says "is open in process"
    locked_out 2 0
    writes 2 1
    start_nodes 2
    writes 2
    expect 0 node 3 scsi_reserve stop
    locked_out 3
    expect 3 node 3 scsi_reserve status
    start_nodes 3
}

test_check_finds_each_fault_and_its_fix_works() {
    start_nodes 1 2
    expect 0 node 2 scsi_reserve check
    says "0 errors, 0 warnings"
    persist -o -G -Z -K 0xa0002 /dev/san/node2/lun0p1
    persist -o -I -S 0xdead /dev/san/node3/lun1p0
    local before
    before=$(persist -i -k /dev/san/node1/lun0p0)
    expect 1 node 2 scsi_reserve check
    says "path $(readlink /dev/san/node2/lun0p1) is not registered"
    says "scsi_reserve evict dead"
    says "APTPL is off"
    same "$(persist -i -k /dev/san/node1/lun0p0)" "$before"
    expect 1 fence_as_fenced 1 3
    says "key dead on iqn.2003-01.test.lab:n3p0 belongs to no known node"

    expect 0 node 2 scsi_reserve evict dead
    start_nodes 2
    expect 0 node 2 scsi_reserve check
    says "0 errors, 0 warnings"
    writes 2
    locked_out 3
}

test_clear_asks_first() {
    start_nodes 1 2
    expect 1 node 1 scsi_reserve clear <<<no
    locked_out 3
    expect 0 node 1 scsi_reserve clear <<<yes
    has_keys 0
    writes 3
}

test_the_device_test_disturbs_nothing() {
    expect 0 node 1 scsi_reserve start --devices /dev/mapper/n1lun0
    expect 0 node 1 fence_scsi_test -s
    says "Number of devices passed: 4"
    has_keys 0 a0001 a0001
    has_keys 1
}

test_no_program_is_started_and_disks_are_opened_read_only() {
    start_nodes 1 2
    expect 0 node 1 strace -f -qq -e trace=execve,open,openat fence_scsi -n node2
    same "$(grep -c 'execve(' <<<"$OUTPUT")" 1
    says '"/dev/sg'
    same "$(grep -cE '"/dev/(sd|sg|dm).*O_(RDWR|WRONLY)' <<<"$OUTPUT")" 0
    }

# Threads are made by clone3.
test_the_watchdog_check_works_when_the_machine_cannot_fork() {
    start_nodes 1
    expect 0 node 1 strace -qq -e trace=clone -e inject=clone:error=ENOMEM fence_scsi_check
    says INJECTED
}

test_a_generic_node_that_may_not_be_opened_stops_no_fence() {
    local refusals=() device
    start_nodes 1 2
    for device in $(node 1 sh -c 'echo /dev/sg*'); do refusals+=(-P "$device"); done
    expect 0 node 1 strace -f -qq -e trace=openat -e inject=openat:error=EACCES "${refusals[@]}" fence_scsi -n node2
    says INJECTED
    locked_out 2
}

test_the_simulated_array_has_the_real_ones_rules() {
    expect 0 "$BUILD/tests/bin/conformance_on_target" /dev/san/node{1,2}/lun0p{0,1}
    says PASSED
}

run_tests
