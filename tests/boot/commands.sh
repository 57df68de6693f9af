#!/bin/bash
# scsi_reserve boot and validate, on a tree of plain files that has no disk.
# shellcheck source=tests/boot/testing.sh
. "$(dirname "$0")/testing.sh"

machine() {
    mkdir -p proc sys/block dev etc/cmdline.d
    echo "$1" >proc/cmdline
    echo '10.50 0' >proc/uptime
    cluster_conf /dev/late >cluster.conf
    : >sysconfig
}

reserve() { scsi_reserve "$@" --sysroot . --state-dir state --cluster-conf cluster.conf --sysconfig sysconfig; }

test_the_wait_counts_from_the_first_attempt() {
    machine 'nodeid=1 rd.scsi_reserve.wait=30'
    exits 75 "waiting: cluster.conf:2: '/dev/late' matches no device" reserve boot
    echo '39.00 0' >proc/uptime
    exits 75 waiting reserve boot
    echo '40.00 0' >proc/uptime
    exits 1 "'/dev/late' matches no device" reserve boot
}

test_it_waits_to_learn_which_node_this_is() {
    machine quiet
    exits 75 'cannot tell which node' reserve boot
    echo rd.scsi_reserve.node=one >proc/cmdline
    exits 75 'matches no device' reserve boot
    echo rd.scsi_reserve.node=nine >proc/cmdline
    exits 1 "unknown node 'nine'" reserve boot
}

test_arguments_stay_text_and_the_kernel_has_the_last_word() {
    machine nodeid=1
    echo 'rd.scsi_reserve.devices=/dev/baked' >etc/cmdline.d/site.conf
    exits 75 "'/dev/baked'" reserve boot
    # shellcheck disable=SC2016  # Nothing is to expand it.
    echo 'nodeid=1 rd.scsi_reserve.devices="/dev/\d+$(x).* /dev/b" ro' >proc/cmdline
    exits 75 "'/dev/\\d+\$(x).*' matches no device" reserve boot
}

test_bad_arguments_are_named_unless_it_is_turned_off() {
    machine 'nodeid=1 rd.scsi_reserve.wiat=1'
    exits 75 'unknown kernel argument rd.scsi_reserve.wiat' reserve boot
    for argument in rd.scsi_reserve{=maybe,.wait=soon,.devices=,.node}; do
        echo "$argument" >proc/cmdline
        exits 1 "${argument%=*} " reserve boot
    done
    echo 'rd.scsi_reserve.wait=soon rd.scsi_reserve=0' >proc/cmdline
    exits 0 'not registering' reserve boot
}

test_kdump_never_registers() {
    machine nodeid=1
    : >proc/vmcore
    exits 0 'not registering: this is a kdump kernel' reserve boot --force
    [ ! -e state ]
}

test_a_mounted_cluster_file_system_keeps_a_fence() {
    machine nodeid=1
    mkdir proc/self
    echo '2 1 8:0 / /sysroot rw - gfs2 /dev/sda rw' >proc/self/mountinfo
    exits 75 '/sysroot is mounted already' reserve boot
}

test_validate_needs_no_disk_and_names_what_is_wrong() {
    machine quiet
    exits 0 'valid, with 1 node' reserve validate
    echo "SCSI_RESERVATION_DEVICES='a|sd(|'" >sysconfig
    exits 1 sysconfig:1 reserve validate
    : >sysconfig
    cluster_conf '/dev/sd[a' >cluster.conf
    exits 1 cluster.conf:2 reserve validate
}

test_an_initrd_cannot_name_a_logical_volume() {
    machine quiet
    mkdir -p sys/block/dm-0/dm dev/vg
    echo LVM-abc >sys/block/dm-0/dm/uuid
    : >dev/dm-0
    ln -s ../dm-0 dev/vg/root
    cluster_conf /dev/vg/root >cluster.conf
    exits 0 valid reserve validate
    exits 1 "'/dev/vg/root' is a logical volume" reserve validate --boot
}

test_the_sample_sysconfig_has_every_variable_and_is_valid() {
    local variables='(SCSI_RESERVATION_[A-Z][A-Z_]*|LVM_VGS)'
    machine quiet
    sed -nE "s/^#($variables=)/\\1/p" "$SOURCE/sysconfig/cluster" >sysconfig
    prints "$(grep -oE "$variables" "$SOURCE/lib/cluster/sysconfig.cpp" | sort -u | xargs)" sort <(cut -d= -f1 sysconfig)
    exits 0 valid reserve validate
}

offers() {
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _sharedroot_scsi "$1" "${*: -1}" "${*: -2:1}"
    echo "${COMPREPLY[@]}"
}

test_completion_offers_commands_then_options() {
    # shellcheck source=scsi_reserve/completion.bash
    . "$SOURCE/scsi_reserve/completion.bash"
    prints 'start stop status' offers scsi_reserve st
    prints '' offers scsi_reserve start st
    prints --force offers scsi_reserve start --fo
    prints 'on off' offers fence_scsi -o o
    prints --local-node offers fence_scsi --local-no
}

run_tests
