#pragma once

#include "reservation/driver.h"

namespace sharedroot::scsi {

/// Sends through /dev/sgN, or else the block device. Both are opened read-only, since closing a writable one
/// makes udev re-read the disk.
extern const reservation::Driver driver;

}  // namespace sharedroot::scsi
