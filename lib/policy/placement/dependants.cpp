// How the scores of a resource's dependants, and of theirs, weigh on where it goes.
#include <cmath>
#include <utility>

#include "policy/model/limits.h"
#include "policy/placement/greedy_placer.h"

namespace sharedroot::policy {
namespace {

using Kind = Resource::Kind;

/// A web of colocations has exponentially many paths; each resource is heard along this many of them.
constexpr int paths_heard = 8;

}  // namespace

bool GreedyPlacer::has_influence(const InstanceColocation& colocation, int primary) const {
    const Instance& followed = instances_[primary];
    // A bundle's connection is moved rather than the container that it reaches.
    if (instances_[colocation.dependant].resource->may_nest && !followed.failed &&
        followed.active.size() == 1)
        return false;
    return !colocation.mutual && (colocation.influence || followed.active.empty());
}

void GreedyPlacer::hear_dependant(int instance, const InstanceColocation& colocation, bool never_ban) {
    if (!has_influence(colocation, dialect_.instances_inherit_all ? colocation.primary : instance)) return;
    Scores& scores = choices_[instance].scores;
    const int home = instances_[instance].home();
    const Sourced<Score>& stickiness = instances_[instance].resource->stickiness;
    const bool anchored = corrections_.stickiness_holds && home != none && scores[home] >= infinity &&
                          stickiness.value >= infinity && std::abs(colocation.score) < infinity;
    placings_[instance].merging = true;
    merge(scores, colocation.dependant, colocation, {.target = instance, .never_ban = never_ban});
    placings_[instance].merging = false;
    if (anchored && scores[home] < infinity)
        scores.replace(home, infinity,
                       {Reason::stickiness, stickiness.line, instances_[instance].resource_index});
}

void GreedyPlacer::merge(Scores& target, int source, const InstanceColocation& colocation, Merge how) {
    ++merge_round_;
    rescued_.assign(nodes_.size(), false);
    merge_chain(target, source, colocation, colocation.score / double{infinity}, how);
}

void GreedyPlacer::merge_chain(Scores& target, int source, const InstanceColocation& colocation,
                               double factor, Merge how) {
    if (dialect_.only_mandatory_dependants_count) factor = std::trunc(factor);
    if (const Instance& group = instances_[source]; group.is(Kind::group)) {
        if (group.children.empty()) return;
        source = how.from_primaries && dialect_.members_share_colocations ? group.children.back()
                                                                          : group.children.front();
    }
    Placing& heard = placings_[source];
    if (std::exchange(heard.merge_round, merge_round_) != merge_round_) heard.merges = 0;
    if (heard.merging || factor == 0 || ++heard.merges > paths_heard) return;

    constexpr std::size_t steps_to_set_up = 16;
    merge_steps_ +=
        steps_to_set_up + target.size() + heard.with_primaries.size() + heard.with_dependants.size();
    state_.configuration.check_limit(colocation.line, merge_steps_, limits::colocation_steps,
                                     "steps in weighing a web of colocations");
    Scores::Mark before = target.mark();
    const std::vector<char> rescued_before = how.never_ban ? rescued_ : std::vector<char>();
    if (!add_matching(target, source, colocation, factor, how)) {
        if (how.undo_if_stranding) target.roll_back(std::move(before));
        if (how.never_ban) rescued_ = rescued_before;
        return;
    }
    state_.configuration.check_limit(colocation.line, ++depth_, limits::dependency_depth,
                                     "colocations in a chain");
    heard.merging = how.undo_if_stranding = true;
    const double carried = dialect_.chains_weaken ? factor : std::copysign(1.0, factor);
    for (const int index : how.from_primaries ? heard.with_primaries : heard.with_dependants) {
        const InstanceColocation& next = state_.colocations[index];
        if (how.from_primaries || has_influence(next, next.primary))
            merge_chain(target, how.from_primaries ? next.primary : next.dependant, next,
                        carried * next.score / infinity, how);
    }
    heard.merging = false;
    if (how.never_ban) rescued_.assign(nodes_.size(), false);
    --depth_;
}

/// For each value of the colocation's attribute, the source's best score on a node that has it.
const std::vector<Score>& GreedyPlacer::best_by_site(int source, const InstanceColocation& colocation) {
    const Instance& instance = instances_[source];
    const Scores& scores =
        instance.stop_ordered && !decided(source) ? instance.scores_if_enabled : choices_[source].scores;
    // A group's locations are its first member's. A later member that a constraint names speaks for them too.
    const bool speaks_for_group = dialect_.members_share_colocations && !colocation.implied &&
                                  colocation.dependant == source && instance.parent != none &&
                                  instances_[instance.parent].resource->colocated &&
                                  instances_[instance.parent].children.front() != source;
    std::vector<Score>& best = best_by_site_;
    best.assign(nodes_.size(), -infinity);
    for (int node = 0; node < scores.size(); ++node) {
        if (!nodes_[node].usable()) continue;
        Score& site = best[site_of(source, node, colocation)];
        site = std::max(site, speaks_for_group
                                  ? add_scores(scores[node], instances_[instance.parent].scores[node])
                                  : scores[node]);
    }
    return best;
}

/// With `never_ban`, a node that would be banned keeps a score of 1, and hears no more from this chain.
/// Returns whether some other node is left.
bool GreedyPlacer::add_matching(Scores& target, int source, const InstanceColocation& colocation,
                                double factor, Merge how) {
    const std::vector<Score>& best = best_by_site(source, colocation);
    const Cause cause =
        cause_of(how.from_primaries ? Reason::primary : Reason::dependant, colocation, source);
    // That a rival cannot run on a node is no reason to go there, unless the rival has only one.
    const bool spares_rival = factor < 0 && dialect_.primary_spares_last_node &&
                              has_influence(colocation, colocation.primary) &&
                              choices_[colocation.dependant].scores.allowed_count() == 1;
    const Score stickiness = instances_[colocation.primary].resource->stickiness.value;
    bool any_left = false;
    for (int node = 0; node < target.size(); ++node) {
        const Score score = best[site_of(how.target, node, colocation)];
        const bool heard = score != 0 && (factor > 0 || score > 0 || (spares_rival && stickiness < -score));
        // A node that cannot be used matters only in ranking, where it may be the one that a resource is on.
        if (heard && (nodes_[node].usable() || how.from_primaries) && target[node] > -infinity &&
            !rescued_[node]) {
            // What rounds to nothing counts as one point in the colocation's favour, whatever its own sign.
            const double rounded = std::round(factor * score);
            const auto points = static_cast<Score>(rounded != 0 ? rounded : std::copysign(1.0, factor));
            if (!how.never_ban || target[node] < 0 || add_scores(target[node], points) >= 0) {
                target.add(node, points, cause);
            } else if (target[node] > 0) {
                target.replace(node, 1, cause);
                rescued_[node] = true;
            }
        }
        any_left |= allows(target, node) && !rescued_[node];
    }
    return any_left;
}

}  // namespace sharedroot::policy
