#pragma once

#include "fencing/registration.h"

namespace sharedroot::fencing {

/// Registers every live path of the surveyed LUNs, reserves those that nobody has, and verifies.
///
/// With `witnesses`, the LUNs that this boot has joined, it never undoes a fence; without, it does.
/// `states` must reach every path. Returns the verifying survey, with the paths left out in `dead_paths`.
Survey join(scsi::Dispatcher& io, Survey states, const LunList& witnesses, const Registrant& self);

}  // namespace sharedroot::fencing
