#pragma once

#include "policy/placement/colour.h"

namespace sharedroot::policy {

/// What settled the choice among the allowed nodes, in the order in which they are tried.
enum class TieBreak : std::uint8_t {
    score,
    current_node,
    free_capacity,
    fewest_resources,
    node_name,
    node_order,
    unmanaged,
    search,
    stability
};

struct Choice {
    int node = none;
    bool promoted = false;
    TieBreak tie_break = TieBreak::score;
    Scores scores;     ///< As they stood when the node was chosen.
    Scores promotion;  ///< For an instance of a promotable clone, on its node only; otherwise empty.
};

/// By instance. Orders may yet keep an instance from running on its node; see Transition::placement.
using Assignment = std::vector<Choice>;

/// Phase 3, first descent: one greedy pass with the dialect's own scores and tie-breaks.
Assignment place_greedily(const ClusterState& state);

/// For a group, the node of its first member that has one.
int assigned_node(const ClusterState& state, const Assignment& assignment, int instance);

/// Anonymous replicas are interchangeable, so a chosen node goes to the replica that is already on it, and a
/// spare one starts on a new node without waiting for another to stop on a node that is going.
void keep_replicas_in_place(const ClusterState& state, Assignment& assignment, int clone);

/// By node, with every kind present.
std::vector<Amounts> capacities(const ClusterState& state);

/// Whether `amounts` fit in `room`.
bool fits(const Amounts& amounts, const Amounts& room);
void add_amounts(Amounts& total, const Amounts& amounts, int sign);

}  // namespace sharedroot::policy
