#!/bin/sh
# OSR's dracut modules have moved their own chroot into the new root by now.

scsi_reserve_osr=$(cat "$NEWROOT/var/comoonics/chrootpath" 2>/dev/null) || scsi_reserve_osr=/var/comoonics/chroot
[ ! -d "$NEWROOT$scsi_reserve_osr/proc" ] || scsi_reserve_chroot share "$NEWROOT$scsi_reserve_osr"
unset scsi_reserve_osr
