#include <tuple>

#include "policy/placement/descent.h"

namespace sharedroot::policy {

void Descent::assign_clone(int clone) {
    const bool promotable = items_[clone].resource->promotable;
    if (promotable) add_promotion_scores(clone);
    for (const int lead : states_[clone].leads) assign(situation_.ties[lead].primary);
    for (const int follower : states_[clone].followers)
        hear_dependant(clone, situation_.ties[follower], {.never_ban = true});
    distribute(clone);
    if (promotable) choose_roles(clone);
}

/// Healthy instances on good nodes first, so that they are the ones to survive a shortage.
std::vector<int> Descent::instances_in_order(int clone) {
    Scores appeal = choices_[clone].scores;
    for (const int lead : states_[clone].leads) {
        const Tie& tie = situation_.ties[lead];
        merge(appeal, tie.primary, tie, tie.score / double{infinity}, {.undo_if_stranding = false});
    }
    std::vector<int> order = items_[clone].children;
    std::ranges::stable_sort(order, {}, [&](int instance) {
        const Item& item = items_[instance];
        const int home = item.home();
        const bool allowed = home != none && choices_[instance].scores[home] >= 0;
        const bool banned = home != none && !allowed && situation_.nodes[home].usable();
        return std::tuple(banned, home == none, item.active.size(), !allowed, -states_[instance].priority,
                          allowed && item.failed, allowed ? -appeal[home] : 0);
    });
    return order;
}

void Descent::distribute(int clone) {
    const Resource& resource = *items_[clone].resource;
    const std::vector<int> order = instances_in_order(clone);
    const int usable = choices_[clone].scores.allowed_count();

    // With an instance for every node, a preference among nodes can change nothing.
    const bool selective = resource.clone_max < usable;
    for (const int instance : order) {
        std::vector<int> leads = states_[clone].leads, followers = states_[clone].followers;
        std::erase_if(leads, [&](int tie) {
            return !selective && situation_.ties[tie].score > 0 && situation_.ties[tie].score < infinity;
        });
        std::erase_if(followers, [&](int tie) { return !selective && situation_.ties[tie].score > 0; });
        hand_down(instance, leads, followers);
    }

    std::vector<int> counts(situation_.nodes.size());
    int placed = 0;
    const int fair_share = std::max(1, resource.clone_max / std::max(1, usable));
    for (const int instance : order) {
        const int home = items_[instance].home();
        if (dialect_.instances_keep_nodes_first && placed < resource.clone_max && home != none &&
            !items_[instance].failed && counts[home] < fair_share && choices_[instance].scores[home] >= 0)
            placed += assign_instance(instance, home, counts);
    }
    for (const int instance : order) {
        if (decided(instance)) continue;
        for (int node = 0; placed >= resource.clone_max && node < situation_.node_count(); ++node)
            ban_below(instance, node, {Reason::clone_limit, resource.line});
        placed += assign_instance(instance, none, counts);
    }
    if (!resource.unique && !situation_.mode.native) keep_instances_in_place(clone);
}

/// With `preferred`, the instance stays open unless that is the node that it would choose.
bool Descent::assign_instance(int instance, int preferred, std::vector<int>& counts) {
    const int clone = items_[instance].parent;
    const Resource& resource = *items_[clone].resource;
    std::vector<Scores::Mark> before;
    for (int node = 0; node < situation_.node_count(); ++node) {
        if (counts[node] >= resource.clone_node_max)
            ban_below(instance, node, {Reason::clone_limit, resource.line});
        else if (choices_[clone].scores[node] < 0)
            ban_below(instance, node, {Reason::clone_banned, resource.line});
    }
    const auto& members = items_[instance].primitives;
    before.reserve(members.size());
    for (const int member : members) before.push_back(choices_[member].scores.mark());

    assign(instance, preferred);
    const int node = node_of(instance);
    if (node == none) return false;
    if (preferred != none && node != preferred) {
        reopen(instance);
        for (std::size_t i = 0; i < members.size(); ++i)
            choices_[members[i]].scores.roll_back(std::move(before[i]));
        return false;
    }
    ++counts[node];
    return true;
}

/// Anonymous instances are interchangeable, so a chosen node goes to the instance that is already on it,
/// and a spare one starts on a new node without waiting for another to stop on a node that is going.
void Descent::keep_instances_in_place(int clone) {
    const auto& instances = items_[clone].children;
    const auto movable = [&](int instance) {
        return std::ranges::all_of(items_[instance].primitives,
                                   [&](int member) { return items_[member].managed; });
    };
    for (const int resident : instances) {
        const int home = items_[resident].home();
        if (home == none || node_of(resident) == home || items_[resident].surplus || !movable(resident))
            continue;
        for (const int newcomer : instances) {
            const bool takes_over = !situation_.nodes[home].usable() && node_of(resident) != none &&
                                    node_of(newcomer) == none && items_[newcomer].active.empty();
            const bool displaces = node_of(newcomer) == home && !items_[newcomer].active_on(home);
            if ((!takes_over && !displaces) || !movable(newcomer)) continue;
            for (std::size_t i = 0; i < items_[resident].primitives.size(); ++i)
                std::swap(choices_[items_[resident].primitives[i]], choices_[items_[newcomer].primitives[i]]);
            break;
        }
    }
}

void Descent::ban_below(int item, int node, const Cause& cause) {
    if (choices_[item].scores[node] > -infinity) choices_[item].scores.ban(node, cause);
    for (const int child : items_[item].children) ban_below(child, node, cause);
}

}  // namespace sharedroot::policy
