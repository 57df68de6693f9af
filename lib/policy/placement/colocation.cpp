#include <cmath>
#include <tuple>
#include <utility>

#include "policy/model/limits.h"
#include "policy/placement/descent.h"

namespace sharedroot::policy {
namespace {

using Kind = Resource::Kind;

/// A web of ties has exponentially many paths; each resource is heard along this many of them.
constexpr int paths_heard = 8;

}  // namespace

Cause Descent::cause_of(Reason reason, const Tie& tie, int other) const {
    return {reason, tie.line, items_[other].resource_index};
}

bool Descent::has_role(int item, Role role) const {
    if (role == Role::any || !situation_.promotable(item))
        return role == Role::any || (role == Role::stopped && node_of(item) == none);
    return node_of(item) != none &&
           choices_[items_[item].primitives.front()].promoted == (role == Role::promoted);
}

bool Descent::has_influence(const Tie& tie, int primary) const {
    return !tie.mutual && (tie.influence || items_[primary].active.empty());
}

/// Applies a tie to the scores of `item`, its dependant, once the primary has a node.
void Descent::follow(int item, const Tie& tie) {
    // Roles are chosen after nodes, so a tie of one role only steers an instance that is to be promoted.
    Scores& scores = choices_[item].scores;
    const bool may_strand = tie.dependant_role != Role::promoted && (tie.score <= -infinity || tie.score > 0);
    if (tie.dependant_role != Role::any && (tie.score > 0 || !situation_.mode.native)) return;
    std::optional<Scores::Mark> before;
    if (!may_strand) before = scores.mark();
    follow_item(item, tie.primary, tie);
    if (before && !scores.any_allowed()) scores.roll_back(std::move(*before));
}

void Descent::follow_item(int item, int primary, const Tie& tie) {
    if (items_[primary].is(Kind::clone)) return follow_clone(item, tie);
    for (const int member : bound_members(situation_, primary, tie.score >= infinity))
        if (decided(member)) follow_primitive(item, member, tie);
}

void Descent::follow_primitive(int item, int primary, const Tie& tie) {
    Scores& scores = choices_[item].scores;
    const Cause cause = cause_of(Reason::primary, tie, primary);
    const int host = choices_[primary].node;
    if (tie.primary_role != Role::any && situation_.promotable(primary) &&
        !has_role(primary, tie.primary_role))
        return;
    if (host == none) {
        if (tie.score >= infinity ||
            (tie.score > 0 && dialect_.stopped_primary_stops_all && situation_.mode.native))
            scores.ban_everywhere(cause);
        return;
    }
    const auto& sites = situation_.sites[tie.sites];
    const bool preference = tie.score > -infinity && tie.score < infinity;
    std::optional<Scores::Mark> before;
    if (preference) before = scores.mark();
    for (int node = 0; node < scores.size(); ++node) {
        if (sites[node] != sites[host]) {
            if (tie.score >= infinity) scores.ban(node, cause);
        } else if (tie.score < infinity || dialect_.colocation_adds_infinity) {
            scores.add(node, tie.score, cause);
        }
    }
    if (before && !scores.any_allowed()) scores.roll_back(std::move(*before));
}

/// The instance of `clone` on the item's node or, if it has none yet, on the best node that has one.
int Descent::partner_instance(int item, int clone, Role role) const {
    const int own = node_of(item);
    const Scores& scores = choices_[items_[item].primitives.front()].scores;
    const auto rank = [&](int node) {
        return std::tuple(-scores[node], load_[node], std::string_view(situation_.cluster.nodes[node].name));
    };
    int best = none;
    for (const int instance : items_[clone].children) {
        const int node = node_of(instance);
        if (node == none || !has_role(instance, role) || (own != none && node != own)) continue;
        if (best == none || rank(node) < rank(node_of(best))) best = instance;
    }
    return best;
}

void Descent::follow_clone(int item, const Tie& tie) {
    if (!decided(tie.primary)) return;
    const Item& clone = items_[tie.primary];
    const Role role = clone.resource->promotable ? tie.primary_role : Role::any;
    if (tie.score < infinity) {
        for (const int instance : clone.children)
            if (node_of(instance) != none) follow_item(item, instance, tie);
        return;
    }
    const auto& sites = situation_.sites[tie.sites];
    std::vector<bool> served(sites.size());
    for (const int instance : clone.children) {
        if (items_[instance].primitives.empty()) continue;
        const int last = items_[instance].primitives.back();
        if (choices_[last].node != none && has_role(instance, role) && !items_[last].blocked)
            served[sites[choices_[last].node]] = true;
    }
    for (int node = 0; node < situation_.node_count(); ++node)
        if (!served[sites[node]])
            choices_[item].scores.ban(node, cause_of(Reason::primary, tie, tie.primary));
}

/// Lets a dependant, and those that depend on it in turn, weigh on where `item` goes.
void Descent::hear_dependant(int item, const Tie& tie, Merge how) {
    if (!has_influence(tie, item)) return;
    Scores& scores = choices_[item].scores;
    const int home = items_[item].home();
    const bool anchored = !situation_.mode.native && home != none && scores[home] >= infinity &&
                          items_[item].resource->stickiness.value >= infinity &&
                          std::abs(tie.score) < infinity;
    states_[item].merging = true;
    merge(scores, tie.dependant, tie, tie.score / double{infinity}, how);
    states_[item].merging = false;
    // Only a ban overrides infinite stickiness, and this tie is a preference.
    if (anchored && scores[home] < infinity)
        scores.replace(
            home, infinity,
            {Reason::stickiness, items_[item].resource->stickiness.line, items_[item].resource_index});
}

void Descent::merge(Scores& target, int source, const Tie& tie, double factor, Merge how) {
    ++merge_round_;
    merge_scores(target, source, tie, factor, how);
}

void Descent::merge_scores(Scores& target, int source, const Tie& tie, double factor, Merge how) {
    if (dialect_.only_mandatory_dependants_count) factor = std::trunc(factor);
    if (items_[source].is(Kind::group)) {
        if (items_[source].children.empty()) return;
        source = items_[source].children.front();
    }
    State& state = states_[source];
    if (std::exchange(state.merge_round, merge_round_) != merge_round_) state.merges = 0;
    if (state.merging || factor == 0 || ++state.merges > paths_heard) return;

    constexpr std::size_t steps_to_set_up = 16;
    merge_steps_ += steps_to_set_up + target.size() + state.leads.size() + state.followers.size();
    situation_.configuration.check_limit(tie.line, merge_steps_, limits::colocation_steps,
                                         "steps in weighing a web of colocations");
    Scores::Mark before = target.mark();
    if (!add_matching(target, source, tie, factor, how)) {
        if (how.undo_if_stranding) target.roll_back(std::move(before));
        return;
    }
    situation_.configuration.check_limit(tie.line, ++depth_, limits::dependency_depth,
                                         "colocations in a chain");
    state.merging = how.undo_if_stranding = true;
    for (const int index : how.from_primaries ? state.leads : state.followers) {
        const Tie& next = situation_.ties[index];
        if (how.from_primaries || has_influence(next, source))
            merge_scores(target, how.from_primaries ? next.primary : next.dependant, next,
                         std::copysign(1.0, factor) * next.score / infinity, how);
    }
    state.merging = false;
    --depth_;
}

/// Returns whether a node is left that did not have to be rescued from a ban.
bool Descent::add_matching(Scores& target, int source, const Tie& tie, double factor, Merge how) const {
    const bool stop_unheard = items_[source].stop_ordered && !decided(source);
    const Scores& scores = stop_unheard ? items_[source].wishes : choices_[source].scores;
    const auto& sites = situation_.sites[tie.sites];
    std::vector<Score> best(sites.size(), -infinity);
    for (int node = 0; node < scores.size(); ++node)
        best[sites[node]] = std::max(best[sites[node]], scores[node]);

    const Cause cause = cause_of(how.from_primaries ? Reason::primary : Reason::dependant, tie, source);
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
