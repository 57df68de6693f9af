#pragma once

#include "membership/scope.h"

namespace sharedroot::membership {

struct FenceOutcome {
    bool changed = false;           ///< False if the victims were fenced already.
    std::vector<std::string> plan;  ///< Of a dry run.
};

/// Cuts each victim off from the LUNs in its scope, and logs it. Throws Error unless that is proven.
FenceOutcome off(Context& context, const std::vector<Victim>& victims);

enum class Members { spared, evicted };

/// Removes one key from our LUNs and the peers', whatever the doubts.
FenceOutcome evict(Context& context, Key key, Members members);

}  // namespace sharedroot::membership
