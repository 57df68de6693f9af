#!/bin/sh
# Later pre-mount hooks can start the cluster's daemons in it. systemd reruns hooks after an emergency.

[ -d /run/initramfs/fence/proc ] || scsi_reserve_chroot create </etc/scsi_reserve_chroot.files ||
    warn "scsi_reserve: there is no fence chroot, so this node cannot fence while its root is frozen"
