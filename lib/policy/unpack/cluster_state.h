#pragma once

#include <span>

#include "policy/model/cluster.h"
#include "policy/model/scores.h"

namespace sharedroot::policy {

struct Mode {
    bool native = false;   ///< Predict the input's own resource manager: no search and none of our mends.
    bool explain = false;  ///< Keep the terms of every score, on every node.
};

struct NodeState {
    bool online = false, standby = false, joining = false, leaving = false, maintenance = false;
    bool unclean = false;  ///< It may be running anything, and cannot be trusted to stop it.
    bool fenced = false;   ///< The plan fences it.
    std::string trouble;   ///< Why it is unclean.

    bool usable() const { return online && !standby && !joining && !leaving && !maintenance && !unclean; }
};

struct Presence {
    int node = none;
    bool promoted = false;
};

/// A primitive, group or clone; what is inside a clone has one instance for each instance.
struct Instance {
    const Resource* resource = nullptr;
    int resource_index = none;
    int number = none;
    int parent = none;
    std::vector<int> children;
    std::vector<int> primitives;  ///< Itself, or all that are below it.
    bool surplus = false;         ///< An instance that runs beyond what its clone allows.

    std::vector<Presence> active;
    bool managed = true;
    bool blocked = false;  ///< Left alone after a failure; what it depends on cannot stop either.
    bool failed = false;
    bool needs_restart = false, needs_demotion = false;
    bool start_pending = false;
    bool seen_stopped = false;  ///< Some node reports it, or an anonymous twin, as not running.
    bool stop_ordered = false, promotion_barred = false;
    int migrating_to = none;                            ///< A live migration that is half done.
    std::vector<int> migrated_from;                     ///< Sources that are still owed their clean-up stop.
    std::vector<bool> known;                            ///< By node: whether it has been probed there.
    std::vector<std::pair<int, Score>> failure_counts;  ///< Node and count.
    Score priority = 0;

    Scores scores;             ///< Its own: nothing from the resources tied to it.
    Scores scores_if_enabled;  ///< If it is ordered to stop, its scores before that; they still weigh on its
                               ///< primaries.
    std::vector<std::pair<const Location*, std::vector<Score>>> promotion_locations;
    std::vector<int> with_primaries,
        with_dependants;  ///< Ties in which it is the dependant, and the primary.

    bool is(Resource::Kind kind) const { return resource->kind == kind; }
    bool active_on(int node) const { return std::ranges::count(active, node, &Presence::node) > 0; }
    bool promoted() const { return std::ranges::any_of(active, &Presence::promoted); }
    int home() const { return active.empty() ? none : active.front().node; }
};

/// A colocation between instances.
struct InstanceColocation {
    int dependant = none, primary = none;
    Score score = infinity;
    Role dependant_role = Role::any, primary_role = Role::any;
    int sites = 0;  ///< Index in ClusterState::sites.
    bool influence = true, mutual = false;
    int line = 0;
};

/// An order between instances.
struct InstanceOrder {
    std::vector<int> first;
    int then = none;
    const Order* order = nullptr;
};

/// The result of phase 1: the cluster as it stands. It points into the Cluster, which must outlive it.
struct ClusterState {
    const Cluster& cluster;
    const Configuration& configuration;
    const Dialect& dialect;
    const Options& options;
    Mode mode;

    std::vector<NodeState> nodes{};
    std::vector<Instance> instances{};
    std::vector<int> tops{};                       ///< Items without a parent, in file order.
    std::vector<std::vector<int>> instances_of{};  ///< By resource.
    std::vector<InstanceColocation> colocations{};
    std::vector<InstanceOrder> orders{};
    std::vector<std::unique_ptr<Order>> group_orders{};

    /// For each colocation attribute, the first node that shares each node's value. Entry 0 is by name.
    std::vector<std::vector<int>> sites{};
    std::vector<std::string> warnings{};

    int node_count() const { return static_cast<int>(nodes.size()); }
    int top_of(int instance) const;

    /// The clone that holds the instance, or none.
    int clone_of(int instance) const;
    bool anonymous(int instance) const;
    bool promotable(int instance) const;

    /// The policy in force: `ignore` while there is quorum.
    NoQuorum quorum_policy() const { return cluster.quorum ? NoQuorum::ignore : options.no_quorum; }

    /// "db", or "db:1" for an instance of a unique clone.
    std::string name_of(int instance) const;
};

/// Phase 1: node states, instances, history, each instance's own scores, and the constraints between
/// instances.
ClusterState unpack(const Cluster& cluster, Mode mode);

}  // namespace sharedroot::policy
