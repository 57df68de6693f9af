#pragma once

#include <map>

#include "fencing/registration.h"

namespace sharedroot::fencing {

/// Reasons for keeping the key, by WWID.
using Kept = std::map<std::string, std::string>;

/// Where this node must stay registered: `in_use`, and wherever it holds the reservation, which would
/// end with its registration. Throws Fenced if a LUN lacks the key. `states` must reach every path.
Kept must_stay(const Survey& states, Key key, Kept in_use);

/// Unregisters from all LUNs but the `kept` ones, and returns those where the key is still listed.
/// Throws Fenced if another node got there first.
Kept leave(reservation::Dispatcher& io, Survey states, const Registrant& self, Kept kept);

/// Removes every key and the reservation from each LUN, and verifies. All nodes can write afterwards.
void clear(reservation::Dispatcher& io, Survey states, const Registrant& self);

}  // namespace sharedroot::fencing
