#!/bin/bash
# The guest that serves the LUNs. It runs the functions below for on_target, and stands in for a peer.
# shellcheck disable=SC2317  # They are called by name.
# shellcheck source=tests/lab/guest/san.sh
. "$LAB/guest/san.sh"

PEER_KEY=0xa0002

device() { echo "/dev/san/node1/lun$1p0"; }
keys_of() { keys "$(device "$1")" | xargs; }
blank() { san_clear >/dev/null; }

# Node 2 becomes the only registrant of every LUN, and reserves it.
peer_holds_all() {
    local device
    blank
    for device in /dev/san/node1/lun*; do
        persist -o -I -S $PEER_KEY "$device"
        persist -o -R -T 5 -K $PEER_KEY "$device"
    done
}

# peer_fences KEY LUN...
peer_fences() {
    local lun
    for lun in "${@:2}"; do persist -o -A -T 5 -K $PEER_KEY -S "0x$1" "$(device "$lun")"; done
}

# File systems leave the end of the LUN free, for raw writes.
make_ext4() { dd if=/out/ext4 of="$(device "$1")" bs=1M oflag=direct status=none; }

# The same, in the volume shared/root.
make_lvm() {
    local options=(--driverloaded n --devices "$(realpath "$(device "$1")")")
    vgcreate -qq "${options[@]}" --dataalignment 1m shared "${options[3]}"
    lvcreate -qq "${options[@]}" -an -Zn -L 32m -n root shared
    dd if=/out/ext4 of="$(device "$1")" bs=1M seek=1 oflag=direct status=none
}

# With the files of /out/root, if there are any.
make_gfs2() {
    blank
    mkfs.gfs2 -O -q -K -b 4096 -p lock_dlm -t lab:shared -j 2 -J 8 "$(device "$1")" 51200 >&2
    [ -d /out/root ] || return 0
    modprobe gfs2
    mount -t gfs2 -o lockproto=lock_nolock "$(device "$1")" /mnt
    cp -r /out/root/. /mnt
    umount /mnt
}

check_gfs2() { fsck.gfs2 -n "$(device "$1")" >&2; }

modprobe virtio_net
san_up "$(</out/luns)" 1 1
ip link set eth0 up
ip address add 10.0.2.15/24 dev eth0
mkdir "/sys/kernel/config/target/iscsi/$SAN_IQN/tpgt_1/np/10.0.2.15:3260"
mkfifo /run/idle # Waiting on it is cheaper than starting sleep.
echo serving
while :; do
    until [ -e /out/request ]; do read -rt 0.5 <>/run/idle; done
    mapfile -t request </out/request
    rm /out/request
    (set -e && "${request[@]}") >/run/reply
    case $? in 0) cp /run/reply /out/reply ;; esac
    echo "finished ${request[*]}"
done
