#pragma once

#include "policy/plan.h"

namespace sharedroot::policy {

/// Something in the configuration that is likely to surprise its owner.
struct Trap {
    std::string_view kind;  ///< A fixed word, for scripts.
    std::string text;
};

/// Those that show in the configuration, and concern the resource or what it must run with; or any resource,
/// if it is none.
std::vector<Trap> standing_traps(const Cluster& cluster, int resource);

/// Those that the state of a resource sets: a failed start, or a move back that is only waiting.
/// The plan must have been made with Mode::explain.
std::vector<Trap> pending_traps(const Plan& plan, int resource);

/// Whether DRBD's fence-peer handler has written the location.
bool is_drbd_fence(const Location& location);

}  // namespace sharedroot::policy
