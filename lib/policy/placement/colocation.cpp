#include <cmath>
#include <tuple>
#include <utility>

#include "policy/model/limits.h"
#include "policy/placement/greedy_placer.h"

namespace sharedroot::policy {
namespace {

using Kind = Resource::Kind;

/// A web of colocations has exponentially many paths; each resource is heard along this many of them.
constexpr int paths_heard = 8;

}  // namespace

Cause GreedyPlacer::cause_of(Reason reason, const InstanceColocation& colocation, int other) const {
    return {reason, colocation.line, instances_[other].resource_index};
}

bool GreedyPlacer::has_role(int instance, Role role) const {
    if (role == Role::any || !state_.promotable(instance))
        return role == Role::any || (role == Role::stopped && node_of(instance) == none);
    return node_of(instance) != none &&
           choices_[instances_[instance].primitives.front()].promoted == (role == Role::promoted);
}

bool GreedyPlacer::has_influence(const InstanceColocation& colocation, int primary) const {
    return !colocation.mutual && (colocation.influence || instances_[primary].active.empty());
}

/// Applies a tie to the scores of `instance`, its dependant, once the primary has a node.
void GreedyPlacer::follow(int instance, const InstanceColocation& colocation) {
    // Roles are chosen after nodes, so a tie of one role only steers an instance that is to be promoted.
    Scores& scores = choices_[instance].scores;
    const bool may_strand = colocation.dependant_role != Role::promoted &&
                            (colocation.score <= -infinity || colocation.score > 0);
    if (colocation.dependant_role != Role::any && (colocation.score > 0 || !state_.mode.native)) return;
    std::optional<Scores::Mark> before;
    if (!may_strand) before = scores.mark();
    follow_instance(instance, colocation.primary, colocation);
    if (before && !scores.any_allowed()) scores.roll_back(std::move(*before));
}

void GreedyPlacer::follow_instance(int instance, int primary, const InstanceColocation& colocation) {
    if (instances_[primary].is(Kind::clone)) return follow_clone(instance, colocation);
    for (const int member : bound_members(state_, primary, colocation.score >= infinity))
        if (decided(member)) follow_primitive(instance, member, colocation);
}

void GreedyPlacer::follow_primitive(int instance, int primary, const InstanceColocation& colocation) {
    Scores& scores = choices_[instance].scores;
    const Cause cause = cause_of(Reason::primary, colocation, primary);
    const int host = choices_[primary].node;
    if (colocation.primary_role != Role::any && state_.promotable(primary) &&
        !has_role(primary, colocation.primary_role))
        return;
    if (host == none) {
        if (colocation.score >= infinity ||
            (colocation.score > 0 && dialect_.stopped_primary_stops_all && state_.mode.native))
            scores.ban_everywhere(cause);
        return;
    }
    const auto& sites = state_.sites[colocation.sites];
    const bool preference = colocation.score > -infinity && colocation.score < infinity;
    std::optional<Scores::Mark> before;
    if (preference) before = scores.mark();
    for (int node = 0; node < scores.size(); ++node) {
        if (sites[node] != sites[host]) {
            if (colocation.score >= infinity) scores.ban(node, cause);
        } else if (colocation.score < infinity || dialect_.colocation_adds_infinity) {
            scores.add(node, colocation.score, cause);
        }
    }
    if (before && !scores.any_allowed()) scores.roll_back(std::move(*before));
}

/// The instance of `clone` on the instance's node or, if it has none yet, on the best node that has one.
int GreedyPlacer::partner_instance(int instance, int clone, Role role) const {
    const int own = node_of(instance);
    const Scores& scores = choices_[instances_[instance].primitives.front()].scores;
    const auto rank = [&](int node) {
        return std::tuple(-scores[node], load_[node], std::string_view(state_.cluster.nodes[node].name));
    };
    int best = none;
    for (const int replica : instances_[clone].children) {
        const int node = node_of(replica);
        if (node == none || !has_role(replica, role) || (own != none && node != own)) continue;
        if (best == none || rank(node) < rank(node_of(best))) best = replica;
    }
    return best;
}

void GreedyPlacer::follow_clone(int instance, const InstanceColocation& colocation) {
    if (!decided(colocation.primary)) return;
    const Instance& clone = instances_[colocation.primary];
    const Role role = clone.resource->promotable ? colocation.primary_role : Role::any;
    if (colocation.score < infinity) {
        for (const int replica : clone.children)
            if (node_of(replica) != none) follow_instance(instance, replica, colocation);
        return;
    }
    const auto& sites = state_.sites[colocation.sites];
    std::vector<bool> served(sites.size());
    for (const int replica : clone.children) {
        if (instances_[replica].primitives.empty()) continue;
        const int last = instances_[replica].primitives.back();
        if (choices_[last].node != none && has_role(replica, role) && !instances_[last].blocked)
            served[sites[choices_[last].node]] = true;
    }
    for (int node = 0; node < state_.node_count(); ++node)
        if (!served[sites[node]])
            choices_[instance].scores.ban(node, cause_of(Reason::primary, colocation, colocation.primary));
}

/// Lets a dependant, and those that depend on it in turn, weigh on where `instance` goes.
void GreedyPlacer::hear_dependant(int instance, const InstanceColocation& colocation, Merge how) {
    if (!has_influence(colocation, instance)) return;
    Scores& scores = choices_[instance].scores;
    const int home = instances_[instance].home();
    const bool anchored = !state_.mode.native && home != none && scores[home] >= infinity &&
                          instances_[instance].resource->stickiness.value >= infinity &&
                          std::abs(colocation.score) < infinity;
    states_[instance].merging = true;
    merge(scores, colocation.dependant, colocation, colocation.score / double{infinity}, how);
    states_[instance].merging = false;
    // Only a ban overrides infinite stickiness, and this tie is a preference.
    if (anchored && scores[home] < infinity)
        scores.replace(home, infinity,
                       {Reason::stickiness, instances_[instance].resource->stickiness.line,
                        instances_[instance].resource_index});
}

void GreedyPlacer::merge(Scores& target, int source, const InstanceColocation& colocation, double factor,
                         Merge how) {
    ++merge_round_;
    merge_scores(target, source, colocation, factor, how);
}

void GreedyPlacer::merge_scores(Scores& target, int source, const InstanceColocation& colocation,
                                double factor, Merge how) {
    if (dialect_.only_mandatory_dependants_count) factor = std::trunc(factor);
    if (instances_[source].is(Kind::group)) {
        if (instances_[source].children.empty()) return;
        source = instances_[source].children.front();
    }
    State& progress = states_[source];
    if (std::exchange(progress.merge_round, merge_round_) != merge_round_) progress.merges = 0;
    if (progress.merging || factor == 0 || ++progress.merges > paths_heard) return;

    constexpr std::size_t steps_to_set_up = 16;
    merge_steps_ +=
        steps_to_set_up + target.size() + progress.with_primaries.size() + progress.with_dependants.size();
    state_.configuration.check_limit(colocation.line, merge_steps_, limits::colocation_steps,
                                     "steps in weighing a web of colocations");
    Scores::Mark before = target.mark();
    if (!add_matching(target, source, colocation, factor, how)) {
        if (how.undo_if_stranding) target.roll_back(std::move(before));
        return;
    }
    state_.configuration.check_limit(colocation.line, ++depth_, limits::dependency_depth,
                                     "colocations in a chain");
    progress.merging = how.undo_if_stranding = true;
    for (const int index : how.from_primaries ? progress.with_primaries : progress.with_dependants) {
        const InstanceColocation& next = state_.colocations[index];
        if (how.from_primaries || has_influence(next, source))
            merge_scores(target, how.from_primaries ? next.primary : next.dependant, next,
                         std::copysign(1.0, factor) * next.score / infinity, how);
    }
    progress.merging = false;
    --depth_;
}

/// Returns whether a node is left that did not have to be rescued from a ban.
bool GreedyPlacer::add_matching(Scores& target, int source, const InstanceColocation& colocation,
                                double factor, Merge how) const {
    const bool stop_unheard = instances_[source].stop_ordered && !decided(source);
    const Scores& scores = stop_unheard ? instances_[source].scores_if_enabled : choices_[source].scores;
    const auto& sites = state_.sites[colocation.sites];
    std::vector<Score> best(sites.size(), -infinity);
    for (int node = 0; node < scores.size(); ++node)
        best[sites[node]] = std::max(best[sites[node]], scores[node]);

    const Cause cause =
        cause_of(how.from_primaries ? Reason::primary : Reason::dependant, colocation, source);
    int rescued = 0;
    for (int node = 0; node < target.size(); ++node) {
        const Score score = best[sites[node]];
        // That a rival cannot run on a node is no reason to go there.
        if (score == 0 || (factor < 0 && score < 0) || target[node] <= -infinity) continue;
        const double exact = factor * score;
        const auto points =
            static_cast<Score>(std::copysign(std::max(1.0, std::round(std::abs(exact))), exact));
        if (!how.never_ban || target[node] < 0 || add_scores(target[node], points) >= 0) {
            target.add(node, points, cause);
        } else if (target[node] > 0) {
            target.replace(node, 1, cause);
            ++rescued;
        }
    }
    return target.allowed_count() > rescued;
}

}  // namespace sharedroot::policy
