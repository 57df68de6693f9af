#!/bin/bash
# The story that ./dev demo tells, inside the guest.
# shellcheck source=tests/lab/guest/testing.sh
. "$LAB/guest/testing.sh"

step() { printf '\n== %s\n' "$*"; }

# show STATUS N COMMAND...
show() {
    echo "node$2# ${*:3}"
    expect "$1" node "${@:2}"
    echo "$OUTPUT"
}

step "Making a SAN: two LUNs in the guest's memory, three nodes, two paths from each"
san_up 2 3 2
for n in 1 2 3; do mpath_up $n 0 && mpath_up $n 1; done
nodes_up
install_example_cluster_conf '/dev/mapper/n[0-9]+lun[0-9]+'
grep '<scsi' /etc/cluster/cluster.conf

step "Each node registers, as it would at boot"
show 0 1 scsi_reserve devices
for n in 1 2 3; do show 0 $n scsi_reserve start; done
show 0 2 scsi_reserve status

step "node1 stops answering, and fenced on node2 calls the agent"
printf '%s\n' "node2# printf 'agent=fence_scsi\\nnodename=node1\\n' | fence_scsi"
expect 0 fence_as_fenced 2 1
echo "$OUTPUT"
show 0 2 scsi_reserve status

step "Everyone tries to write"
locked_out 1 && echo "node1: refused by the target on all 4 paths"
for n in 2 3; do writes $n && echo "node$n: written through all 4 paths"; done

step "node1 wakes up, and can neither fence back nor register again"
show 1 1 fence_scsi -o off -n node2
show 1 1 scsi_reserve restart
writes 2 && echo "node2 still writes"

step "The LUNs prove that node1 is fenced, so its service may start elsewhere"
cp "$LAB/../../examples/clustat.xml" /etc/cluster/clustat.xml
show 0 2 recovery_plan plan /etc/cluster/cluster.conf --status /etc/cluster/clustat.xml --lose node1 --check-storage
says "start service:db on node2"
