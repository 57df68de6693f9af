#!/bin/bash
# Starts the lab's cluster in the fence chroot, as a site with a shared GFS2 root would.
# shellcheck disable=SC2154  # dracut sets the variables.

check() {
    return 255
}

install() {
    inst_rules 51-dlm.rules
    inst_simple "$scsi_reserve_etc/dlm/dlm.conf" /etc/lab/dlm.conf
    inst_simple "$moddir/in-chroot" /etc/lab/in-chroot
    inst_hook pre-mount 50 "$moddir/start-cluster.sh"
}
