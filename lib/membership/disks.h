#pragma once

#include "membership/reading.h"

namespace sharedroot::membership {

/// Applies the lists in `facts` to this host's disks. A list that fails leaves its fault in the result.
Disks read_disks(const Facts& facts, Luns wanted, devices::Inventory& inventory, reservation::Dispatcher& io);

}  // namespace sharedroot::membership
