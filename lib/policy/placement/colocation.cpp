// How a resource follows its primaries.
#include "policy/placement/greedy_placer.h"

namespace sharedroot::policy {
namespace {

using Kind = Resource::Kind;

void append(std::vector<int>& list, const std::vector<int>& more) {
    list.insert(list.end(), more.begin(), more.end());
}

/// The managers keep a mandatory dependant of a clone on the replicas' own nodes, whatever its
/// node-attribute.
InstanceColocation as_heeded(InstanceColocation colocation, const Corrections& corrections) {
    if (colocation.score >= infinity && !corrections.backtrack) colocation.sites = 0;
    return colocation;
}

}  // namespace

Cause GreedyPlacer::cause_of(Reason reason, const InstanceColocation& colocation, int other) const {
    return {reason, colocation.line, instances_[other].resource_index};
}

/// A bundle's container has the role of the primitive inside it.
bool GreedyPlacer::has_role(int instance, Role role) const {
    instance = state_.role_holder(instance);
    if (role == Role::any || !state_.promotable(instance))
        return role == Role::any || (role == Role::stopped && node_of(instance) == none);
    return node_of(instance) != none &&
           choices_[instances_[instance].primitives.front()].promoted == (role == Role::promoted);
}

/// What runs in a bundle counts as being on its container's host.
int GreedyPlacer::host_of(int instance, int node) const {
    const int container = state_.container_of(node);
    const bool inside = container != none && state_.bundle_of(instance) &&
                        state_.bundle_of(container) == state_.bundle_of(instance);
    return inside && choices_[container].node != none ? choices_[container].node : node;
}

/// A group follows with its first member, and is followed at its last.
void GreedyPlacer::hand_down(int holder, const std::vector<int>& with_primaries,
                             const std::vector<int>& with_dependants) {
    const Instance& instance = instances_[holder];
    if (!instance.is(Kind::group)) {
        append(placings_[holder].with_primaries, with_primaries);
        append(placings_[holder].with_dependants, with_dependants);
        return;
    }
    if (instance.children.empty()) return;
    hand_down(instance.children.back(), {}, with_dependants);
    for (const int member : instance.children)
        for (const int index : with_primaries)
            if (member == instance.children.front() || !instance.resource->colocated ||
                (state_.colocations[index].score == infinity && state_.follows_unmanaged(member)))
                placings_[member].with_primaries.push_back(index);
}

/// The two ends of a group hear its partners in order of importance. Newer managers add those of the other
/// members.
void GreedyPlacer::share_within_group(int group) {
    const std::vector<int>& members = instances_[group].children;
    const auto share = [&](int end, std::vector<int> Preferences::*own, std::vector<int>& gathered,
                           auto partner) {
        for (const int member : members)
            for (const int index : instances_[member].*own)
                if (dialect_.members_share_colocations && member != end && !state_.colocations[index].implied)
                    gathered.push_back(index);
        sort_by_partner(state_, gathered, partner);
    };
    if (members.empty()) return;
    share(members.front(), &Preferences::with_primaries, placings_[members.front()].with_primaries,
          &InstanceColocation::primary);
    share(members.back(), &Preferences::with_dependants, placings_[members.back()].with_dependants,
          &InstanceColocation::dependant);
}

void GreedyPlacer::apply_colocations(int instance) {
    const auto apply_where = [&](bool first_round) {
        const auto is_due = [&](const InstanceColocation& colocation) {
            return first_round ==
                   (!dialect_.mandatory_colocations_first || std::abs(colocation.score) >= infinity);
        };
        for (const int index : placings_[instance].with_primaries) {
            const InstanceColocation& colocation = state_.colocations[index];
            if (!is_due(colocation)) continue;
            if (!colocation.mutual) assign(colocation.primary);
            follow(instance, colocation);
        }
        for (const int index : placings_[instance].with_dependants)
            if (is_due(state_.colocations[index])) hear_dependant(instance, state_.colocations[index], false);
    };
    apply_where(true);
    apply_where(false);
}

/// Applies a colocation to the scores of `instance`, its dependant, once the primary has a node.
void GreedyPlacer::follow(int instance, const InstanceColocation& colocation) {
    // Roles are chosen after nodes, so a colocation of one role should only steer the promotion.
    if (colocation.dependant_role != Role::any && corrections_.preferences_never_stop) return;
    Scores& scores = choices_[instance].scores;
    std::optional<Scores::Mark> before;
    if (colocation.dependant_role == Role::promoted || std::abs(colocation.score) < infinity)
        before = scores.mark();
    follow_instance(instance, colocation.primary, colocation);
    if (before && !any_usable(scores, nodes_)) scores.roll_back(std::move(*before));
}

void GreedyPlacer::follow_instance(int instance, int primary, const InstanceColocation& colocation) {
    if (instances_[primary].resource->has_replicas()) return follow_replicas(instance, colocation);
    // The dependant has no role yet. Older managers keep it away all the same.
    if (colocation.dependant_role != Role::any && (colocation.score > 0 || dialect_.bundles_have_roles))
        return;
    if (colocation.primary_role != Role::any && state_.promotable(state_.role_holder(primary))) {
        const bool role_seen =
            !state_.bundle_of(primary) || dialect_.bundles_have_roles || corrections_.every_step_safe;
        if (role_seen ? !has_role(primary, colocation.primary_role) : colocation.score > 0) return;
    }
    for (const int member : bound_members(state_, primary, followed_end(colocation.score)))
        if (decided(member)) follow_primitive(instance, member, colocation);
}

void GreedyPlacer::follow_primitive(int instance, int primary, const InstanceColocation& colocation) {
    Scores& scores = choices_[instance].scores;
    const Cause cause = cause_of(Reason::primary, colocation, primary);
    const int host = choices_[primary].node;
    const Score score = colocation.score;
    const bool preference = std::abs(score) < infinity;
    if (host == none && score < 0) return;
    if (host == none &&
        (!preference || (dialect_.stopped_primary_stops_all && !corrections_.preferences_never_stop)))
        return scores.ban_everywhere(cause);
    if (host == none && corrections_.preferences_never_stop) return;

    std::optional<Scores::Mark> before;
    if (preference) before = scores.mark();
    for (int node = 0; node < scores.size(); ++node) {
        if (host == none)
            scores.add(node, -score, cause);
        else if (site_of(instance, node, colocation) != site_of(primary, host, colocation))
            scores.add(node, score >= infinity ? -infinity : 0, cause);
        else if (score < infinity || dialect_.colocation_adds_infinity)
            scores.add(node, score, cause);
    }
    if (before && !any_usable(scores, nodes_)) scores.roll_back(std::move(*before));
}

/// The primary is a clone or a bundle.
void GreedyPlacer::follow_replicas(int instance, const InstanceColocation& colocation) {
    if (!decided(colocation.primary)) return;
    const Instance& holder = instances_[colocation.primary];
    if (holder.resource->promotable && colocation.primary_role != Role::any)
        return follow_role(instance, as_heeded(colocation, corrections_));
    const Resource& dependant = *instances_[colocation.dependant].resource;
    const bool pairs_up =
        holder.is(Kind::bundle)
            ? dependant.has_replicas()
            : dependant.interleave && dependant.clone_node_max == holder.resource->clone_node_max;
    // One partner is not enough for a replica that must avoid them all, or that needs one in a role.
    const bool sound = colocation.score > 0 && colocation.primary_role == Role::any;
    if (dialect_.pairs_interleaved_replicas && pairs_up && (sound || !corrections_.every_step_safe))
        return follow_partner(instance, colocation);

    // In a bundle, the managers look for no role but the promoted one.
    const bool has_roles = state_.promotable(state_.role_holder(colocation.primary)) &&
                           (colocation.primary_role == Role::promoted || corrections_.every_step_safe);
    const Role role = has_roles ? colocation.primary_role : Role::any;
    const InstanceColocation heeded = as_heeded(colocation, corrections_);
    std::vector<bool> served(nodes_.size());
    for (const int replica : placings_[colocation.primary].replicas) {
        if (node_of(replica) == none) continue;
        const int last = instances_[replica].primitives.back();
        if (colocation.score < infinity) {
            follow_instance(instance, replica, colocation);
        } else if (choices_[last].node != none && has_role(replica, role) && !instances_[last].blocked) {
            served[site_of(replica, choices_[last].node, heeded)] = true;
        }
    }
    for (int node = 0; colocation.score >= infinity && node < state_.node_count(); ++node)
        if (!served[site_of(instance, node, heeded)])
            choices_[instance].scores.ban(node, cause_of(Reason::primary, colocation, colocation.primary));
}

/// The primary is the replicas of a promotable clone that have one role.
void GreedyPlacer::follow_role(int instance, const InstanceColocation& colocation) {
    const bool mandatory = colocation.score >= infinity;
    // Otherwise the dependant's unpromoted replicas could not start.
    if (mandatory && colocation.dependant_role == Role::promoted && colocation.primary_role == Role::promoted)
        return;
    std::vector<std::optional<Score>> gains(nodes_.size());
    for (const int replica : instances_[colocation.primary].children) {
        if (!has_role(replica, colocation.primary_role)) continue;
        const int first = instances_[replica].primitives.front();
        auto& gain = gains[site_of(replica, node_of(replica), colocation)];
        gain = mandatory ? std::max(0, placings_[first].winning_score)
                         : add_scores(gain.value_or(0), colocation.score);
    }
    const Cause cause = cause_of(Reason::primary, colocation, colocation.primary);
    for (int node = 0; node < state_.node_count(); ++node)
        choices_[instance].scores.add(
            node, gains[site_of(instance, node, colocation)].value_or(mandatory ? -infinity : 0), cause);
}

/// A replica of an interleaved clone follows one replica of its primary: the one on the node that it likes
/// best.
void GreedyPlacer::follow_partner(int instance, const InstanceColocation& colocation) {
    int partner = none;
    for (const int replica : instances_[colocation.primary].children) {
        const int node = node_of(replica);
        const auto blocked = [&](int member) { return instances_[member].blocked; };
        if (node == none || std::ranges::any_of(instances_[replica].primitives, blocked)) continue;
        if (partner == none || !nodes_[node_of(partner)].usable() ||
            (nodes_[node].usable() && beats(instance, node, node_of(partner), none).first))
            partner = replica;
    }
    if (partner != none)
        follow_instance(instance, partner, colocation);
    else if (colocation.score >= infinity)
        choices_[instance].scores.ban_everywhere(cause_of(Reason::primary, colocation, colocation.primary));
}

}  // namespace sharedroot::policy
