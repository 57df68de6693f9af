#pragma once

#include "policy/unpack/cluster_state.h"

namespace sharedroot::policy {

/// Primitives outside clones that mandatory colocations, or a group, put on one node.
struct Colours {
    std::vector<std::vector<int>> members;
    std::vector<int> of_instance;  ///< None for groups, clones and their instances.
};

/// Phase 2: finds the colours, and makes the members of each answer together for their failures.
Colours colour(ClusterState& state);

/// The members of `instance` that a tie binds: a group that runs together follows with its first member, and
/// is followed at its last member if the tie is mandatory. Clones are returned as they are.
std::span<const int> bound_members(const ClusterState& state, const int& instance, bool at_last);

}  // namespace sharedroot::policy
