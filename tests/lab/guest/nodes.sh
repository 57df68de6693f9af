# shellcheck shell=bash
# Makes one guest look like several machines. Source it after san.sh.
#
#   nodes_up              gives each node its own host name and /run, and a /dev and /sys with only its disks
#   node N COMMAND...     runs COMMAND on node N
#   nodes_reboot          empties each node's /run
#   write_cluster_conf [FENCEDEVICE CHILDREN]   cluster 10, so that node N's key is a000N
#   install_example_cluster_conf PATTERN        the same cluster with services, from examples/
#
# A view is a snapshot: call nodes_up again when devices have come or gone.

declare -A NODE_PID

nodes_up() {
    local n
    for ((n = 1; n <= SAN_NODES; n++)); do
        [ -z "${NODE_PID[$n]:-}" ] || kill "${NODE_PID[$n]}"
        mkdir -p "/run/node$n"
        read -r "NODE_PID[$n]" < <(unshare -mu bash -c "$(declare -f enter_view); enter_view $n && echo \$\$ && exec sleep infinity")
    done
}

node() {
    nsenter -t "${NODE_PID[$1]}" -m -u -r -w "${@:2}"
}

nodes_reboot() {
    rm -rf /run/node[0-9]*/*
}

enter_view() {
    local view dir link disk name gone=() theirs=()
    view=$(mktemp -d) && mount -t tmpfs view "$view" || return
    for link in /dev/san/node*/*; do
        [[ $link == /dev/san/node$1/* ]] || theirs+=("$link") gone+=("${link#/dev/}")
    done
    for disk in $(readlink "${theirs[@]}" /dev/null); do
        for dir in /sys/block/"${disk##*/}"/{device/scsi_generic/*,sd*}; do gone+=("${dir##*/}"); done
        gone+=("${disk##*/}")
    done
    for dir in /sys/block/dm-*; do
        [ -e "$dir" ] || continue
        read -r name <"$dir/dm/name"
        if [[ $name == n$1lun* ]]; then
            sed "s/-n$1\$//" "$dir/dm/uuid" >"$view/$name" && mount --bind "$view/$name" "$dir/dm/uuid"
        elif [[ $name == n[0-9]*lun* ]]; then
            gone+=("${dir##*/}" "mapper/$name")
        fi
    done
    for dir in /sys/block /sys/class/block /sys/class/scsi_generic /dev; do
        mkdir -p "$view$dir" && cp -ax "$dir/." "$view$dir" && (cd "$view$dir" && rm -f unused "${gone[@]}") || return
        mount --rbind "$view$dir" "$dir" || return
    done
    echo "node$1" >/proc/sys/kernel/hostname
    mount --bind "/run/node$1" /run
}

write_cluster_conf() {
    local n
    mkdir -p /etc/cluster
    {
        echo '<cluster name="lab" config_version="1">'
        echo '  <cman cluster_id="10"/>'
        echo '  <clusternodes>'
        for ((n = 1; n <= SAN_NODES; n++)); do
            echo "    <clusternode name=\"node$n\" nodeid=\"$n\">"
            echo '      <fence><method name="1"><device name="scsi"/></method></fence>'
            echo '    </clusternode>'
        done
        echo '  </clusternodes>'
        echo "  <fencedevices><fencedevice name=\"scsi\" agent=\"fence_scsi\">${1:-}</fencedevice></fencedevices>"
        echo '</cluster>'
    } >/etc/cluster/cluster.conf
}

install_example_cluster_conf() {
    mkdir -p /etc/cluster
    sed "s|<scsi device=\".*\"|<scsi device=\"$1\"|" "$LAB/../../examples/cluster.conf" >/etc/cluster/cluster.conf
}
