#include <tuple>

#include "policy/placement/greedy_placer.h"

namespace sharedroot::policy {

namespace {

/// Older agents name the score after the number under which the node's history has the replica.
std::string name_under_old_number(const Node& host, const std::vector<Operation>& history, int resource,
                                  const std::string& plain) {
    const std::string prefix = plain + ":";
    const auto numbered = host.attributes.lower_bound(prefix);
    if (numbered == host.attributes.end() || !numbered->first.starts_with(prefix)) return plain;
    std::string name = plain;
    for (const Operation& entry : history)
        if (entry.subject.resource == resource && entry.subject.number != none &&
            host.attributes.contains(prefix + std::to_string(entry.subject.number)))
            name = prefix + std::to_string(entry.subject.number);
    return name;
}

}  // namespace

/// What the agents of an instance's members have said about promoting it on a node.
std::optional<Term> GreedyPlacer::promotion_attribute(int replica, int node) const {
    const Node& seen_from = state_.cluster.nodes[node];
    const int container = state_.container_of(node);
    const bool from_host =
        container != none && instances_[replica].resource->scores_from_host && node_of(container) != none;
    const Node& host = from_host ? state_.cluster.nodes[node_of(container)] : seen_from;
    // With fencing off, nothing is read of a remote node's status until its connection runs.
    if (host.is_remote() && !state_.options.fencing &&
        !state_.nodes[from_host ? node_of(container) : node].online && !state_.cluster.status_assumed &&
        !corrections_.every_step_safe)
        return {};
    std::optional<Term> total;
    for (const int index : instances_[replica].primitives) {
        const Instance& member = instances_[index];
        // A score left over from a node that has not been probed is believed only when the cluster starts.
        const bool unheard_of =
            dialect_.trusts_old_promotion_scores && member.active.empty() && !member.seen_stopped;
        if (!member.known[node] && !member.active_on(node) && !unheard_of) continue;
        // Where an anonymous instance runs, the score is that instance's own.
        if (state_.anonymous(index) && !unheard_of && !instances_[replica].active_on(node) &&
            instances_[instances_[replica].parent].active_on(node))
            continue;

        const std::string plain = "master-" + member.resource->id;
        std::string name = plain + ":" + std::to_string(member.number);
        if (state_.anonymous(index) && !unheard_of)
            name = name_under_old_number(host, seen_from.history, member.resource_index, plain);
        if (!host.attributes.contains(name)) name = plain;
        if (!host.attributes.contains(name)) continue;
        const Score points = add_scores(total ? total->points : 0, dialect_.score_in(host.attribute(name)));
        total = Term{node, points, {Reason::promotion_score, host.line_of(name), member.resource_index}};
    }
    return total;
}

void GreedyPlacer::add_promotion_scores(int clone) {
    for (const int replica : instances_[clone].children)
        for (int node = 0; node < state_.node_count(); ++node) {
            if (!allows(choices_[replica].scores, node)) continue;
            const auto term = promotion_attribute(replica, node);
            if (!term) continue;
            if (term->points > 0) choices_[replica].scores.add(node, term->points, term->cause);
            placings_[replica].priority = std::max(placings_[replica].priority, term->points);
        }
}

/// Applies a tie that speaks of the instance's role to its promotion score.
void GreedyPlacer::follow_for_role(int replica, const InstanceColocation& colocation) {
    if (colocation.dependant_role == Role::any || !decided(colocation.primary)) return;
    const int node = node_of(replica);
    const auto beside = [&](int primary) {
        const auto members = bound_members(state_, primary, followed_end(colocation.score));
        const int host = members.empty() ? none : choices_[members.front()].node;
        return host != none && site_of(primary, host, colocation) == site_of(replica, node, colocation) &&
               (!state_.promotable(state_.role_holder(primary)) ||
                has_role(primary, colocation.primary_role));
    };
    const Instance& primary = instances_[colocation.primary];
    // The managers take a clone that is named without a role to limit the nodes, and not the promotion.
    if (primary.is(Resource::Kind::clone) && colocation.primary_role == Role::any &&
        colocation.score >= infinity && !instances_[instances_[replica].parent].resource->interleave &&
        dialect_.pairs_interleaved_replicas && !corrections_.every_step_safe)
        return;
    const bool together = primary.resource->has_replicas() ? std::ranges::any_of(primary.children, beside)
                                                           : beside(colocation.primary);
    // Of a primary that has no node, older managers look only at the scores.
    const bool left_to_ranking = dialect_.promotion_weighs_primaries && !corrections_.every_step_safe &&
                                 !primary.resource->has_replicas() && !primary.primitives.empty() &&
                                 choices_[primary.primitives.back()].node == none;
    Scores& promotion = choices_[replica].promotion;
    const Cause cause = cause_of(Reason::primary, colocation, colocation.primary);
    if (together)
        promotion.add(
            node, colocation.dependant_role == Role::promoted ? colocation.score : -colocation.score, cause);
    else if (colocation.score >= infinity && colocation.dependant_role == Role::promoted && !left_to_ranking)
        promotion.ban(node, cause);
}

/// Those of the clone, and of the bundle that it is in.
std::vector<int> GreedyPlacer::role_colocations(int clone, std::vector<int> Preferences::*side) const {
    std::vector<int> found = instances_[clone].*side;
    if (const Bundle* bundle = state_.bundle_of(clone);
        bundle && (dialect_.bundles_have_roles || corrections_.every_step_safe))
        std::ranges::copy(instances_[state_.sole(bundle->resource)].*side, std::back_inserter(found));
    return found;
}

void GreedyPlacer::score_for_promotion(int replica) {
    const Instance& instance = instances_[replica];
    const int node = node_of(replica);
    Scores& promotion = choices_[replica].promotion = Scores(state_.nodes.size(), node);
    if (const auto term = promotion_attribute(replica, node))
        promotion.add(node, term->points, term->cause);
    else
        promotion.add(node, -1, {Reason::no_promotion_score, instance.resource->line});
    for (const int member : instance.primitives) {
        const auto& target = instances_[member].resource->target_role;
        if (instances_[member].promotion_barred)
            promotion.ban(node,
                          {target.value == Role::unpromoted ? Reason::target_role : Reason::failed_operation,
                           target.line});
    }
    for (const int holder : {replica, instance.parent}) {
        for (const auto& [location, scores] : instances_[holder].promotion_locations)
            promotion.add(
                node, scores[node],
                cause_of_location(state_.configuration, *location, instances_[holder].resource_index));
        if (const auto& ban = instances_[holder].promotion_ban) promotion.ban(node, *ban);
    }
    const bool only_inherited =
        dialect_.instances_keep_nodes_first && !dialect_.instances_inherit_all && !state_.bundle_of(replica);
    // Those managers hand a group's colocations to its first member, and so forget them here.
    if (only_inherited && instance.is(Resource::Kind::group) && !corrections_.every_step_safe) {
        placings_[replica].priority = promotion[node];
        return;
    }
    std::vector<int> colocations = instance.with_primaries;
    std::ranges::copy(role_colocations(instance.parent, &Preferences::with_primaries),
                      std::back_inserter(colocations));
    const std::vector<int>& inherited = placings_[instance.primitives.front()].with_primaries;
    for (const int index : colocations)
        if (!only_inherited || std::ranges::count(inherited, index) > 0)
            follow_for_role(replica, state_.colocations[index]);
    placings_[replica].priority = promotion[node];
}

void GreedyPlacer::choose_roles(int clone) {
    const Resource& resource = *instances_[clone].resource;
    for (const int replica : instances_[clone].children)
        if (node_of(replica) != none) score_for_promotion(replica);
    std::vector<int> candidates = replicas_in_order(clone);
    std::erase_if(candidates, [&](int replica) { return node_of(replica) == none; });

    // Those that may be promoted are ranked with the wishes of what is tied to the promoted role.
    Scores& rank = choices_[clone].promotion = choices_[clone].scores;
    for (const int replica : candidates) {
        const int node = node_of(replica);
        rank.add(node, std::max(0, choices_[replica].promotion[node]),
                 {Reason::promotion_score, resource.line});
    }
    placings_[clone].merging = true;
    for (const int index : role_colocations(clone, &Preferences::with_primaries))
        if (const InstanceColocation& colocation = state_.colocations[index];
            colocation.dependant_role == Role::promoted && dialect_.promotion_weighs_primaries)
            merge(rank, colocation.primary, colocation,
                  {.target = clone, .undo_if_stranding = colocation.score < infinity});
    for (const int index : role_colocations(clone, &Preferences::with_dependants))
        if (const InstanceColocation& colocation = state_.colocations[index];
            colocation.primary_role == Role::promoted && has_influence(colocation, colocation.primary))
            merge(rank, colocation.dependant, colocation, {.target = clone, .never_ban = true});
    placings_[clone].merging = false;
    std::ranges::stable_sort(candidates, {}, [&](int replica) {
        const bool pinned = !instances_[replica].managed && instances_[replica].promoted();
        return std::tuple(!pinned, choices_[replica].promotion[node_of(replica)] < 0, -rank[node_of(replica)],
                          !instances_[replica].promoted(), instances_[replica].active.empty());
    });

    placings_[clone].replicas = candidates;
    std::vector<int> counts(state_.nodes.size());
    int promoted = 0;
    const NoQuorum quorum = state_.quorum_policy();
    for (const int replica : candidates) {
        const Instance& instance = instances_[replica];
        const int node = node_of(replica);
        const bool whole = std::ranges::all_of(instance.primitives,
                                               [&](int member) { return choices_[member].node != none; });
        const int container = state_.container_of(node);
        const bool eligible =
            whole && nodes_[node].usable() && (container == none || node_of(container) != none) &&
            choices_[replica].promotion[node] >= 0 && rank[node] >= 0 && promoted < resource.promoted_max &&
            counts[node] < resource.promoted_node_max && quorum != NoQuorum::demote &&
            (quorum != NoQuorum::freeze || instance.promoted());
        // The managers overlook that a group's members are unmanaged, and may promote a second one.
        const bool managed =
            instances_[corrections_.every_step_safe ? instance.primitives.front() : replica].managed;
        if (!(managed ? eligible : instance.promoted())) continue;
        ++promoted;
        ++counts[node];
        for (const int member : instance.primitives)
            choices_[member].promoted = choices_[member].node != none;
    }
}

}  // namespace sharedroot::policy
