#include "policy/search/search.h"

namespace sharedroot::policy {
namespace {

/// Each costs a whole search, so large clusters try fewer.
constexpr std::size_t most_tries = 8, most_instances_in_all = 4000;

/// Whether what follows the promoted role may move it. A role that others avoid, or that follows anything
/// itself, is left where the descent put it: the search could not tell if the new choice keeps those
/// colocations.
bool may_change_hands(const ClusterState& state, const Instance& clone) {
    const auto names_role = [&](int colocation) {
        return state.colocations[colocation].dependant_role != Role::any;
    };
    const auto holds_it = [&](int index) {
        const InstanceColocation& colocation = state.colocations[index];
        return colocation.primary_role != Role::any &&
               (colocation.score <= -infinity || state.promotable(colocation.dependant) ||
                (!colocation.influence && clone.promoted()));
    };
    const auto free_to_move = [&](int member) {
        const Instance& instance = state.instances[member];
        return instance.managed && !(instance.promoted() && instance.resource->stickiness.value >= infinity);
    };
    return clone.resource->promotable && !clone.with_dependants.empty() &&
           std::ranges::none_of(clone.with_primaries, names_role) &&
           std::ranges::none_of(clone.with_dependants, holds_it) &&
           std::ranges::all_of(clone.primitives, free_to_move);
}

}  // namespace

std::vector<Assignment> other_promotions(const ClusterState& state, const Assignment& first) {
    const std::vector<Instance>& instances = state.instances;
    const std::size_t tries = std::min(most_tries, most_instances_in_all / instances.size());
    std::vector<Assignment> others;
    for (const int top : state.tops) {
        const Instance& clone = instances[top];
        if (clone.primitives.empty() || !may_change_hands(state, clone)) continue;
        const auto choice_of = [&](int replica) -> const Choice& {
            return first[instances[replica].primitives.back()];
        };
        const auto hosts_holder = [&](int node) {
            return std::ranges::any_of(clone.children, [&](int replica) {
                return choice_of(replica).promoted && choice_of(replica).node == node;
            });
        };
        // The best candidates come first, so that they win among those that run as much.
        std::multimap<Score, int, std::greater<>> heirs;
        for (const int replica : clone.children)
            if (const int node = choice_of(replica).node; node != none && !hosts_holder(node) &&
                                                          first[replica].promotion.size() > 0 &&
                                                          first[replica].promotion[node] >= 0)
                heirs.emplace(first[replica].promotion[node], replica);
        for (const auto& [score, heir] : heirs)
            for (const int holder : clone.children) {
                if (!choice_of(holder).promoted || others.size() >= tries) continue;
                Assignment& other = others.emplace_back(first);
                for (const int member : instances[holder].primitives) other[member].promoted = false;
                for (const int member : instances[heir].primitives) other[member].promoted = true;
            }
    }
    return others;
}

}  // namespace sharedroot::policy
