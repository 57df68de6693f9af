#pragma once

#include "policy/unpack/steps.h"

namespace sharedroot::policy {

/// What one resource's entries on one node add up to.
struct Outcome {
    bool known = false, active = false, promoted = false;
    bool failed = false, start_pending = false, promotion_barred = false;
    bool failure_outdated = false;     ///< It failed under a definition that has since changed.
    bool outdated = false;             ///< It was started, or found running, under an old definition.
    OnFail recovery = OnFail::ignore;  ///< Still owed.
    int failure_line = 0;
    std::optional<Cause> ban_here, ban_everywhere;
    std::optional<Operation> migration;  ///< A migrate_to, or a failed migrate_from, not yet superseded.
};

/// `entries` are one subject's, oldest first. `count` is null if it has no fail count on that node.
Outcome replay(const ClusterState& state, std::span<const Operation> entries, const FailCount* count);

}  // namespace sharedroot::policy
