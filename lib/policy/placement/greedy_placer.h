#pragma once

#include "policy/placement/assignment.h"

namespace sharedroot::policy {

/// The state of the first descent. Its parts are in the files named below.
class GreedyPlacer {
public:
    GreedyPlacer(const ClusterState& state, const Colours& colours);
    Assignment run();

private:
    enum class Progress : std::uint8_t { open, choosing, decided };

    struct State {
        Progress progress = Progress::open;
        bool merging = false;
        Score priority = 0;
        int merge_round = 0, merges = 0;
        std::vector<int> with_primaries,
            with_dependants;  ///< Its own colocations, and those handed down by its group or clone.
    };

    struct Merge {
        bool undo_if_stranding = true;  ///< Leave out a contribution that would leave no node.
        bool never_ban = false;
        bool from_primaries = false;  ///< Walk towards primaries instead of dependants.
    };

    // greedy_placer.cpp
    std::vector<int> placing_order();
    void assign(int instance, int preferred = none);
    void assign_primitive(int instance, int preferred);
    void hand_down(int holder, const std::vector<int>& with_primaries,
                   const std::vector<int>& with_dependants);
    void choose_node(int instance, int preferred);
    std::pair<int, TieBreak> best_node(int instance, int current) const;
    void settle(int instance, int node, TieBreak tie_break);
    void reopen(int instance);
    int ban_short_nodes(int instance);
    int node_of(int instance) const;
    bool decided(int instance) const { return states_[instance].progress == Progress::decided; }

    // colocation.cpp
    void follow(int instance, const InstanceColocation& colocation);
    void follow_instance(int instance, int primary, const InstanceColocation& colocation);
    void follow_clone(int instance, const InstanceColocation& colocation);
    void follow_primitive(int instance, int primary, const InstanceColocation& colocation);
    int partner_instance(int instance, int clone, Role role) const;
    bool has_role(int instance, Role role) const;
    bool has_influence(const InstanceColocation& colocation, int primary) const;
    void hear_dependant(int instance, const InstanceColocation& colocation, Merge how);
    void merge(Scores& target, int source, const InstanceColocation& colocation, double factor, Merge how);
    void merge_scores(Scores& target, int source, const InstanceColocation& colocation, double factor,
                      Merge how);
    bool add_matching(Scores& target, int source, const InstanceColocation& colocation, double factor,
                      Merge how) const;
    Cause cause_of(Reason reason, const InstanceColocation& colocation, int other) const;

    // clones.cpp
    void assign_clone(int clone);
    void distribute(int clone);
    bool assign_instance(int replica, int preferred, std::vector<int>& counts);
    std::vector<int> instances_in_order(int clone);
    void keep_instances_in_place(int clone);
    void ban_below(int instance, int node, const Cause& cause);

    // promotion.cpp
    std::optional<Term> promotion_attribute(int replica, int node) const;
    void add_promotion_scores(int clone);
    void score_for_promotion(int replica);
    void follow_for_role(int replica, const InstanceColocation& colocation);
    void choose_roles(int clone);

    const ClusterState& state_;
    const Colours& colours_;
    const std::vector<Instance>& instances_;
    const Dialect& dialect_;
    Assignment choices_;
    std::vector<State> states_;
    std::vector<int> load_;      ///< Primitives assigned so far, by node.
    std::vector<Amounts> room_;  ///< Capacity left, by node.
    int merge_round_ = 0;
    std::size_t depth_ = 0, merge_steps_ = 0;
};

}  // namespace sharedroot::policy
