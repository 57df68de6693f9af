#!/bin/sh
# A fence that was under way while this node rebooted may have removed its new key.
# shellcheck source=initrd-hooks/gate.sh
. /lib/scsi-reserve-gate.sh

scsi_reserve_gate emergency_shell -n scsi_reserve "Not registered on the reserved LUNs"
