#!/bin/bash
# A node of the gfs2 test: an ordinary system with corosync.conf alone, which mounts the LUN on /mnt.
set -eu
grep -qw sharedroot.lab /proc/cmdline || { echo "This runs only in the guest: use ./dev lab gfs2" >&2 && exit 1; }

await() { until [ -e "/out/$1" ]; do sleep 1; done; }

join_cluster() {
    rm -f /etc/cluster/cluster.conf /etc/sysconfig/cluster
    cp -r /out/etc/. /etc
    hostname "node$node"
    ip link set eth0 up
    ip address add "192.168.7.$node/24" dev eth0
    mount -t configfs configfs /sys/kernel/config
    mkdir /dev/misc
    ln -s /dev/dlm* /dev/misc/
    busybox syslogd -O /dev/console -S -l 7

    scsi_reserve start --wait 60
    corosync
    until corosync-quorumtool -s >/dev/null 2>&1; do sleep 1; done
    dlm_controld
    until dlm_tool status 2>/dev/null | grep -q 'quorate 1'; do sleep 1; done
    [ "$node" = 2 ] || await mounted
    mount -t gfs2 -o noatime /dev/sda /mnt
    echo mounted | tee /out/mounted
}

survivor() {
    await cut
    # It blocks until the victim is fenced and its journal is replayed.
    echo "read: $(cat /mnt/directory/last)"
    dmesg | grep 'jid='
    await finish
    echo more | dd of=/mnt/directory/last oflag=append conv=notrunc,fsync status=none
    umount /mnt
    echo "wrote and unmounted"
}

victim() {
    await write
    mkdir /mnt/directory
    # fsync commits the journal alone: the new names are nowhere else yet.
    echo "the last synced write" | dd of=/mnt/directory/last conv=fsync status=none
    can_write && echo synced
    while can_write; do sleep 1; done
    echo "raw writes are refused"
    sleep infinity
}

# Past the end of the file system: a write that needs no lock.
can_write() { dd if=/dev/zero of=/dev/sda bs=4k count=1 seek=60000 oflag=direct status=none; }

modprobe -a virtio_net virtio_scsi sd_mod sg crc32c_generic dlm gfs2
node=$(tail -c 2 /sys/class/net/eth0/address)
join_cluster
if [ "$node" = 1 ]; then survivor; else victim; fi
