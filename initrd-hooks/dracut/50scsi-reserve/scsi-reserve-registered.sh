#!/bin/sh
# Without this the initqueue ends as soon as the root's own disk is there.
[ -e /tmp/scsi-reserve-registered ]
