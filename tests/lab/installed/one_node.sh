# shellcheck shell=bash
# The guest itself is node 1, with two paths to each of two LUNs, which node 2 has reserved.
# shellcheck source=tests/lab/installed/system.sh
. "$LAB/installed/system.sh"

export SERVICE=/etc/init.d/scsi_reserve
[ ! -e /etc/rc.d/init.d/scsi_reserve ] || SERVICE=/etc/rc.d/init.d/scsi_reserve

san_up 2 2 2
hostname node1

declare -A ADDRESS
for link in /dev/san/node*/*; do
    ADDRESS[${link#/dev/san/}]=$(basename "$(realpath "/sys/block/$(basename "$(readlink "$link")")/device")")
done

# hide node1/lun0p1: the session stays, but the kernel has no disk for it until `show`.
hide() { echo "${ADDRESS[$1]}" >/sys/bus/scsi/drivers/sd/unbind; }
show() { [ -e "/sys/bus/scsi/drivers/sd/${ADDRESS[$1]}" ] || echo "${ADDRESS[$1]}" >/sys/bus/scsi/drivers/sd/bind; }
for link in /dev/san/node2/*; do hide "${link#/dev/san/}"; done

# as_peer LUN SG_PERSIST OPTION...
as_peer() { persist -o "${@:2}" "/dev/$(ls "/sys/bus/scsi/devices/${ADDRESS[node2/lun$1p0]}/scsi_generic")"; }
peer_fences_us() { for lun in 0 1; do as_peer $lun -A -T 5 -K 0xa0002 -S 0xa0001; done; }

configure() { echo "SCSI_RESERVATION_DEVICES='$*'" >/etc/sysconfig/cluster; }

fresh_boot() {
    local lun
    while umount -l /run/scsi_reserve 2>/dev/null; do :; done
    rm -rf /run/scsi_reserve /run/cluster* /var/lock/subsys/scsi_reserve
    for lun in 0 1; do as_peer $lun -I -S 0xa0002 && as_peer $lun -R -T 5 -K 0xa0002; done
    write_cluster_conf ''
    configure '/dev/sd.*'
}
