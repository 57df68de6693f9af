// How the replicas of a clone or a bundle are spread over the nodes.

#include <tuple>

#include "policy/placement/greedy_placer.h"

namespace sharedroot::policy {

void GreedyPlacer::assign_clone(int clone) {
    const bool promotable = instances_[clone].resource->promotable;
    if (promotable) add_promotion_scores(clone);
    for (const int index : placings_[clone].with_primaries) assign(state_.colocations[index].primary);
    for (const int index : placings_[clone].with_dependants)
        hear_dependant(clone, state_.colocations[index], true);
    distribute(clone);
    if (promotable) choose_roles(clone);
}

/// Only the containers have a choice. The other parts follow, each once the one before it has a node.
void GreedyPlacer::assign_bundle(int bundle) {
    distribute(bundle);
    const Bundle& parts = *state_.bundle_of(bundle);
    for (const Bundle::Replica& replica : parts.replicas) {
        if (replica.address != none) assign(state_.sole(replica.address));
        if (replica.connection == none) continue;
        const int container = state_.sole(replica.container), connection = state_.sole(replica.connection);
        // A container on a remote node is reached by way of that node's own connection.
        if (const int host = node_of(container);
            host != none && state_.cluster.nodes[host].connection != none) {
            const InstanceColocation together{connection, state_.sole(state_.cluster.nodes[host].connection)};
            follow_primitive(connection, together.primary, together);
        }

        assign(connection);
        assign(state_.role_holder(container));
    }
    if (parts.clone != none) assign(state_.sole(parts.clone));
}

/// What the colocations of a clone or bundle alone say of each node.
Scores GreedyPlacer::appeal_of_nodes(int holder) {
    Scores appeal(nodes_.size(), none);
    if (instances_[holder].active.size() < 2) return appeal;
    for (const int index : placings_[holder].with_primaries)
        merge(appeal, state_.colocations[index].primary, state_.colocations[index],
              {.target = holder, .undo_if_stranding = false});
    for (const int index : placings_[holder].with_dependants)
        if (has_influence(state_.colocations[index], holder))
            merge(appeal, state_.colocations[index].dependant, state_.colocations[index],
                  {.target = holder, .never_ban = true});
    return appeal;
}

/// Healthy replicas on good nodes first, so that they are the ones to survive a shortage.
std::vector<int> GreedyPlacer::replicas_in_order(int holder) {
    const Scores appeal = appeal_of_nodes(holder);
    std::vector<int> order = instances_[holder].children, crowding(nodes_.size());
    // Where replicas do not claim their nodes first, those with fewer neighbours choose first.
    for (const int replica : order)
        if (const int home = instances_[replica].home(); home != none && !dialect_.instances_keep_nodes_first)
            ++crowding[home];
    std::ranges::stable_sort(order, {}, [&](int replica) {
        const Instance& instance = instances_[replica];
        const int home = instance.home();
        const bool banned = home != none && instance.scores[home] < 0, stays = home != none && !banned;
        const bool sound = stays && nodes_[home].usable();
        return std::tuple(instance.surplus, instance.active.size() > 1, banned, -placings_[replica].priority,
                          !stays, !sound, stays ? crowding[home] : 0, stays && instance.failed,
                          sound ? -appeal[home] : 0);
    });
    return order;
}

void GreedyPlacer::inherit_colocations(int replica, int usable) {
    const int holder = instances_[replica].parent;
    std::vector<int> with_primaries = placings_[holder].with_primaries,
                     with_dependants = placings_[holder].with_dependants;

    // With a replica for every node, a preference among nodes can change nothing.
    if (!dialect_.instances_inherit_all && instances_[holder].resource->clone_max >= usable) {
        const auto score = [&](int index) { return state_.colocations[index].score; };
        std::erase_if(with_primaries, [&](int index) { return score(index) > 0 && score(index) < infinity; });
        std::erase_if(with_dependants, [&](int index) { return score(index) > 0; });
    }
    hand_down(replica, with_primaries, with_dependants);
}

void GreedyPlacer::distribute(int holder) {
    const Resource& resource = *instances_[holder].resource;
    std::vector<int> order = placings_[holder].replicas = replicas_in_order(holder);
    std::erase_if(order, [&](int replica) { return decided(replica); });

    int usable = 0, placed = 0;
    for (int node = 0; node < state_.node_count(); ++node) usable += allows(choices_[holder].scores, node);
    for (const int replica : order) inherit_colocations(replica, usable);
    const int fair_share = std::max(1, resource.clone_max / std::max(1, usable));
    std::vector<int> counts(nodes_.size());
    for (const int replica : order) {
        const int home = instances_[replica].home();
        if (!dialect_.instances_keep_nodes_first || placed >= resource.clone_max || home == none ||
            instances_[replica].failed || counts[home] >= fair_share ||
            !allows(choices_[replica].scores, home))
            continue;
        if (keep_at_home(replica, counts, resource.clone_max - placed))
            ++counts[home], ++placed;
        else if (!dialect_.instances_inherit_all && !corrections_.replicas_stay)
            inherit_colocations(replica, usable);  // Older managers count them again on each attempt.
    }
    for (const int replica : order) {
        if (decided(replica)) continue;
        for (int node = 0; placed >= resource.clone_max && node < state_.node_count(); ++node)
            ban_below(replica, node, {Reason::clone_limit, resource.line});
        if (const int node = assign_replica(replica, none, counts); node != none) ++counts[node], ++placed;
    }
    if (corrections_.replicas_stay) keep_replicas_in_place(state_, choices_, holder);
}

int GreedyPlacer::assign_replica(int replica, int preferred, const std::vector<int>& counts) {
    const int holder = instances_[replica].parent;
    const Resource& resource = *instances_[holder].resource;
    for (int node = 0; node < state_.node_count(); ++node) {
        if (counts[node] >= resource.clone_node_max)
            ban_below(replica, node, {Reason::clone_limit, resource.line});
        else if (choices_[holder].scores[node] < 0)
            ban_below(replica, node, {Reason::clone_banned, resource.line});
    }
    assign(replica, preferred);
    return node_of(replica);
}

/// Assigns a replica to its present node if it would choose that one, and otherwise leaves it open. Newer
/// managers set each better node aside for a later replica, for as long as `places_left` allows.
bool GreedyPlacer::keep_at_home(int replica, std::vector<int> counts, int places_left) {
    const int home = instances_[replica].home();
    std::vector<int> parts = instances_[replica].primitives;
    if (!instances_[replica].children.empty()) parts.push_back(replica);
    for (; places_left > 0; --places_left) {
        std::vector<Scores::Mark> before;
        before.reserve(parts.size());
        for (const int part : parts) before.push_back(choices_[part].scores.mark());
        const int node = assign_replica(replica, home, counts);
        if (node == home) return true;
        // Whatever node it has found is final, and uncounted, unless the manager knows how to take that back.
        const bool is_group = parts.size() > 1 && !corrections_.replicas_stay;
        if (dialect_.instances_leave_room ? node == none && is_group : node == none || is_group) return false;
        reopen(replica);
        for (std::size_t i = 0; i < parts.size(); ++i)
            choices_[parts[i]].scores.roll_back(std::move(before[i]));
        if (node == none || !dialect_.instances_leave_room) return false;
        ++counts[node];
    }
    return false;
}

void GreedyPlacer::ban_below(int instance, int node, const Cause& cause) {
    if (choices_[instance].scores[node] > -infinity) choices_[instance].scores.ban(node, cause);
    for (const int child : instances_[instance].children) ban_below(child, node, cause);
}

void keep_replicas_in_place(const ClusterState& state, Assignment& assignment, int clone) {
    const std::vector<Instance>& instances = state.instances;
    const Resource& resource = *instances[clone].resource;
    if (resource.kind != Resource::Kind::clone || resource.bundle != none || resource.unique) return;
    const auto node_of = [&](int replica) { return assigned_node(state, assignment, replica); };
    const auto movable = [&](int replica) {
        return !instances[replica].surplus &&
               std::ranges::all_of(instances[replica].primitives, [&](int member) {
                   return instances[member].managed && !assignment[member].promoted;
               });
    };
    for (const int resident : instances[clone].children) {
        const int home = instances[resident].home();
        if (home == none || node_of(resident) == home || !movable(resident)) continue;
        for (const int newcomer : instances[clone].children) {
            const bool takes_over = !state.nodes[home].usable() && node_of(resident) != none &&
                                    node_of(newcomer) == none && instances[newcomer].active.empty();
            const bool displaces = node_of(newcomer) == home && !instances[newcomer].active_on(home);
            if ((!takes_over && !displaces) || !movable(newcomer)) continue;
            for (std::size_t i = 0; i < instances[resident].primitives.size(); ++i)
                std::swap(assignment[instances[resident].primitives[i]],
                          assignment[instances[newcomer].primitives[i]]);
            break;
        }
    }
}

}  // namespace sharedroot::policy
