# shellcheck shell=bash
# In a guest: our commands beside Debian's Python agent, on $LUNS LUNs with one path each.
# shellcheck source=tests/bench/timing.sh
. "$LAB/../bench/timing.sh"
# shellcheck source=tests/lab/guest/lvm.sh
. "$LAB/guest/lvm.sh"

san_up "${LUNS:?}" 2 1
modprobe dm_mod
make_group shared clustered /dev/san/node1/*
nodes_up
ln -s /usr/sbin/fence_scsi /tmp/fence_scsi_check
list=$(luns 1 "$LUNS")
stock=(/usr/sbin/fence_scsi -d "$list")
stock_runs=$((LUNS > 4 ? 1 : 5))
set -e

# use list|regex|lvm: a fresh boot of node 1, with its devices from that source.
use() {
    rm -rf /run/node1/*
    devices=()
    case $1 in
        list) write_cluster_conf && devices=(--devices "$list") ;;
        regex) write_cluster_conf '<scsi device="/dev/sd[a-z]+"/>' ;;
        lvm) write_cluster_conf ;;
    esac
    node 1 scsi_reserve start "${devices[@]}" >/dev/null
}

# row TITLE THEIR-TIME PREPARATION COMMAND...
row() {
    local line="| $1 | $2 |" source ours
    for source in list regex lvm; do
        use $source
        [ "$4" != fence_scsi_check ] || devices=()
        ours=$(median 9 "$3" "${@:4}" "${devices[@]}")
        line+=" $ours ($(ratio "$2" "$ours")) |"
    done
    echo "$line"
}

use list
victim_returns
node 1 "${stock[@]}" -o metadata >/dev/null # Loads Python into the guest's cache.
stock_on=$(median $stock_runs : "${stock[@]}" -o on -k a0001)
stock_status=$(median $stock_runs : "${stock[@]}" -o status -k a0002)
stock_watchdog=$(median $stock_runs : /tmp/fence_scsi_check)
stock_off=$(median $stock_runs victim_returns "${stock[@]}" -o off -k a0002)

printf '\n| %s LUNs, ms | Python | By list | By regex | By LVM |\n|---|---|---|---|---|\n' "$LUNS"
row 'off' "$stock_off" victim_returns fence_scsi -o off -n node2
victim_returns
row 'on' "$stock_on" : fence_scsi -o on -n node1
row 'start (peer: on)' "$stock_on" : scsi_reserve start
row 'status' "$stock_status" : fence_scsi -o status -n node2
row 'scsi_reserve status' "$stock_status" : scsi_reserve status
row 'check (peer: status)' "$stock_status" : scsi_reserve check
row 'watchdog' "$stock_watchdog" : fence_scsi_check

use list
off=(fence_scsi -o off -k a0002 -d "$list")
ours=$(median 9 victim_returns "${off[@]}")
# shellcheck disable=SC2016
bare=$(median 5 victim_returns bash -c 'for d; do sg_persist -n -o -A -T 5 -K a0001 -S a0002 "$d"; done' - /dev/san/node1/*)
echo
echo "- off by key and list: $ours ms, $(ratio "$stock_off" "$ours") the Python agent."
echo "- A bare sg_persist loop that verifies nothing: $bare ms, $(ratio "$bare" "$ours") ours."

delayed() { latency 0 && victim_returns && latency 25; }
ours_delayed=$(median 9 delayed "${off[@]}")
stock_delayed=$(median $stock_runs delayed "${stock[@]}" -o off -k a0002)
echo "- With 50 ms added to each round trip: $ours_delayed ms, which is $(((ours_delayed + 25) / 50)) round trips at most;" \
    "the Python agent takes $stock_delayed ms."
