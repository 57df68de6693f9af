#pragma once

#include "policy/placement/assignment.h"

namespace sharedroot::policy {

/// `instance` runs only if at least `least` of `options` do: on its own site, if there are `sites`.
struct Dependency {
    int instance = none;
    std::vector<int> options;
    int least = 1;
    const std::vector<int>* sites = nullptr;
    int waived_on = none;  ///< Staying on this node takes no start, so the need does not arise.
    Cause cause;
};

/// A preference for or against sharing a site; -INFINITY forbids it.
struct SearchColocation {
    int other;
    Score score;
    const std::vector<int>* sites;
};

/// A primitive instance as the search sees it. Other instances have no nodes.
struct SearchInstance {
    std::vector<int> nodes;             ///< Where it is allowed, best first.
    int level = 0;                      ///< Its priority's rank; 0 is the highest.
    int home = none;                    ///< Where it can stay without being disturbed.
    bool pinned = false;                ///< It keeps the first descent's node.
    bool bound_by_roles = false;        ///< With other instances promoted, its rules would be different.
    std::vector<int> needs, needed_by;  ///< Indices in Problem::needs.
    std::vector<SearchColocation> rivals, preferences;
};

/// The hard rules of placement, with groups, clones, colocations and orders reduced to needs and rivals.
struct Problem {
    const ClusterState& state;
    std::vector<SearchInstance> instances{};
    std::vector<Dependency> needs{};
    int levels = 1;
    bool has_fixed_stops =
        false;  ///< A connection, guest or part of a bundle is stopped, and is not searched for.
};

Problem build_problem(const ClusterState& state, const Assignment& first);

/// A placement in the making, which counts the work that is done on it.
class PartialPlacement {
public:
    static constexpr int undecided = -2;

    explicit PartialPlacement(const Problem& problem);

    const std::vector<int>& nodes() const { return nodes_; }
    int node_of(int instance) const { return nodes_[instance]; }
    const std::vector<int>& residents(int node) const { return residents_[node]; }
    const Amounts& room(int node) const { return room_[node]; }
    const Amounts& size_of(int instance) const {
        return problem_.state.instances[instance].resource->utilization;
    }

    /// `node` may be none or undecided.
    void put(int instance, int node);
    void load(const std::vector<int>& nodes);

    /// A rival, or one instance too many of its own clone, that keeps the instance off the node; or none.
    int obstacle(int instance, int node) const;
    bool has_room(int instance, int node) const {
        return fits(size_of(instance), room_[node]) && obstacle(instance, node) == none;
    }

    /// Whether the need is met with its instance on `node`. Undecided options are assumed to meet it.
    bool met(const Dependency& dependency, int node) const;
    bool dependencies_met(int instance, int node) const;

    /// A running instance that is let down by where `instance` now is, or none.
    int let_down_by(int instance) const;

    mutable std::int64_t work = 0;

private:
    const Problem& problem_;
    std::vector<int> nodes_;
    std::vector<std::vector<int>> residents_;
    std::vector<Amounts> room_;
};

/// Stopped instances among `instances`, by level. Less is better.
std::vector<int> losses(const Problem& problem, const PartialPlacement& placement,
                        const std::vector<int>& instances);

/// Local search: pushes stopped instances in, and finds new nodes for those that they push out.
void repair(const Problem& problem, PartialPlacement& placement, const std::vector<int>& instances,
            std::int64_t budget);

/// Branch and bound for the most running. Returns whether it finished, which proves the counts.
bool run_most(const Problem& problem, PartialPlacement& placement, const std::vector<int>& instances,
              std::int64_t budget);

/// Branch and bound for the fewest moves and then the best score, running no less.
void disturb_least(const Problem& problem, PartialPlacement& placement, const std::vector<int>& instances,
                   std::int64_t budget);

}  // namespace sharedroot::policy
