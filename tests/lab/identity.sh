#!/bin/bash
# Whose key is whose, on the kernel's target: three nodes, two LUNs and two paths each.
# shellcheck source=tests/lab/guest/testing.sh
. "$LAB/guest/testing.sh"

san_up 2 3 2
nodes_up

# Keys go by position in this list.
list_nodes() {
    local n
    {
        echo 'totem {' && echo '  cluster_name: lab' && echo '}' && echo 'nodelist {'
        for n; do printf '  node {\n    name: node%s\n    nodeid: %s\n  }\n' "$n" "$n"; done
        echo '}'
    } >/etc/corosync/corosync.conf
}

key_of() { node "$1" scsi_reserve key; }

before_each() {
    list_nodes 1 2 3
    echo "SCSI_RESERVATION_DEVICES='/dev/sd.*'" >/etc/sysconfig/cluster
}

test_nodes_move_to_shifted_keys_in_turn_and_never_fail_a_write() {
    start_nodes 1 2 3
    local first second writer
    first=$(key_of 1) second=$(key_of 2)
    expect 0 node 2 fence_scsi -o off -n node1
    list_nodes 2 3
    rm -f /tmp/moved
    until [ -e /tmp/moved ]; do writes 2 && writes 3; done &
    writer=$!
    trap 'touch /tmp/moved' EXIT

    expect 1 node 3 scsi_reserve reload
    says "new key $second is held by another host, on iqn.2003-01.test.lab:n2p0"
    expect 0 node 2 scsi_reserve reload
    expect 0 node 3 scsi_reserve reload
    touch /tmp/moved
    wait $writer
    has_keys 1 "$first" "$first" "$second" "$second"
    expect 0 node 2 scsi_reserve check
    expect 0 node 2 fence_scsi -o off -n node3
    locked_out 3
    writes 2
}

test_a_victim_that_has_not_moved_is_fenced_under_its_old_key() {
    start_nodes 1 2 3
    expect 0 node 2 fence_scsi -o off -n node1
    list_nodes 2 3
    expect 0 node 2 fence_scsi -o off -n node3
    locked_out 3
    writes 2
}

test_a_clone_is_refused_until_an_operator_says_that_the_original_is_gone() {
    start_nodes 1 2
    expect 1 node 3 scsi_reserve start --node node2
    says "held by another host, on iqn.2003-01.test.lab:n2p0"
    locked_out 3
    writes 2
    expect 0 node 3 scsi_reserve start --node node2 --take-over
    locked_out 2
    writes 3
    writes 1
}

test_a_key_that_is_typed_on_a_known_initiator_goes_with_its_node() {
    start_nodes 3 2 1
    persist -o -I -Z -S 0xbeef /dev/san/node3/lun1p1
    expect 0 node 1 fence_scsi -o off -n node3
    locked_out 3
    writes 2
}

test_devices_and_the_key_scheme_come_from_the_cib() {
    rm /etc/sysconfig/cluster
    mkdir -p /var/lib/pacemaker/cib
    cat >/var/lib/pacemaker/cib/cib.xml <<'END'
<cib><configuration><nodes/><resources>
  <primitive id="scsi" class="stonith" type="fence_scsi"><instance_attributes id="a">
    <nvpair id="b" name="devices" value="/dev/sd.*"/>
    <nvpair id="c" name="key_value" value="hash"/>
  </instance_attributes></primitive>
</resources></configuration></cib>
END
    start_nodes 1 2
    same "$(key_of 2)" "$(printf lab | md5sum | cut -c 1-4)$(printf node2 | md5sum | cut -c 1-4)"
    expect 0 node 1 fence_scsi -o off -n node2
    locked_out 2
    writes 1
}

run_tests
