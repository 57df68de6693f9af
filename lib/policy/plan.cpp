#include "policy/plan.h"

#include <set>
#include <tuple>

#include "policy/search/search.h"
#include "support/format.h"

namespace sharedroot::policy {
namespace {

/// Running instances by priority, highest first, so that `<` means "runs less".
std::map<Score, int, std::greater<>> running_by_priority(const ClusterState& state,
                                                         const Transition& transition) {
    std::map<Score, int, std::greater<>> running;
    for (int instance = 0; instance < std::ssize(state.instances); ++instance)
        running[priority_of(state, instance)] += !transition.placement[instance].empty();
    return running;
}

enum class Adopt { if_it_runs_more, regardless };

bool adopt(Plan& plan, Assignment assignment, Adopt when) {
    Transition transition = build_transition(plan.state, assignment);
    if (when == Adopt::if_it_runs_more &&
        running_by_priority(plan.state, transition) <= running_by_priority(plan.state, plan.transition))
        return false;
    plan.assignment = std::move(assignment);
    plan.transition = std::move(transition);
    return true;
}

/// The first descent's answer stands unless backtracking runs strictly more.
void backtrack(Plan& plan) {
    // A promotion that cannot happen must not keep its instance from running, nor serve a dependant.
    Assignment first = plan.assignment;
    for (std::size_t instance = 0; instance < first.size(); ++instance)
        first[instance].promoted &=
            std::ranges::any_of(plan.transition.placement[instance], &Presence::promoted);
    SearchResult found = search(plan.state, first);
    plan.proven_best = found.proven;
    if (found.assignment)
        plan.proven_best &= adopt(plan, std::move(*found.assignment),
                                  found.mends_constraint ? Adopt::regardless : Adopt::if_it_runs_more);
    if (!found.stranded_by_roles) return;
    for (const Assignment& other : other_promotions(plan.state, first)) {
        SearchResult again = search(plan.state, other);
        if (again.assignment && adopt(plan, std::move(*again.assignment), Adopt::if_it_runs_more))
            plan.proven_best = again.proven;
    }
}

Plan run_phases(const Cluster& cluster, Mode mode) {
    Plan plan{unpack(cluster, mode)};
    colour(plan.state);
    plan.assignment = place_greedily(plan.state);
    plan.transition = build_transition(plan.state, plan.assignment);
    if (plan.state.corrections.backtrack) backtrack(plan);
    return plan;
}

/// Resource, node and role of everything that is active.
std::multiset<std::tuple<int, int, bool>> layout(const ClusterState& state) {
    std::multiset<std::tuple<int, int, bool>> active;
    for (const Instance& instance : state.instances)
        if (instance.is(Resource::Kind::primitive))
            for (const Presence& site : instance.active)
                active.emplace(instance.resource_index, site.node, site.promoted);
    return active;
}

/// Stickiness can feed back through colocations, so that each placement scores better than the last, for
/// ever. This tells whether the plan disturbs a healthy cluster only for later plans to undo it.
bool leads_back_here(const Plan& plan) {
    const auto takes = [&](Step::Action action) {
        return std::ranges::count(plan.transition.steps, action, &Step::action) > 0;
    };
    if (takes(Step::Action::fence) || std::ranges::any_of(plan.state.instances, &Instance::failed))
        return false;
    if (!takes(Step::Action::stop) && !takes(Step::Action::migrate) && !takes(Step::Action::demote))
        return false;
    constexpr int longest_loop = 8;
    const auto present = layout(plan.state);
    Cluster later = apply_plan(plan);
    for (int round = 0; round < longest_loop; ++round) {
        const Plan next = run_phases(later, {});
        if (next.transition.steps.empty()) return false;
        if (layout(next.state) == present) return round > 0;
        later = apply_plan(next);
    }
    return false;
}

/// Leaves everything where it is, unless that would run less than the plan does.
void stay_put(Plan& plan) {
    Assignment present = plan.assignment;
    for (int index = 0; index < std::ssize(present); ++index) {
        const Instance& instance = plan.state.instances[index];
        Choice& choice = present[index];
        if (instance.is(Resource::Kind::primitive) &&
            (choice.node != instance.home() || choice.promoted != instance.promoted()))
            choice = {instance.home(), instance.promoted(), TieBreak::stability, instance.scores};
    }
    Transition transition = build_transition(plan.state, present);
    if (running_by_priority(plan.state, transition) < running_by_priority(plan.state, plan.transition))
        return;
    plan.assignment = std::move(present);
    plan.transition = std::move(transition);
    plan.transition.warnings.push_back(plan.state.configuration.at(
        0, "the scores would move resources back and forth for ever, so they stay where they are"));
}

}  // namespace

Plan make_plan(const Cluster& cluster, Mode mode) {
    Plan plan = run_phases(cluster, mode);
    if (plan.state.corrections.stickiness_holds && leads_back_here(plan)) stay_put(plan);
    return plan;
}

std::vector<std::string> Plan::warnings() const {
    std::vector<std::string> all = state.configuration.warnings;
    all.insert(all.end(), state.warnings.begin(), state.warnings.end());
    all.insert(all.end(), transition.warnings.begin(), transition.warnings.end());
    for (const Step& step : transition.steps) {
        if (step.action != Step::Action::fence || !state.options.fencing) continue;
        const Node& node = state.cluster.nodes[step.node];
        if (const std::string why = why_unfenceable(state, step.node, {}); !why.empty())
            all.push_back(state.configuration.at(
                node.line,
                formatted("fencing {} will fail, and hold up all that waits for it: {}", node.name, why)));
    }
    return all;
}

}  // namespace sharedroot::policy
