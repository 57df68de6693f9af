#pragma once

#include "fencing/registration.h"

namespace sharedroot::fencing {

/// Registers every live path of the surveyed LUNs, reserves those that nobody has, and verifies.
///
/// With `witnesses`, the LUNs that this boot has joined, it never undoes a fence; without, it does.
/// `states` must reach every path. Returns the verifying survey, with the paths left out in `dead_paths`.
Survey join(reservation::Dispatcher& io, Survey states, const LunList& witnesses, const Registrant& self);

/// Those of the LUNs that join() has returned which do not show that they have the abort. It preempts a key
/// that nobody has.
LunList luns_without_abort(reservation::Dispatcher& io, const Survey& joined, Key key);

}  // namespace sharedroot::fencing
