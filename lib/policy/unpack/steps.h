#pragma once

#include "policy/unpack/cluster_state.h"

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

/// A node, or all of them if none, that the history rules out for an instance.
struct Ban {
    int instance, node;
    Cause cause;
};

void assess_nodes(ClusterState& state);
void expand_instances(ClusterState& state);
FailCounts read_fail_counts(const ClusterState& state);
std::vector<Ban> replay_history(ClusterState& state, FailCounts& counts);
void charge_containers(const ClusterState& state, FailCounts& counts);
void apply_tickets(ClusterState& state, std::vector<Ban>& bans);
void decide_fencing(ClusterState& state);
void score_instances(ClusterState& state, const FailCounts& counts, const std::vector<Ban>& bans);
void relate_instances(ClusterState& state);

/// A remote or guest node's state follows from the history of its connection, once that has been replayed.
void assess_remote_node(ClusterState& state, int node);

/// Leaves an instance as it is, and warns of that.
void block(ClusterState& state, int instance, int line, std::string_view why);

/// Marks a node as one that must be fenced.
void distrust(ClusterState& state, int node, std::string_view why);

/// Adds one instance to a clone and returns its instance.
int add_replica(ClusterState& state, int clone, int replica);

/// The instance that a constraint names; none for an instance that does not exist.
int instance_named(const ClusterState& state, Reference reference);

/// The key of FailCounts.
std::pair<int, int> count_key(const ClusterState& state, Reference reference);

}  // namespace sharedroot::policy
