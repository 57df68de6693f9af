#!/bin/bash
# Finding the LUNs below real partitions and real LVM metadata, with and without /dev/sgN.
# shellcheck source=tests/lab/guest/testing.sh
. "$LAB/guest/testing.sh"
# shellcheck source=tests/lab/guest/lvm.sh
. "$LAB/guest/lvm.sh"

san_up 5 2 2
modprobe -a dm_mod ext4
echo 'start=63' | sfdisk -q /dev/san/node1/lun1p0
for path in /dev/san/node*/lun1p*; do blockdev --rereadpt "$path"; done
partition=$(readlink /dev/san/node1/lun1p0)1
make_group shared clustered /dev/san/node1/lun0p0 "$partition"
make_group private local /dev/san/node1/lun2p0
make_group locked lvmlockd /dev/san/node1/lun3p0
nodes_up

before_each() {
    write_cluster_conf
}

test_the_fallback_takes_shared_groups_and_leaves_a_local_one_alone() {
    expect 0 lvm_on /dev/san/node1/lun0p0 "$partition" -- vgs
    says "Skipping clustered"
    start_nodes 1 2
    has_keys 2
    expect 0 fence_as_fenced 2 1
    locked_out 1 0 1 3
    writes 1 2
    writes 2
}

test_lvm_vgs_limits_the_fallback() {
    echo 'LVM_VGS="locked private"' >/etc/sysconfig/cluster
    start_nodes 1
    locked_out 2 3
    writes 2 0 1 2
}

test_a_group_may_be_named_in_cluster_conf() {
    write_cluster_conf '<vg name="private"/>'
    start_nodes 1
    locked_out 2 2
    writes 2 0 1 3
}

test_stop_sees_a_mount_in_another_namespace() {
    mkfs.ext4 -q -F /dev/san/node2/lun4p0
    write_cluster_conf '<scsi device="/dev/sd.*"/>'
    start_nodes 1 2
    mount /dev/san/node2/lun4p0 /mnt
    expect 0 node 2 scsi_reserve stop
    umount /mnt
    says "is busy"
    writes 2 4
    locked_out 2 0 1 2 3
}

test_without_generic_nodes_commands_go_through_the_disks() {
    local n
    for n in 1 2; do node $n sh -c 'rm /dev/sg*'; done
    start_nodes 1 2
    expect 0 fence_as_fenced 1 2
    locked_out 2 0 1 3
    expect 2 node 2 fence_scsi_check
}

# As on RHEL5 and RHEL6.
test_without_the_wwid_file_inquiry_gives_the_same_answer() {
    local disk wanted
    wanted=$(node 1 scsi_reserve devices --devices '/dev/sd.*')
    mkdir -p /tmp/old/dev
    for disk in $(readlink /dev/san/node1/*); do
        mkdir -p "/tmp/old/sys/block/${disk##*/}/device"
        cp -a "$disk" /tmp/old/dev/
    done
    same "$(scsi_reserve devices --sysroot /tmp/old --devices '/dev/sd.*')" "$wanted"
}

run_tests
