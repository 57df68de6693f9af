#pragma once

#include "policy/placement/assignment.h"

namespace sharedroot::policy {

/// `unit` runs only if at least `least` of `options` do: on its own site, if there are `sites`.
struct Need {
    int unit = none;
    std::vector<int> options;
    int least = 1;
    const std::vector<int>* sites = nullptr;
    int waived_on = none;  ///< Staying on this node takes no start, so the need does not arise.
    Cause cause;
};

/// A preference for or against sharing a site; -INFINITY forbids it.
struct Affinity {
    int other;
    Score score;
    const std::vector<int>* sites;
};

/// A primitive item as the search sees it. Other items have no nodes.
struct Unit {
    std::vector<int> nodes;             ///< Where it is allowed, best first.
    int level = 0;                      ///< Its priority's rank; 0 is the highest.
    int home = none;                    ///< Where it can stay without being disturbed.
    bool pinned = false;                ///< It keeps the first descent's node.
    bool bound_by_roles = false;        ///< With other instances promoted, its rules would be different.
    std::vector<int> needs, needed_by;  ///< Indices in Problem::needs.
    std::vector<Affinity> rivals, preferences;
};

/// The hard rules of placement, with groups, clones, colocations and orders reduced to needs and rivals.
struct Problem {
    const Situation& situation;
    std::vector<Unit> units{};
    std::vector<Need> needs{};
    int levels = 1;
};

Problem pose_problem(const Situation& situation, const Assignment& first);

/// A placement in the making, which counts the work that is done on it.
class Board {
public:
    static constexpr int undecided = -2;

    explicit Board(const Problem& problem);

    const std::vector<int>& nodes() const { return nodes_; }
    int node_of(int unit) const { return nodes_[unit]; }
    const std::vector<int>& residents(int node) const { return residents_[node]; }
    const Amounts& room(int node) const { return room_[node]; }
    const Amounts& size_of(int unit) const { return problem_.situation.items[unit].resource->utilization; }

    /// `node` may be none or undecided.
    void put(int unit, int node);
    void load(const std::vector<int>& nodes);

    /// A rival, or one instance too many of its own clone, that keeps the unit off the node; or none.
    int obstacle(int unit, int node) const;
    bool has_room(int unit, int node) const {
        return fits(size_of(unit), room_[node]) && obstacle(unit, node) == none;
    }

    /// Whether the need is met with its unit on `node`. Undecided options are assumed to meet it.
    bool met(const Need& need, int node) const;
    bool needs_met(int unit, int node) const;

    /// A running unit that is let down by where `unit` now is, or none.
    int let_down_by(int unit) const;

    mutable std::int64_t work = 0;

private:
    const Problem& problem_;
    std::vector<int> nodes_;
    std::vector<std::vector<int>> residents_;
    std::vector<Amounts> room_;
};

/// Stopped units among `units`, by level. Less is better.
std::vector<int> losses(const Problem& problem, const Board& board, const std::vector<int>& units);

/// Local search: pushes stopped units in, and finds new nodes for those that they push out.
void repair(const Problem& problem, Board& board, const std::vector<int>& units, std::int64_t budget);

/// Branch and bound for the most running. Returns whether it finished, which proves the counts.
bool run_most(const Problem& problem, Board& board, const std::vector<int>& units, std::int64_t budget);

/// Branch and bound for the fewest moves and then the best score, running no less.
void disturb_least(const Problem& problem, Board& board, const std::vector<int>& units, std::int64_t budget);

}  // namespace sharedroot::policy
