#pragma once

#include "policy/unpack/situation.h"

namespace sharedroot::policy {

/// Primitives outside clones that mandatory colocations, or a group, put on one node.
struct Colours {
    std::vector<std::vector<int>> members;
    std::vector<int> of_item;  ///< None for groups, clones and their instances.
};

/// Phase 2: finds the colours, and makes the members of each answer together for their failures.
Colours colour(Situation& situation);

/// The members of `item` that a tie binds: a group that runs together follows with its first member, and
/// is followed at its last member if the tie is mandatory. Clones are returned as they are.
std::span<const int> bound_members(const Situation& situation, const int& item, bool at_last);

}  // namespace sharedroot::policy
