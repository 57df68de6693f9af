#include "policy/search/search.h"

#include "policy/placement/components.h"
#include "policy/search/problem.h"

namespace sharedroot::policy {
namespace {

// In instances of PartialPlacement::work, each a few nanoseconds, shared among the parts of a cluster.
constexpr std::int64_t repair_budget = 4'000'000, proof_budget = 2'000'000, polish_budget = 1'000'000;

/// Stops what the first descent placed but could not run. Returns whether a colocation was the cause:
/// one in a cycle is applied before its primary has a node.
bool drop_unrunnable(const Problem& problem, PartialPlacement& placement) {
    const std::vector<Instance>& instances = problem.state.instances;
    bool broke_colocation = false;
    for (bool cascading = false, changed = true; changed; cascading = true) {
        const PartialPlacement before = placement;
        changed = false;
        for (const Dependency& dependency : problem.needs) {
            const int node = before.node_of(dependency.instance);
            if (node == none || (cascading ? placement : before).met(dependency, node)) continue;
            broke_colocation |= !cascading && dependency.cause.reason == Reason::primary &&
                                !problem.state.promotable(dependency.instance);
            placement.put(dependency.instance, none);
            changed = true;
        }
    }
    for (int instance = 0; instance < std::ssize(problem.instances); ++instance) {
        const int node = placement.node_of(instance);
        if (node == none || problem.instances[instance].pinned || problem.state.promotable(instance))
            continue;
        // What already runs beside an unmanaged rival is not the descent's doing.
        const int rival = placement.obstacle(instance, node);
        if (rival == none || (!instances[rival].managed && instances[instance].active_on(node))) continue;
        placement.put(instance, none);
        drop_unrunnable(problem, placement);
        broke_colocation = true;
    }
    return broke_colocation;
}

/// Removes the nodes on which an instance could not run even with the cluster to itself.
void prune(Problem& problem) {
    const PartialPlacement empty(problem);
    std::vector<SearchInstance>& instances = problem.instances;
    for (int instance = 0; instance < std::ssize(instances); ++instance)
        if (!instances[instance].pinned)
            std::erase_if(instances[instance].nodes,
                          [&](int node) { return !fits(empty.size_of(instance), empty.room(node)); });
    for (bool changed = true; changed;) {
        changed = false;
        for (const Dependency& dependency : problem.needs) {
            std::vector<bool> served(problem.state.nodes.size());
            int runnable = 0;
            for (const int option : dependency.options) {
                runnable += !instances[option].nodes.empty();
                if (dependency.sites)
                    for (const int node : instances[option].nodes) served[(*dependency.sites)[node]] = true;
            }
            changed |= 0 < std::erase_if(instances[dependency.instance].nodes, [&](int node) {
                           return node != dependency.waived_on &&
                                  (runnable < dependency.least ||
                                   (dependency.sites && !served[(*dependency.sites)[node]]));
                       });
        }
    }
}

/// A clone that already fills every node that it may use has no place for its stopped instances.
void drop_spare_instances(Problem& problem, const PartialPlacement& placement) {
    const ClusterState& state = problem.state;
    for (const auto& twins : state.instances_of) {
        if (twins.empty() || state.clone_of(twins.front()) == none) continue;
        std::vector<bool> usable(state.nodes.size());
        std::int64_t running = 0;
        for (const int twin : twins) {
            running += placement.node_of(twin) != none;
            for (const int node : problem.instances[twin].nodes) usable[node] = true;
        }
        if (running < std::ranges::count(usable, true) *
                          state.instances[state.clone_of(twins.front())].resource->clone_node_max)
            continue;
        for (const int twin : twins)
            if (placement.node_of(twin) == none) problem.instances[twin].nodes.clear();
    }
}

/// Sets of instances that cannot affect one another.
std::vector<std::vector<int>> independent_parts(const Problem& problem) {
    const ClusterState& state = problem.state;
    Components components(problem.instances.size());
    int bulky = none;
    for (int instance = 0; instance < std::ssize(problem.instances); ++instance) {
        const Instance& facts = state.instances[instance];
        components.join(instance, state.instances_of[facts.resource_index].front());
        for (const SearchColocation& rival : problem.instances[instance].rivals)
            components.join(instance, rival.other);
        if (facts.resource->utilization.empty()) continue;
        if (bulky != none) components.join(instance, bulky);
        bulky = instance;
    }
    for (const Dependency& dependency : problem.needs)
        for (const int option : dependency.options) components.join(dependency.instance, option);
    return components.list([&](int instance) { return !problem.instances[instance].nodes.empty(); });
}

/// The instances that a different choice of promoted instances might run, were they stopped.
std::vector<int> depending_on_roles(const Problem& problem, const std::vector<std::vector<int>>& parts) {
    std::vector<int> instances;
    for (const std::vector<int>& part : parts)
        if (std::ranges::any_of(part,
                                [&](int instance) { return problem.instances[instance].bound_by_roles; }))
            instances.insert(instances.end(), part.begin(), part.end());
    return instances;
}

/// Without quorum there is no search. The counts are proven if all that may run without quorum has a node.
bool proven_without_quorum(const ClusterState& state, const Assignment& first) {
    for (int index = 0; index < std::ssize(first); ++index) {
        const Instance& instance = state.instances[index];
        const bool may_run = instance.resource->needs == Requires::nothing ||
                             (state.quorum_policy() == NoQuorum::demote && state.promotable(index));
        if (may_run && instance.is(Resource::Kind::primitive) && first[index].node == none &&
            any_usable(instance.scores, state.nodes))
            return false;
    }
    return state.quorum_policy() != NoQuorum::freeze;
}

Assignment revised(const Problem& problem, Assignment assignment, const PartialPlacement& placement) {
    for (int instance = 0; instance < std::ssize(assignment); ++instance) {
        Choice& choice = assignment[instance];
        const int node = placement.node_of(instance);
        if (node == choice.node) continue;
        choice = {node, choice.promoted && node != none, TieBreak::search,
                  problem.state.instances[instance].scores};
        for (const int dependency : problem.instances[instance].needs)
            for (int other = 0; node == none && other < choice.scores.size(); ++other)
                if (!placement.met(problem.needs[dependency], other))
                    choice.scores.ban(other, problem.needs[dependency].cause);
    }
    for (const int top : problem.state.tops) keep_replicas_in_place(problem.state, assignment, top);
    return assignment;
}

}  // namespace

SearchResult search(const ClusterState& state, const Assignment& first) {
    if (state.quorum_policy() != NoQuorum::ignore) return {.proven = proven_without_quorum(state, first)};
    Problem problem = build_problem(state, first);
    PartialPlacement placement(problem);
    for (int instance = 0; instance < std::ssize(first); ++instance)
        placement.put(instance, first[instance].node);
    SearchResult result{.mends_constraint = drop_unrunnable(problem, placement)};

    const auto is_stopped = [&](int instance) {
        return placement.node_of(instance) == none && !problem.instances[instance].nodes.empty();
    };
    const auto any_stopped = [&](const std::vector<int>& instances) {
        return std::ranges::any_of(instances, is_stopped);
    };
    drop_spare_instances(problem, placement);
    auto parts = independent_parts(problem);
    const std::vector<int> exposed = depending_on_roles(problem, parts);
    result.proven = !problem.has_fixed_stops;
    if (std::ranges::any_of(parts, any_stopped)) {
        prune(problem);
        drop_spare_instances(problem, placement);
        parts = independent_parts(problem);
    }
    std::erase_if(parts, [&](const auto& part) { return !any_stopped(part); });

    bool improved = false;
    const std::int64_t shares = std::clamp<std::int64_t>(std::ssize(parts), 1, 100);
    for (const std::vector<int>& part : parts) {
        const std::vector<int> before = placement.nodes(), lost = losses(problem, placement, part);
        // A short exact search settles most small parts; the rest need the local search first.
        bool proven = run_most(problem, placement, part, proof_budget / shares / 50);
        if (!proven) {
            repair(problem, placement, part, repair_budget / shares);
            proven = !any_stopped(part) || run_most(problem, placement, part, proof_budget / shares);
        }
        result.proven &= proven;
        if (losses(problem, placement, part) < lost) {
            disturb_least(problem, placement, part, polish_budget / shares);
            improved = true;
        } else {
            placement.load(before);
        }
    }
    result.stranded_by_roles =
        std::ranges::any_of(exposed, [&](int instance) { return placement.node_of(instance) == none; });
    result.proven &= !result.stranded_by_roles;
    if (improved || result.mends_constraint) result.assignment = revised(problem, first, placement);
    return result;
}

}  // namespace sharedroot::policy
