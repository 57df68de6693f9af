#pragma once

#include <string>

#include "support/sysroot.h"

namespace sharedroot::scsi {

/// Why the disk's array must not be sent any reservation; empty if nothing is known against it. `unit` is the
/// disk's device folder in sysfs.
std::string known_defect(const Sysroot& sysroot, const std::string& unit);

}  // namespace sharedroot::scsi
