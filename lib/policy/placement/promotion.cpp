#include <tuple>

#include "policy/placement/greedy_placer.h"

namespace sharedroot::policy {

/// What the agents of an instance's members have said about promoting it on a node.
std::optional<Term> GreedyPlacer::promotion_attribute(int replica, int node) const {
    const Node& host = state_.cluster.nodes[node];
    std::optional<Term> total;
    for (const int index : instances_[replica].primitives) {
        const Instance& member = instances_[index];
        // A score left over from a node that has not been probed is believed only when the cluster starts.
        const bool unheard_of =
            dialect_.trusts_old_promotion_scores && member.active.empty() && !member.seen_stopped;
        if (!member.known[node] && !member.active_on(node) && !unheard_of) continue;
        // Where an anonymous instance runs, the score is that instance's own.
        if (state_.anonymous(index) && !instances_[replica].active_on(node) &&
            instances_[instances_[replica].parent].active_on(node))
            continue;

        const std::string plain = "master-" + member.resource->id;
        std::string name = plain + ":" + std::to_string(member.number);
        if (state_.anonymous(index) && !unheard_of) {
            name = plain;
            for (const Operation& entry : host.history)
                if (entry.subject.resource == member.resource_index && entry.subject.number != none &&
                    host.attributes.contains(plain + ":" + std::to_string(entry.subject.number)))
                    name = plain + ":" + std::to_string(entry.subject.number);
        }
        if (!host.attributes.contains(name)) name = plain;
        if (!host.attributes.contains(name)) continue;
        const Score points =
            add_scores(total ? total->points : 0, parse_score(host.attribute(name)).value_or(0));
        total = Term{node, points, {Reason::promotion_score, host.line_of(name), member.resource_index}};
    }
    return total;
}

void GreedyPlacer::add_promotion_scores(int clone) {
    for (const int replica : instances_[clone].children)
        for (int node = 0; node < state_.node_count(); ++node) {
            if (choices_[replica].scores[node] < 0) continue;
            const auto term = promotion_attribute(replica, node);
            if (!term) continue;
            if (term->points > 0) choices_[replica].scores.add(node, term->points, term->cause);
            states_[replica].priority = std::max(states_[replica].priority, term->points);
        }
}

/// Applies a tie that speaks of the instance's role to its promotion score.
void GreedyPlacer::follow_for_role(int replica, const InstanceColocation& colocation) {
    if (colocation.dependant_role == Role::any || !decided(colocation.primary)) return;
    const int node = node_of(replica);
    const auto& sites = state_.sites[colocation.sites];
    const auto beside = [&](int primary) {
        const auto members = bound_members(state_, primary, colocation.score >= infinity);
        const int host = members.empty() ? none : choices_[members.front()].node;
        return host != none && sites[host] == sites[node] &&
               (!state_.promotable(primary) || has_role(primary, colocation.primary_role));
    };
    const Instance& primary = instances_[colocation.primary];
    const bool together = primary.is(Resource::Kind::clone) ? std::ranges::any_of(primary.children, beside)
                                                            : beside(colocation.primary);
    Scores& promotion = choices_[replica].promotion;
    const Cause cause = cause_of(Reason::primary, colocation, colocation.primary);
    if (together)
        promotion.add(
            node, colocation.dependant_role == Role::promoted ? colocation.score : -colocation.score, cause);
    else if (colocation.score >= infinity && colocation.dependant_role == Role::promoted)
        promotion.ban(node, cause);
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
            promotion.add(node, scores[node],
                          {Reason::location, location->line, instances_[holder].resource_index});
        for (const int lead : instances_[holder].with_primaries)
            follow_for_role(replica, state_.colocations[lead]);
    }
}

void GreedyPlacer::choose_roles(int clone) {
    const Resource& resource = *instances_[clone].resource;
    std::vector<int> candidates = instances_in_order(clone);
    std::erase_if(candidates, [&](int replica) { return node_of(replica) == none; });

    // Those that may be promoted are ranked with the wishes of what is tied to the promoted role.
    Scores& rank = choices_[clone].promotion = choices_[clone].scores;
    for (const int replica : candidates) {
        score_for_promotion(replica);
        const int node = node_of(replica);
        rank.add(node, std::max(0, choices_[replica].promotion[node]),
                 {Reason::promotion_score, resource.line});
    }
    states_[clone].merging = true;
    for (const int lead : states_[clone].with_primaries)
        if (const InstanceColocation& colocation = state_.colocations[lead];
            colocation.dependant_role == Role::promoted)
            merge(rank, colocation.primary, colocation, colocation.score / double{infinity},
                  {.undo_if_stranding = colocation.score < infinity});
    for (const int follower : states_[clone].with_dependants)
        if (const InstanceColocation& colocation = state_.colocations[follower];
            colocation.primary_role == Role::promoted && has_influence(colocation, clone))
            merge(rank, colocation.dependant, colocation, colocation.score / double{infinity},
                  {.never_ban = true});
    states_[clone].merging = false;
    std::ranges::stable_sort(candidates, {}, [&](int replica) {
        const bool pinned = !instances_[replica].managed && instances_[replica].promoted();
        return std::tuple(!pinned, -rank[node_of(replica)], !instances_[replica].promoted(),
                          instances_[replica].active.empty());
    });

    std::vector<int> counts(state_.nodes.size());
    int promoted = 0;
    const NoQuorum quorum = state_.quorum_policy();
    for (const int replica : candidates) {
        const Instance& instance = instances_[replica];
        const int node = node_of(replica);
        const bool whole = std::ranges::all_of(instance.primitives,
                                               [&](int member) { return choices_[member].node != none; });
        const bool eligible = whole && choices_[replica].promotion[node] >= 0 && rank[node] >= 0 &&
                              promoted < resource.promoted_max && counts[node] < resource.promoted_node_max &&
                              quorum != NoQuorum::demote &&
                              (quorum != NoQuorum::freeze || instance.promoted());
        if (!(instances_[instance.primitives.front()].managed ? eligible : instance.promoted())) continue;
        ++promoted;
        ++counts[node];
        for (const int member : instance.primitives)
            choices_[member].promoted = choices_[member].node != none;
    }
}

}  // namespace sharedroot::policy
