#pragma once

#include "policy/placement/assignment.h"

namespace sharedroot::policy {

/// One pass over the resources that never takes a choice back. Its parts are in the files named below.
class GreedyPlacer {
public:
    explicit GreedyPlacer(const ClusterState& state);
    Assignment run();

private:
    enum class Progress : std::uint8_t { open, choosing, decided };

    struct Placing {
        Progress progress = Progress::open;
        bool merging = false;
        Score priority = 0;
        Score winning_score = 0;  ///< On the node that it was given, at that time.
        int merge_round = 0, merges = 0;

        std::vector<int> replicas;  ///< Of a clone or bundle, the most deserving first.

        /// Its own colocations, and those handed down by its group, clone or bundle.
        std::vector<int> with_primaries, with_dependants;
    };

    /// How one resource's scores are added to another's.
    struct Merge {
        int target = none;              ///< The instance whose scores they are.
        bool undo_if_stranding = true;  ///< Leave out a contribution that would leave no node.
        bool never_ban = false;
        bool from_primaries = false;  ///< Walk towards primaries instead of dependants.
    };

    // greedy_placer.cpp
    std::vector<int> placing_order();
    void rank_by_scores(std::vector<int>& order);
    void assign(int instance, int preferred = none);
    bool hides_dependants(int instance) const;
    void take_bans_of_group(int member);
    void assign_primitive(int instance, int preferred);
    void choose_node(int instance, int preferred);
    std::pair<bool, TieBreak> beats(int instance, int later, int earlier, int current) const;
    void settle(int instance, int node, TieBreak tie_break);
    void reopen(int instance);
    Amounts size_with_partners(int instance) const;
    int ban_short_nodes(int instance);
    int node_of(int instance) const { return assigned_node(state_, choices_, instance); }
    bool decided(int instance) const { return placings_[instance].progress == Progress::decided; }
    bool allows(const Scores& scores, int node) const { return scores[node] >= 0 && nodes_[node].usable(); }

    // colocation.cpp
    void hand_down(int holder, const std::vector<int>& with_primaries,
                   const std::vector<int>& with_dependants);
    void share_within_group(int group);
    void apply_colocations(int instance);
    void follow(int instance, const InstanceColocation& colocation);
    void follow_instance(int instance, int primary, const InstanceColocation& colocation);
    void follow_primitive(int instance, int primary, const InstanceColocation& colocation);
    void follow_replicas(int instance, const InstanceColocation& colocation);
    void follow_role(int instance, const InstanceColocation& colocation);
    void follow_partner(int instance, const InstanceColocation& colocation);
    bool has_role(int instance, Role role) const;
    int host_of(int instance, int node) const;
    int site_of(int instance, int node, const InstanceColocation& colocation) const {
        return state_.sites[colocation.sites][has_bundles_ ? host_of(instance, node) : node];
    }
    Cause cause_of(Reason reason, const InstanceColocation& colocation, int other) const;

    // dependants.cpp
    bool has_influence(const InstanceColocation& colocation, int primary) const;
    void hear_dependant(int instance, const InstanceColocation& colocation, bool never_ban);
    void merge(Scores& target, int source, const InstanceColocation& colocation, Merge how);
    void merge_chain(Scores& target, int source, const InstanceColocation& colocation, double factor,
                     Merge how);
    const std::vector<Score>& best_by_site(int source, const InstanceColocation& colocation);
    bool add_matching(Scores& target, int source, const InstanceColocation& colocation, double factor,
                      Merge how);

    // clones.cpp
    void assign_clone(int clone);
    void assign_bundle(int bundle);
    void distribute(int holder);
    int assign_replica(int replica, int preferred, const std::vector<int>& counts);
    bool keep_at_home(int replica, std::vector<int> counts, int places_left);
    void inherit_colocations(int replica, int usable);
    Scores appeal_of_nodes(int holder);
    std::vector<int> replicas_in_order(int holder);

    void ban_below(int instance, int node, const Cause& cause);

    // promotion.cpp
    std::optional<Term> promotion_attribute(int replica, int node) const;
    void add_promotion_scores(int clone);
    std::vector<int> role_colocations(int clone, std::vector<int> Preferences::*side) const;
    void score_for_promotion(int replica);
    void follow_for_role(int replica, const InstanceColocation& colocation);
    void choose_roles(int clone);

    const ClusterState& state_;

    const std::vector<Instance>& instances_;
    const Dialect& dialect_;
    const Corrections& corrections_;
    const bool has_bundles_ = !state_.configuration.bundles.empty();
    Assignment choices_;
    std::vector<Placing> placings_;
    std::vector<NodeState> nodes_;     ///< A remote node's state changes when its connection is placed.
    std::vector<int> load_;            ///< Primitives assigned so far, by node.
    std::vector<Amounts> room_;        ///< Capacity left, by node.
    std::vector<Score> best_by_site_;  ///< Kept so that a merge need not allocate it.
    std::vector<char> rescued_;        ///< By node: the merge in progress would have banned it.
    int merge_round_ = 0;
    std::size_t depth_ = 0, merge_steps_ = 0;
};

}  // namespace sharedroot::policy
