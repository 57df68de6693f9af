#pragma once

#include "policy/unpack/situation.h"

/// The steps of unpack(), in the order in which it takes them.
namespace sharedroot::policy {

struct FailCount {
    Score count = 0;
    Time last = 0;
    int line = 0;
    bool expired = false;
    bool from_start = false;  ///< A failed start made it infinite.
};

/// By node, then by resource and instance; the instance is none unless the clone is unique.
using FailCounts = std::vector<std::map<std::pair<int, int>, FailCount>>;

/// A node, or all of them if none, that the history rules out for an item.
struct Ban {
    int item, node;
    Cause cause;
};

void assess_nodes(Situation& situation);
void expand_items(Situation& situation);
FailCounts read_fail_counts(const Situation& situation);
std::vector<Ban> replay_history(Situation& situation, const FailCounts& counts);
void decide_fencing(Situation& situation);
void score_items(Situation& situation, const FailCounts& counts, const std::vector<Ban>& bans);
void relate_items(Situation& situation);

/// Marks a node as one that must be fenced.
void distrust(Situation& situation, int node, std::string_view why);

/// Adds one instance to a clone and returns its item.
int add_instance(Situation& situation, int clone, int instance);

/// The item that a constraint names; none for an instance that does not exist.
int item_named(const Situation& situation, Reference reference);

/// The key of FailCounts.
std::pair<int, int> count_key(const Situation& situation, Reference reference);

}  // namespace sharedroot::policy
