#pragma once

#include <span>

#include "policy/model/cluster.h"
#include "policy/model/scores.h"

namespace sharedroot::policy {

struct Mode {
    bool native = false;   ///< Predict the input's own resource manager: no search and none of our mends.
    bool explain = false;  ///< Keep the terms of every score, on every node.
};

/// Where we do better than the resource managers. Mode::native turns all of them off.
struct Corrections {
    bool backtrack = false;  ///< Search for a placement that runs more.
    bool preferences_never_stop =
        false;                      ///< Neither a finite colocation, nor one of a role, stops a resource.
    bool stickiness_holds = false;  ///< Only a ban overrides infinite stickiness.
    bool replicas_stay = false;     ///< Anonymous instances are not shuffled.
    bool failures_pooled = false;   ///< What runs together answers together for its failures.
    bool every_step_safe = false;   ///< Mandatory constraints hold even where the manager lets them slip.

    static Corrections of(Mode mode) {
        const bool on = !mode.native;
        return {on, on, on, on, on, on};
    }
};

struct NodeState {
    bool online = false, standby = false, joining = false, leaving = false, maintenance = false;
    bool unclean = false;      ///< It may be running anything, and cannot be trusted to stop it.
    bool fenced = false;       ///< The plan fences it; a guest, by stopping its container.
    bool redeemable = false;   ///< A remote node that is unclean only until its connection is started.
    bool needs_reset = false;  ///< A guest whose container is to be restarted.
    std::string trouble;       ///< Why it is unclean.

    bool usable() const { return online && !standby && !joining && !leaving && !maintenance && !unclean; }

    /// For a remote or guest node, once it is known whether its connection is to run.
    void connect(bool runs) {
        online |= runs;
        leaving |= !runs;
        unclean &= !(runs && redeemable);
    }
};

/// Whether the scores allow any node that can run resources.
inline bool any_usable(const Scores& scores, const std::vector<NodeState>& nodes) {
    for (int node = 0; node < scores.size(); ++node)
        if (scores[node] >= 0 && nodes[node].usable()) return true;
    return false;
}

struct Presence {
    int node = none;
    bool promoted = false;
};

/// What the history says of an instance. A group or clone has `active` and `failed` from its members.
struct Activity {
    std::vector<Presence> active;
    bool managed = true;
    bool blocked = false;  ///< Left alone after a failure; what it depends on cannot stop either.
    bool failed = false;
    int failure_line = 0;
    bool needs_restart = false, needs_demotion = false;
    bool outdated = false;  ///< It runs under an old definition.
    bool start_pending = false;
    bool seen_stopped = false;  ///< Some node reports it as not running.
    bool stop_ordered = false, promotion_barred = false;
    int migrating_to = none;                            ///< A live migration that is half done.
    std::vector<int> migrated_from;                     ///< Sources that are still owed their clean-up stop.
    std::vector<bool> known;                            ///< By node: whether it has been probed there.
    std::vector<std::pair<int, Score>> failure_counts;  ///< Node and count.

    bool active_on(int node) const { return std::ranges::count(active, node, &Presence::node) > 0; }
    bool promoted() const { return std::ranges::any_of(active, &Presence::promoted); }
    int home() const { return active.empty() ? none : active.front().node; }
};

/// Where an instance would like to run, and with whom.
struct Preferences {
    Scores scores;             ///< Its own: nothing from colocations, nor from the state of the nodes.
    Scores scores_if_enabled;  ///< If it is ordered to stop. They still weigh on its primaries.
    std::vector<std::pair<const Location*, std::vector<Score>>> promotion_locations;
    std::optional<Cause> promotion_ban;
    std::vector<bool> unprobed;  ///< By node: where it is never looked for. Empty if there is no such node.
    std::vector<int> with_primaries, with_dependants;  ///< Indices in ClusterState::colocations.
};

/// A resource as it runs: what is inside a clone has one instance for each of the clone's replicas.
struct Instance : Activity, Preferences {
    const Resource* resource = nullptr;
    int resource_index = none;
    int number = none;  ///< Of the replica that it is, or is in.
    int parent = none;
    std::vector<int> children;
    std::vector<int> primitives;  ///< Itself, or all that are below it.
    bool surplus = false;         ///< A replica that runs beyond what its clone allows.
    Score priority = 0;

    bool is(Resource::Kind kind) const { return resource->kind == kind; }

    /// Whether the cluster has yet to look for it on a node.
    bool needs_probe(int node) const {
        return !known[node] && !resource->orphan && (unprobed.empty() || !unprobed[node]);
    }
};

/// A colocation between instances.
struct InstanceColocation {
    int dependant = none, primary = none;
    Score score = infinity;
    Role dependant_role = Role::any, primary_role = Role::any;
    int sites = 0;  ///< Index in ClusterState::sites.
    bool influence = true, mutual = false;
    int line = 0;
    bool implied = false;  ///< By a group or a container; no constraint states it.
};

/// An order between instances.
struct InstanceOrder {
    enum class Source : std::uint8_t { constraint, group };

    std::vector<int> first;
    int then = none;
    const Order* order = nullptr;
    Source source = Source::constraint;
};

/// The result of phase 1: the cluster as it stands. It points into the Cluster, which must outlive it.
struct ClusterState {
    const Cluster& cluster;
    const Configuration& configuration;
    const Dialect& dialect;
    const Options& options;
    Mode mode;
    Corrections corrections = Corrections::of(mode);

    std::vector<NodeState> nodes{};
    std::vector<Instance> instances{};
    std::vector<int> tops{};                       ///< Items without a parent, in file order.
    std::vector<std::vector<int>> instances_of{};  ///< By resource.
    std::vector<InstanceColocation> colocations{};
    std::vector<InstanceOrder> orders{};
    std::vector<std::unique_ptr<Order>> implied_orders{};
    bool manages_anything = true;

    /// For each colocation attribute, the first node that shares each node's value. Entry 0 is by name.
    std::vector<std::vector<int>> sites{};
    std::vector<std::string> warnings{};

    int node_count() const { return static_cast<int>(nodes.size()); }
    int top_of(int instance) const;

    /// The only instance of a resource that is in no clone.
    int sole(int resource) const { return instances_of[resource].front(); }

    /// The bundle that the instance is, or is part of; or null.
    const Bundle* bundle_of(int instance) const;

    /// What has the roles that a constraint on `instance` speaks of: a bundle's clone, the primitive in a
    /// container, or else the instance itself.
    int role_holder(int instance) const;

    /// Whether a group's member is bound to its group's primaries only through an unmanaged one, which
    /// stays where it is and so cannot pass the colocation on.
    bool follows_unmanaged(int member) const;

    /// The instance that a guest node runs in; none for other nodes.
    int container_of(int node) const;

    /// The remote or guest node that a resource's container is, or none.
    int node_inside(const Resource& resource) const;

    /// Whether fencing the node would be attempted, were it unclean.
    bool can_fence(int node) const;

    /// The clone that holds the instance, or none.
    int clone_of(int instance) const;
    bool anonymous(int instance) const;
    bool promotable(int instance) const;

    /// The policy in force: `ignore` while there is quorum.
    NoQuorum quorum_policy() const { return cluster.quorum ? NoQuorum::ignore : options.no_quorum; }

    /// "db", or "db:1" for an instance of a unique clone.
    std::string name_of(int instance) const;
};

/// Why no device would fence the node while those in `lost` are down too; empty if one would. That a device
/// which lists its hosts only when asked will name this one is taken on trust.
std::string why_unfenceable(const ClusterState& state, int node, const std::vector<int>& lost);

/// The more important partner is heard first: by priority, clones before groups before primitives, then id.
void sort_by_partner(const ClusterState& state, std::vector<int>& colocations,
                     int InstanceColocation::*partner);

/// Phase 1: node states, instances, history, each instance's own scores, and the constraints between
/// instances.
ClusterState unpack(const Cluster& cluster, Mode mode);

}  // namespace sharedroot::policy
