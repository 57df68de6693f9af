#!/bin/bash
# needs: pacemaker corosync
# pacemaker-fenced unfences, monitors and fences through our agent. node2 is a member that never came up.
# shellcheck source=tests/lab/guest/testing.sh
. "$LAB/guest/testing.sh"
# shellcheck source=tests/lab/guest/corosync.sh
. "$LAB/guest/corosync.sh"

san_up 2 2 2
nodes_up
cp --remove-destination "$BUILD/bin/fence_scsi" /usr/sbin/fence_scsi

# within SECONDS COMMAND...
within() {
    local limit=$((SECONDS + $1))
    until "${@:2}"; do
        [ $SECONDS -lt $limit ] || die "'${*:2}' did not come true: $(node 1 crm_mon -1 -m 2>&1)"
        sleep 2
    done
}

shows() { node 1 crm_mon -1 -m 2>/dev/null | grep -qE "$1"; }

test_pacemaker_unfences_monitors_and_fences() {
    local devices
    devices=$(luns 1 2)
    write_corosync_conf 2
    expect 0 node 2 fence_scsi -o on -n node2 -d "$(luns 2 2)"
    locked_out 1

    node 1 sh -c 'mkdir -p /dev/shm && mount -t tmpfs -o mode=1777 shm /dev/shm && corosync'
    node 1 pacemakerd >/dev/null 2>&1 &
    within 300 shows 'Current DC: node1'
    expect 0 node 1 stonith_admin --validate --agent fence_scsi --option "devices=$devices"
    expect 1 node 1 stonith_admin --validate --agent fence_scsi --option key=zz
    expect 0 node 1 crm_resource --show-metadata stonith:fence_scsi
    says 'name="devices"'

    # Otherwise Pacemaker tries to fence node2 before it has unfenced node1, and logs that as a failure.
    node 1 crm_attribute --name startup-fencing --update false
    node 1 cibadmin --create --scope resources --xml-text "
        <primitive id='scsi' class='stonith' type='fence_scsi'>
          <instance_attributes id='i'><nvpair id='d' name='devices' value='$devices'/></instance_attributes>
          <meta_attributes id='m'><nvpair id='p' name='provides' value='unfencing'/></meta_attributes>
          <operations><op id='o' name='monitor' interval='10s'/></operations>
        </primitive>"
    within 300 shows 'scsi.*Started node1'
    shows 'unfencing of node1 .*successful' || die "node1 was not unfenced"
    expect 0 node 1 stonith_admin --query scsi
    writes 1
    writes 2
    expect 0 node 1 stonith_admin --reboot node2
    locked_out 2

    expect 0 node 2 fence_scsi -o on -n node2 -d "$(luns 2 2)"
    expect 0 node 1 stonith_admin --fence node2
    locked_out 2
    ! shows 'Failed (Resource|Fencing) Actions' || die "$(node 1 crm_mon -1 -m)"
}

run_tests
