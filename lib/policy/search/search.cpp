#include "policy/search/search.h"

#include "policy/placement/components.h"
#include "policy/search/problem.h"

namespace sharedroot::policy {
namespace {

// In units of Board::work, each a few nanoseconds, shared among the parts of a cluster.
constexpr std::int64_t repair_budget = 4'000'000, proof_budget = 2'000'000, polish_budget = 1'000'000;

/// Stops what the first descent placed but could not run. Returns whether a colocation was the cause:
/// one in a cycle is applied before its primary has a node.
bool drop_unrunnable(const Problem& problem, Board& board) {
    const std::vector<Item>& items = problem.situation.items;
    bool broke_colocation = false;
    for (bool cascading = false, changed = true; changed; cascading = true) {
        const Board before = board;
        changed = false;
        for (const Need& need : problem.needs) {
            const int node = before.node_of(need.unit);
            if (node == none || (cascading ? board : before).met(need, node)) continue;
            broke_colocation |= !cascading && need.cause.reason == Reason::primary &&
                                !problem.situation.promotable(need.unit);
            board.put(need.unit, none);
            changed = true;
        }
    }
    for (int unit = 0; unit < std::ssize(problem.units); ++unit) {
        const int node = board.node_of(unit);
        if (node == none || problem.units[unit].pinned || problem.situation.promotable(unit)) continue;
        // What already runs beside an unmanaged rival is not the descent's doing.
        const int rival = board.obstacle(unit, node);
        if (rival == none || (!items[rival].managed && items[unit].active_on(node))) continue;
        board.put(unit, none);
        drop_unrunnable(problem, board);
        broke_colocation = true;
    }
    return broke_colocation;
}

/// Removes the nodes on which a unit could not run even with the cluster to itself.
void prune(Problem& problem) {
    const Board empty(problem);
    std::vector<Unit>& units = problem.units;
    for (int unit = 0; unit < std::ssize(units); ++unit)
        if (!units[unit].pinned)
            std::erase_if(units[unit].nodes,
                          [&](int node) { return !fits(empty.size_of(unit), empty.room(node)); });
    for (bool changed = true; changed;) {
        changed = false;
        for (const Need& need : problem.needs) {
            std::vector<bool> served(problem.situation.nodes.size());
            int runnable = 0;
            for (const int option : need.options) {
                runnable += !units[option].nodes.empty();
                if (need.sites)
                    for (const int node : units[option].nodes) served[(*need.sites)[node]] = true;
            }
            changed |= 0 < std::erase_if(units[need.unit].nodes, [&](int node) {
                           return node != need.waived_on &&
                                  (runnable < need.least || (need.sites && !served[(*need.sites)[node]]));
                       });
        }
    }
}

/// A clone that already fills every node that it may use has no place for its stopped instances.
void drop_spare_instances(Problem& problem, const Board& board) {
    const Situation& situation = problem.situation;
    for (const auto& twins : situation.items_of) {
        if (twins.empty() || situation.clone_of(twins.front()) == none) continue;
        std::vector<bool> usable(situation.nodes.size());
        std::int64_t running = 0;
        for (const int twin : twins) {
            running += board.node_of(twin) != none;
            for (const int node : problem.units[twin].nodes) usable[node] = true;
        }
        if (running < std::ranges::count(usable, true) *
                          situation.items[situation.clone_of(twins.front())].resource->clone_node_max)
            continue;
        for (const int twin : twins)
            if (board.node_of(twin) == none) problem.units[twin].nodes.clear();
    }
}

/// Sets of units that cannot affect one another.
std::vector<std::vector<int>> independent_parts(const Problem& problem) {
    const Situation& situation = problem.situation;
    Components components(problem.units.size());
    int bulky = none;
    for (int unit = 0; unit < std::ssize(problem.units); ++unit) {
        const Item& item = situation.items[unit];
        components.join(unit, situation.items_of[item.resource_index].front());
        for (const Affinity& rival : problem.units[unit].rivals) components.join(unit, rival.other);
        if (item.resource->utilization.empty()) continue;
        if (bulky != none) components.join(unit, bulky);
        bulky = unit;
    }
    for (const Need& need : problem.needs)
        for (const int option : need.options) components.join(need.unit, option);
    return components.list([&](int unit) { return !problem.units[unit].nodes.empty(); });
}

/// The units that a different choice of promoted instances might run, were they stopped.
std::vector<int> at_the_mercy_of_roles(const Problem& problem, const std::vector<std::vector<int>>& parts) {
    std::vector<int> units;
    for (const std::vector<int>& part : parts)
        if (std::ranges::any_of(part, [&](int unit) { return problem.units[unit].bound_by_roles; }))
            units.insert(units.end(), part.begin(), part.end());
    return units;
}

/// Without quorum there is no search. The counts are proven if all that may run without quorum has a node.
bool proven_without_quorum(const Situation& situation, const Assignment& first) {
    for (int index = 0; index < std::ssize(first); ++index) {
        const Item& item = situation.items[index];
        const bool may_run = item.resource->needs == Requires::nothing ||
                             (situation.quorum_policy() == NoQuorum::demote && situation.promotable(index));
        if (may_run && item.is(Resource::Kind::primitive) && first[index].node == none &&
            item.scores.any_allowed())
            return false;
    }
    return situation.quorum_policy() != NoQuorum::freeze;
}

Assignment revised(const Problem& problem, Assignment assignment, const Board& board) {
    for (int unit = 0; unit < std::ssize(assignment); ++unit) {
        Choice& choice = assignment[unit];
        const int node = board.node_of(unit);
        if (node == choice.node) continue;
        choice = {node, choice.promoted && node != none, Decider::search,
                  problem.situation.items[unit].scores};
        for (const int need : problem.units[unit].needs)
            for (int other = 0; node == none && other < choice.scores.size(); ++other)
                if (!board.met(problem.needs[need], other))
                    choice.scores.ban(other, problem.needs[need].cause);
    }
    return assignment;
}

}  // namespace

SearchResult search(const Situation& situation, const Assignment& first) {
    if (situation.quorum_policy() != NoQuorum::ignore)
        return {.proven = proven_without_quorum(situation, first)};
    Problem problem = pose_problem(situation, first);
    Board board(problem);
    for (int unit = 0; unit < std::ssize(first); ++unit) board.put(unit, first[unit].node);
    SearchResult result{.mends_constraint = drop_unrunnable(problem, board)};

    const auto is_stopped = [&](int unit) {
        return board.node_of(unit) == none && !problem.units[unit].nodes.empty();
    };
    const auto any_stopped = [&](const std::vector<int>& units) {
        return std::ranges::any_of(units, is_stopped);
    };
    drop_spare_instances(problem, board);
    auto parts = independent_parts(problem);
    const std::vector<int> exposed = at_the_mercy_of_roles(problem, parts);
    result.proven = true;
    if (std::ranges::any_of(parts, any_stopped)) {
        prune(problem);
        drop_spare_instances(problem, board);
        parts = independent_parts(problem);
    }
    std::erase_if(parts, [&](const auto& part) { return !any_stopped(part); });

    bool improved = false;
    const std::int64_t shares = std::clamp<std::int64_t>(std::ssize(parts), 1, 100);
    for (const std::vector<int>& part : parts) {
        const std::vector<int> before = board.nodes(), lost = losses(problem, board, part);
        // A short exact search settles most small parts; the rest need the local search first.
        bool proven = run_most(problem, board, part, proof_budget / shares / 50);
        if (!proven) {
            repair(problem, board, part, repair_budget / shares);
            proven = !any_stopped(part) || run_most(problem, board, part, proof_budget / shares);
        }
        result.proven &= proven;
        if (losses(problem, board, part) < lost) {
            disturb_least(problem, board, part, polish_budget / shares);
            improved = true;
        } else {
            board.load(before);
        }
    }
    result.stranded_by_roles =
        std::ranges::any_of(exposed, [&](int unit) { return board.node_of(unit) == none; });
    result.proven &= !result.stranded_by_roles;
    if (improved || result.mends_constraint) result.assignment = revised(problem, first, board);
    return result;
}

}  // namespace sharedroot::policy
