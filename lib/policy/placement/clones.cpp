#include <tuple>

#include "policy/placement/greedy_placer.h"

namespace sharedroot::policy {

void GreedyPlacer::assign_clone(int clone) {
    const bool promotable = instances_[clone].resource->promotable;
    if (promotable) add_promotion_scores(clone);
    for (const int lead : states_[clone].with_primaries) assign(state_.colocations[lead].primary);
    for (const int follower : states_[clone].with_dependants)
        hear_dependant(clone, state_.colocations[follower], {.never_ban = true});
    distribute(clone);
    if (promotable) choose_roles(clone);
}

/// Healthy instances on good nodes first, so that they are the ones to survive a shortage.
std::vector<int> GreedyPlacer::instances_in_order(int clone) {
    Scores appeal = choices_[clone].scores;
    for (const int lead : states_[clone].with_primaries) {
        const InstanceColocation& colocation = state_.colocations[lead];
        merge(appeal, colocation.primary, colocation, colocation.score / double{infinity},
              {.undo_if_stranding = false});
    }
    std::vector<int> order = instances_[clone].children;
    std::ranges::stable_sort(order, {}, [&](int replica) {
        const Instance& instance = instances_[replica];
        const int home = instance.home();
        const bool allowed = home != none && choices_[replica].scores[home] >= 0;
        const bool banned = home != none && !allowed && state_.nodes[home].usable();
        return std::tuple(banned, home == none, instance.active.size(), !allowed, -states_[replica].priority,
                          allowed && instance.failed, allowed ? -appeal[home] : 0);
    });
    return order;
}

void GreedyPlacer::distribute(int clone) {
    const Resource& resource = *instances_[clone].resource;
    const std::vector<int> order = instances_in_order(clone);
    const int usable = choices_[clone].scores.allowed_count();

    // With an instance for every node, a preference among nodes can change nothing.
    const bool selective = resource.clone_max < usable;
    for (const int replica : order) {
        std::vector<int> with_primaries = states_[clone].with_primaries,
                         with_dependants = states_[clone].with_dependants;
        std::erase_if(with_primaries, [&](int colocation) {
            return !selective && state_.colocations[colocation].score > 0 &&
                   state_.colocations[colocation].score < infinity;
        });
        std::erase_if(with_dependants,
                      [&](int colocation) { return !selective && state_.colocations[colocation].score > 0; });
        hand_down(replica, with_primaries, with_dependants);
    }

    std::vector<int> counts(state_.nodes.size());
    int placed = 0;
    const int fair_share = std::max(1, resource.clone_max / std::max(1, usable));
    for (const int replica : order) {
        const int home = instances_[replica].home();
        if (dialect_.instances_keep_nodes_first && placed < resource.clone_max && home != none &&
            !instances_[replica].failed && counts[home] < fair_share && choices_[replica].scores[home] >= 0)
            placed += assign_instance(replica, home, counts);
    }
    for (const int replica : order) {
        if (decided(replica)) continue;
        for (int node = 0; placed >= resource.clone_max && node < state_.node_count(); ++node)
            ban_below(replica, node, {Reason::clone_limit, resource.line});
        placed += assign_instance(replica, none, counts);
    }
    if (!resource.unique && !state_.mode.native) keep_instances_in_place(clone);
}

/// With `preferred`, the instance stays open unless that is the node that it would choose.
bool GreedyPlacer::assign_instance(int replica, int preferred, std::vector<int>& counts) {
    const int clone = instances_[replica].parent;
    const Resource& resource = *instances_[clone].resource;
    std::vector<Scores::Mark> before;
    for (int node = 0; node < state_.node_count(); ++node) {
        if (counts[node] >= resource.clone_node_max)
            ban_below(replica, node, {Reason::clone_limit, resource.line});
        else if (choices_[clone].scores[node] < 0)
            ban_below(replica, node, {Reason::clone_banned, resource.line});
    }
    const auto& members = instances_[replica].primitives;
    before.reserve(members.size());
    for (const int member : members) before.push_back(choices_[member].scores.mark());

    assign(replica, preferred);
    const int node = node_of(replica);
    if (node == none) return false;
    if (preferred != none && node != preferred) {
        reopen(replica);
        for (std::size_t i = 0; i < members.size(); ++i)
            choices_[members[i]].scores.roll_back(std::move(before[i]));
        return false;
    }
    ++counts[node];
    return true;
}

/// Anonymous instances are interchangeable, so a chosen node goes to the instance that is already on it,
/// and a spare one starts on a new node without waiting for another to stop on a node that is going.
void GreedyPlacer::keep_instances_in_place(int clone) {
    const auto& replicas = instances_[clone].children;
    const auto movable = [&](int replica) {
        return std::ranges::all_of(instances_[replica].primitives,
                                   [&](int member) { return instances_[member].managed; });
    };
    for (const int resident : replicas) {
        const int home = instances_[resident].home();
        if (home == none || node_of(resident) == home || instances_[resident].surplus || !movable(resident))
            continue;
        for (const int newcomer : replicas) {
            const bool takes_over = !state_.nodes[home].usable() && node_of(resident) != none &&
                                    node_of(newcomer) == none && instances_[newcomer].active.empty();
            const bool displaces = node_of(newcomer) == home && !instances_[newcomer].active_on(home);
            if ((!takes_over && !displaces) || !movable(newcomer)) continue;
            for (std::size_t i = 0; i < instances_[resident].primitives.size(); ++i)
                std::swap(choices_[instances_[resident].primitives[i]],
                          choices_[instances_[newcomer].primitives[i]]);
            break;
        }
    }
}

void GreedyPlacer::ban_below(int instance, int node, const Cause& cause) {
    if (choices_[instance].scores[node] > -infinity) choices_[instance].scores.ban(node, cause);
    for (const int child : instances_[instance].children) ban_below(child, node, cause);
}

}  // namespace sharedroot::policy
