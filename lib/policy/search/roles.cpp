#include "policy/search/search.h"

namespace sharedroot::policy {
namespace {

/// Each costs a whole search, so large clusters try fewer.
constexpr std::size_t most_tries = 8, most_items_in_all = 4000;

/// Whether what follows the promoted role may move it. A role that others avoid, or that follows anything
/// itself, is left where the descent put it: the search could not tell if the new choice keeps those ties.
bool may_change_hands(const Situation& situation, const Item& clone) {
    const auto names_role = [&](int tie) { return situation.ties[tie].dependant_role != Role::any; };
    const auto holds_it = [&](int index) {
        const Tie& tie = situation.ties[index];
        return tie.primary_role != Role::any &&
               (tie.score <= -infinity || situation.promotable(tie.dependant) ||
                (!tie.influence && clone.promoted()));
    };
    const auto free_to_move = [&](int member) {
        const Item& item = situation.items[member];
        return item.managed && !(item.promoted() && item.resource->stickiness.value >= infinity);
    };
    return clone.resource->promotable && !clone.followers.empty() &&
           std::ranges::none_of(clone.leads, names_role) && std::ranges::none_of(clone.followers, holds_it) &&
           std::ranges::all_of(clone.primitives, free_to_move);
}

}  // namespace

std::vector<Assignment> other_promotions(const Situation& situation, const Assignment& first) {
    const std::vector<Item>& items = situation.items;
    const std::size_t tries = std::min(most_tries, most_items_in_all / items.size());
    std::vector<Assignment> others;
    for (const int top : situation.tops) {
        const Item& clone = items[top];
        if (clone.primitives.empty() || !may_change_hands(situation, clone)) continue;
        const auto choice_of = [&](int instance) -> const Choice& {
            return first[items[instance].primitives.back()];
        };
        const auto hosts_holder = [&](int node) {
            return std::ranges::any_of(clone.children, [&](int instance) {
                return choice_of(instance).promoted && choice_of(instance).node == node;
            });
        };
        // The best candidates come first, so that they win among those that run as much.
        std::multimap<Score, int, std::greater<>> heirs;
        for (const int instance : clone.children)
            if (const int node = choice_of(instance).node; node != none && !hosts_holder(node) &&
                                                           first[instance].promotion.size() > 0 &&
                                                           first[instance].promotion[node] >= 0)
                heirs.emplace(first[instance].promotion[node], instance);
        for (const auto& [score, heir] : heirs)
            for (const int holder : clone.children) {
                if (!choice_of(holder).promoted || others.size() >= tries) continue;
                Assignment& other = others.emplace_back(first);
                for (const int member : items[holder].primitives) other[member].promoted = false;
                for (const int member : items[heir].primitives) other[member].promoted = true;
            }
    }
    return others;
}

}  // namespace sharedroot::policy
