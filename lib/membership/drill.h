#pragma once

#include "fencing/drill.h"
#include "membership/context.h"

namespace sharedroot::membership {

struct DrillRequest {
    std::string device;
    bool with_peer = false;  ///< Implied where this node has only one path.
    Duration meeting_time{};
    std::function<bool()> is_interrupted;
};

/// Qualifies the array behind a spare LUN. Throws Error, before any change, if the LUN is not spare.
std::vector<fencing::Finding> drill(Context& context, const DrillRequest& request);

}  // namespace sharedroot::membership
