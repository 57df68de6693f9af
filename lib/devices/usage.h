#pragma once

#include "devices/inventory.h"

namespace sharedroot::devices {

/// Whether a logical volume or an md array is a use even while nothing has it open.
enum class IdleVolumes { count, ignore };

/// Why each LUN that is in use is so, by WWID: "/dev/sdb1 is mounted on /". A multipath map or a partition
/// table alone is no use.
std::map<std::string, std::string> luns_in_use(Inventory& inventory, const std::set<std::string>& wwids,
                                               IdleVolumes idle);

}  // namespace sharedroot::devices
