#include <tuple>

#include "policy/placement/descent.h"

namespace sharedroot::policy {

/// What the agents of an instance's members have said about promoting it on a node.
std::optional<Term> Descent::promotion_attribute(int instance, int node) const {
    const Node& host = situation_.cluster.nodes[node];
    std::optional<Term> total;
    for (const int index : items_[instance].primitives) {
        const Item& member = items_[index];
        // A score left over from a node that has not been probed is believed only when the cluster starts.
        const bool unheard_of =
            dialect_.trusts_old_promotion_scores && member.active.empty() && !member.seen_stopped;
        if (!member.known[node] && !member.active_on(node) && !unheard_of) continue;
        // Where an anonymous instance runs, the score is that instance's own.
        if (situation_.anonymous(index) && !items_[instance].active_on(node) &&
            items_[items_[instance].parent].active_on(node))
            continue;

        const std::string plain = "master-" + member.resource->id;
        std::string name = plain + ":" + std::to_string(member.instance);
        if (situation_.anonymous(index) && !unheard_of) {
            name = plain;
            for (const Operation& entry : host.history)
                if (entry.subject.resource == member.resource_index && entry.subject.instance != none &&
                    host.attributes.contains(plain + ":" + std::to_string(entry.subject.instance)))
                    name = plain + ":" + std::to_string(entry.subject.instance);
        }
        if (!host.attributes.contains(name)) name = plain;
        if (!host.attributes.contains(name)) continue;
        const Score points =
            add_scores(total ? total->points : 0, parse_score(host.attribute(name)).value_or(0));
        total = Term{node, points, {Reason::promotion_score, host.line_of(name), member.resource_index}};
    }
    return total;
}

void Descent::add_promotion_scores(int clone) {
    for (const int instance : items_[clone].children)
        for (int node = 0; node < situation_.node_count(); ++node) {
            if (choices_[instance].scores[node] < 0) continue;
            const auto term = promotion_attribute(instance, node);
            if (!term) continue;
            if (term->points > 0) choices_[instance].scores.add(node, term->points, term->cause);
            states_[instance].priority = std::max(states_[instance].priority, term->points);
        }
}

/// Applies a tie that speaks of the instance's role to its promotion score.
void Descent::follow_for_role(int instance, const Tie& tie) {
    if (tie.dependant_role == Role::any || !decided(tie.primary)) return;
    const int node = node_of(instance);
    const auto& sites = situation_.sites[tie.sites];
    const auto beside = [&](int primary) {
        const auto members = bound_members(situation_, primary, tie.score >= infinity);
        const int host = members.empty() ? none : choices_[members.front()].node;
        return host != none && sites[host] == sites[node] &&
               (!situation_.promotable(primary) || has_role(primary, tie.primary_role));
    };
    const Item& primary = items_[tie.primary];
    const bool together = primary.is(Resource::Kind::clone) ? std::ranges::any_of(primary.children, beside)
                                                            : beside(tie.primary);
    Scores& promotion = choices_[instance].promotion;
    const Cause cause = cause_of(Reason::primary, tie, tie.primary);
    if (together)
        promotion.add(node, tie.dependant_role == Role::promoted ? tie.score : -tie.score, cause);
    else if (tie.score >= infinity && tie.dependant_role == Role::promoted)
        promotion.ban(node, cause);
}

void Descent::score_for_promotion(int instance) {
    const Item& item = items_[instance];
    const int node = node_of(instance);
    Scores& promotion = choices_[instance].promotion = Scores(situation_.nodes.size(), node);
    if (const auto term = promotion_attribute(instance, node))
        promotion.add(node, term->points, term->cause);
    else
        promotion.add(node, -1, {Reason::no_promotion_score, item.resource->line});
    for (const int member : item.primitives) {
        const auto& target = items_[member].resource->target_role;
        if (items_[member].promotion_barred)
            promotion.ban(node,
                          {target.value == Role::unpromoted ? Reason::target_role : Reason::failed_operation,
                           target.line});
    }
    for (const int holder : {instance, item.parent}) {
        for (const auto& [location, scores] : items_[holder].promotion_locations)
            promotion.add(node, scores[node],
                          {Reason::location, location->line, items_[holder].resource_index});
        for (const int lead : items_[holder].leads) follow_for_role(instance, situation_.ties[lead]);
    }
}

void Descent::choose_roles(int clone) {
    const Resource& resource = *items_[clone].resource;
    std::vector<int> candidates = instances_in_order(clone);
    std::erase_if(candidates, [&](int instance) { return node_of(instance) == none; });

    // Those that may be promoted are ranked with the wishes of what is tied to the promoted role.
    Scores& rank = choices_[clone].promotion = choices_[clone].scores;
    for (const int instance : candidates) {
        score_for_promotion(instance);
        const int node = node_of(instance);
        rank.add(node, std::max(0, choices_[instance].promotion[node]),
                 {Reason::promotion_score, resource.line});
    }
    states_[clone].merging = true;
    for (const int lead : states_[clone].leads)
        if (const Tie& tie = situation_.ties[lead]; tie.dependant_role == Role::promoted)
            merge(rank, tie.primary, tie, tie.score / double{infinity},
                  {.undo_if_stranding = tie.score < infinity});
    for (const int follower : states_[clone].followers)
        if (const Tie& tie = situation_.ties[follower];
            tie.primary_role == Role::promoted && has_influence(tie, clone))
            merge(rank, tie.dependant, tie, tie.score / double{infinity}, {.never_ban = true});
    states_[clone].merging = false;
    std::ranges::stable_sort(candidates, {}, [&](int instance) {
        const bool pinned = !items_[instance].managed && items_[instance].promoted();
        return std::tuple(!pinned, -rank[node_of(instance)], !items_[instance].promoted(),
                          items_[instance].active.empty());
    });

    std::vector<int> counts(situation_.nodes.size());
    int promoted = 0;
    const NoQuorum quorum = situation_.quorum_policy();
    for (const int instance : candidates) {
        const Item& item = items_[instance];
        const int node = node_of(instance);
        const bool whole =
            std::ranges::all_of(item.primitives, [&](int member) { return choices_[member].node != none; });
        const bool eligible = whole && choices_[instance].promotion[node] >= 0 && rank[node] >= 0 &&
                              promoted < resource.promoted_max && counts[node] < resource.promoted_node_max &&
                              quorum != NoQuorum::demote && (quorum != NoQuorum::freeze || item.promoted());
        if (!(items_[item.primitives.front()].managed ? eligible : item.promoted())) continue;
        ++promoted;
        ++counts[node];
        for (const int member : item.primitives) choices_[member].promoted = choices_[member].node != none;
    }
}

}  // namespace sharedroot::policy
