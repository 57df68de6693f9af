#!/bin/sh

# Through /dev/sgN a hung path cannot hold the programs up.
modprobe -q sg

# Activating a mirror or a thin pool writes, so LVM is shown no disk until this node is registered.
mkdir -p /tmp/scsi-reserve-held
mv /etc/udev/rules.d/64-lvm*.rules /tmp/scsi-reserve-held/ 2>/dev/null || :
