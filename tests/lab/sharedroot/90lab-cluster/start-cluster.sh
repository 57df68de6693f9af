#!/bin/sh

modprobe -a dlm gfs2
mkdir /run/initramfs/fence/etc/dlm
cp /etc/lab/dlm.conf /run/initramfs/fence/etc/dlm/
cp /etc/lab/in-chroot /run/initramfs/fence/
busybox chroot /run/initramfs/fence busybox sh /in-chroot || die "the cluster did not start"
