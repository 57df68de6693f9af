#include "policy/plan.h"

#include "policy/search/search.h"

namespace sharedroot::policy {
namespace {

/// Running instances by priority, highest first, so that `<` means "runs less".
std::map<Score, int, std::greater<>> census(const Situation& situation, const Transition& transition) {
    std::map<Score, int, std::greater<>> running;
    for (int item = 0; item < std::ssize(situation.items); ++item)
        running[priority_of(situation, item)] += !transition.placement[item].empty();
    return running;
}

/// The first descent's answer stands unless backtracking runs strictly more.
void backtrack(Plan& plan) {
    SearchResult found = search(plan.situation, plan.assignment);
    plan.proven_best = found.proven;
    if (!found.assignment) return;
    Transition transition = build_transition(plan.situation, *found.assignment);
    if (!found.mends_constraint &&
        census(plan.situation, transition) <= census(plan.situation, plan.transition)) {
        plan.proven_best = false;
        return;
    }
    plan.assignment = std::move(*found.assignment);
    plan.transition = std::move(transition);
}

}  // namespace

Plan make_plan(const Cluster& cluster, Mode mode) {
    Plan plan{unpack(cluster, mode)};
    const Colours colours = colour(plan.situation);
    plan.assignment = descend(plan.situation, colours);
    plan.transition = build_transition(plan.situation, plan.assignment);
    if (!mode.native) backtrack(plan);
    return plan;
}

std::vector<std::string> Plan::warnings() const {
    std::vector<std::string> all = situation.configuration.warnings;
    all.insert(all.end(), situation.warnings.begin(), situation.warnings.end());
    all.insert(all.end(), transition.warnings.begin(), transition.warnings.end());
    return all;
}

}  // namespace sharedroot::policy
