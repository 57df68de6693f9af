# shellcheck shell=bash
# In a guest: `off` on a host with 256 LUNs of 4 paths, and what a hung path costs.
# shellcheck source=tests/bench/timing.sh
. "$LAB/../bench/timing.sh"

san_up 256 2 4 1
nodes_up
write_cluster_conf '<scsi device="/dev/sd[a-z]+"/>'
set -e
node 1 scsi_reserve start --timeout 600 >/dev/null

printf '\n| off, 4 paths to each LUN | ms | ms for each LUN | Peak KiB | Threads | Highest descriptor |\n|---|---|---|---|---|---|\n'
for count in 1 16 64 256; do
    off=(fence_scsi -n node2 -d "$(luns 1 $count)")
    time=$(median 5 victim_returns "${off[@]}")
    victim_returns
    node 1 /usr/bin/time -f %M -o /tmp/memory "${off[@]}" >/dev/null
    victim_returns
    node 1 strace -f -qq --seccomp-bpf -o /tmp/trace -e trace=clone,clone3,openat "${off[@]}" --power-timeout 600 >/dev/null
    echo "| $count of 256 LUNs | $time | $((time / count)) | $(</tmp/memory) | $(grep -c CLONE_THREAD /tmp/trace) |" \
        "$(sed -n 's/.*openat.* = \([0-9]*\)$/\1/p' /tmp/trace | sort -n | tail -n 1) |"
done
echo
echo "- start, by regex, on all 1,024 paths: $(median 3 : scsi_reserve start --timeout 600) ms."

hang() { paths_heal 2>/dev/null || :; path_wait 1 0 running && victim_returns && path_hang 1 0; }
for count in 1 256; do
    echo "- off on $count with the first path just hung: $(median 1 hang fence_scsi -n node2 -d "$(luns 1 $count)") ms."
done
