#pragma once

#include "policy/unpack/cluster_state.h"

namespace sharedroot::policy {

/// Phase 2: finds the colours, the sets of primitives outside clones that mandatory colocations put on one
/// node, and makes the members of each answer together for their failures.
void colour(ClusterState& state);

enum class GroupEnd : std::uint8_t { first, last };

/// The members of `instance` that a colocation binds: a group that runs together follows with its first
/// member, and is followed at its last if the colocation is mandatory. Anything else stands for itself.
std::span<const int> bound_members(const ClusterState& state, int instance, GroupEnd end);

inline GroupEnd followed_end(Score score) {
    return score >= infinity ? GroupEnd::last : GroupEnd::first;
}

}  // namespace sharedroot::policy
