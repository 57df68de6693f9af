#pragma once

#include "policy/placement/assignment.h"

namespace sharedroot::policy {

/// The state of the first descent. Its parts are in the files named below.
class Descent {
public:
    Descent(const Situation& situation, const Colours& colours);
    Assignment run();

private:
    enum class Progress : std::uint8_t { open, choosing, decided };

    struct State {
        Progress progress = Progress::open;
        bool merging = false;
        Score priority = 0;
        int merge_round = 0, merges = 0;
        std::vector<int> leads, followers;  ///< Its own ties, and those handed down by its group or clone.
    };

    struct Merge {
        bool undo_if_stranding = true;  ///< Leave out a contribution that would leave no node.
        bool never_ban = false;
        bool from_primaries = false;  ///< Walk towards primaries instead of dependants.
    };

    // descent.cpp
    std::vector<int> placing_order();
    void assign(int item, int preferred = none);
    void assign_primitive(int item, int preferred);
    void hand_down(int holder, const std::vector<int>& leads, const std::vector<int>& followers);
    void choose_node(int item, int preferred);
    std::pair<int, Decider> best_node(int item, int current) const;
    void settle(int item, int node, Decider decider);
    void reopen(int item);
    int ban_short_nodes(int item);
    int node_of(int item) const;
    bool decided(int item) const { return states_[item].progress == Progress::decided; }

    // colocation.cpp
    void follow(int item, const Tie& tie);
    void follow_item(int item, int primary, const Tie& tie);
    void follow_clone(int item, const Tie& tie);
    void follow_primitive(int item, int primary, const Tie& tie);
    int partner_instance(int item, int clone, Role role) const;
    bool has_role(int item, Role role) const;
    bool has_influence(const Tie& tie, int primary) const;
    void hear_dependant(int item, const Tie& tie, Merge how);
    void merge(Scores& target, int source, const Tie& tie, double factor, Merge how);
    void merge_scores(Scores& target, int source, const Tie& tie, double factor, Merge how);
    bool add_matching(Scores& target, int source, const Tie& tie, double factor, Merge how) const;
    Cause cause_of(Reason reason, const Tie& tie, int other) const;

    // clones.cpp
    void assign_clone(int clone);
    void distribute(int clone);
    bool assign_instance(int instance, int preferred, std::vector<int>& counts);
    std::vector<int> instances_in_order(int clone);
    void keep_instances_in_place(int clone);
    void ban_below(int item, int node, const Cause& cause);

    // promotion.cpp
    std::optional<Term> promotion_attribute(int instance, int node) const;
    void add_promotion_scores(int clone);
    void score_for_promotion(int instance);
    void follow_for_role(int instance, const Tie& tie);
    void choose_roles(int clone);

    const Situation& situation_;
    const Colours& colours_;
    const std::vector<Item>& items_;
    const Dialect& dialect_;
    Assignment choices_;
    std::vector<State> states_;
    std::vector<int> load_;      ///< Primitives assigned so far, by node.
    std::vector<Amounts> room_;  ///< Capacity left, by node.
    int merge_round_ = 0;
    std::size_t depth_ = 0, merge_steps_ = 0;
};

}  // namespace sharedroot::policy
