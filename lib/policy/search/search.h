#pragma once

#include "policy/placement/assignment.h"

namespace sharedroot::policy {

struct SearchResult {
    std::optional<Assignment> assignment;  ///< Nothing if the first descent's answer stands.
    bool proven = false;                   ///< No assignment runs more.
    bool mends_constraint = false;         ///< The first descent broke a mandatory colocation.
    bool stranded_by_roles = false;        ///< With other instances promoted, more might run.
};

/// Phase 3, backtracking: looks for an assignment that runs more than `first`, in a bounded number of steps.
SearchResult search(const ClusterState& state, const Assignment& first);

/// Copies of `first` in each of which one promoted role has passed to another eligible instance.
std::vector<Assignment> other_promotions(const ClusterState& state, const Assignment& first);

/// The priority at which an instance's running is counted.
Score priority_of(const ClusterState& state, int instance);

}  // namespace sharedroot::policy
