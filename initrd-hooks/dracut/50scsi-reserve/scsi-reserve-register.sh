#!/bin/sh
# The initqueue repeats this job. It does not block while a LUN may still come, since other jobs bring LUNs.
# shellcheck disable=SC2154  # dracut sets job.
# shellcheck source=initrd-hooks/gate.sh
. /lib/scsi-reserve-gate.sh

scsi_reserve_try
case $? in
    0) ;;
    75)
        # rd.scsi_reserve.wait, not rd.retry, says when to give up.
        [ "${main_loop:-0}" -lt "${RDRETRY:-1}" ] || main_loop=$((RDRETRY - 1))
        return 0
        ;;
    *) scsi_reserve_gate emergency_shell -n scsi_reserve "Not registered on the reserved LUNs" ;;
esac

if mv /tmp/scsi-reserve-held/*.rules /etc/udev/rules.d/ 2>/dev/null; then
    udevadm control --reload
    udevadm trigger --subsystem-match=block --action=change
fi
# What depends on these LUNs gets the whole of rd.retry.
main_loop=0
: >/tmp/scsi-reserve-registered
rm -f -- "$job"
