#include "policy/questions/failures.h"

#include <set>

#include "policy/questions/causes.h"
#include "policy/questions/names.h"
#include "policy/questions/what_if.h"

namespace sharedroot::policy {
namespace {

constexpr std::size_t most_stages = 1000;

/// Whether one failure may do more than restart it.
bool one_failure_may_move(const Resource& resource, Presence site) {
    return site.promoted || !resource.managed.value || resource.container != none ||
           resource.remote_node != none ||
           std::ranges::any_of(resource.operations, [](const OperationRule& policy) {
               return policy.verb == Verb::monitor &&
                      policy.on_fail.value_or(OnFail::restart) != OnFail::restart;
           });
}

bool is_count_of(const Configuration& configuration, std::string_view attribute, int resource) {
    const auto about = FailureAttribute::parse(attribute);
    return about && configuration.find(about->subject).resource == resource;
}

bool reads_count(const Configuration& configuration, const Condition& condition, int resource) {
    return is_count_of(configuration, condition.attribute, resource) ||
           std::ranges::any_of(condition.children, [&](const Condition& part) {
               return reads_count(configuration, part, resource);
           });
}

/// Whether a resource's failures may enter a score, by failure stickiness or by a rule such as tune writes.
bool failures_cost_points(const Configuration& configuration, int resource) {
    const auto costs = [](const Resource& any) { return any.failure_stickiness.value != 0; };
    const auto reads = [&](const Location& location) {
        return is_count_of(configuration, location.score_attribute, resource) ||
               reads_count(configuration, location.condition, resource);
    };
    return (configuration.dialect.failure_stickiness &&
            std::ranges::any_of(configuration.resources, costs)) ||
           std::ranges::any_of(configuration.locations, reads);
}

/// The primitive of a group that holds the scores of them all, or else the resource itself.
const Scores& deciding_scores(const Plan& plan, int resource, int node) {
    const ClusterState& state = plan.state;
    const auto& instances = state.instances_of[resource];
    const auto there = std::ranges::find_if(
        instances, [&](int instance) { return state.instances[instance].active_on(node); });
    int instance = there == instances.end() ? instances.front() : *there;
    if (const int parent = state.instances[instance].parent; parent != none &&
                                                             state.instances[instance].scores[node] >= 0 &&
                                                             state.instances[parent].resource->colocated)
        instance = state.instances[parent].children.front();
    return plan.assignment[instance].scores;
}

/// How many failures use up a node's lead over the next best. Only a first guess: it saves plans.
int estimate(const Plan& plan, int resource, int node) {
    const Configuration& configuration = plan.state.configuration;
    std::int64_t cost = 0;
    for (const int member : primitives_of(configuration, configuration.top_of(resource)))
        cost -= configuration.resources[member].failure_stickiness.value;
    const Scores& scores = deciding_scores(plan, resource, node);
    Score rival = 0;
    for (int other = 0; other < scores.size(); ++other)
        if (other != node) rival = std::max(rival, scores[other]);
    return cost > 0 ? std::max(1, clamped((scores[node] - rival) / cost)) : 1;
}

/// Of members that fail equally often, the one that is first to leave its node. Unwatched ones come last.
int soonest_to_move(const Plan& present, const std::vector<int>& members) {
    if (members.size() == 1) return members.front();
    std::vector<int> ranks;
    for (const int member : members) {
        const Sites sites = serving(present, member);
        const bool watched =
            !sites.empty() && present.state.configuration.resources[member].monitor(foremost(sites).promoted);
        const int failures = watched ? decisive_failure(present, member, foremost(sites)).failures : 0;
        ranks.push_back(failures > 0 ? failures : infinity + !watched);
    }
    return members[std::ranges::min_element(ranks) - ranks.begin()];
}

}  // namespace

DecisiveFailure decisive_failure(const Plan& present, int resource, Presence site) {
    const ClusterState& state = present.state;
    const auto leaves_after = [&](int failures) -> DecisiveFailure {
        Cluster cluster = state.cluster;
        suppose_failure(cluster, state, {.resource = resource, .node = site.node, .times = failures});
        auto trial = std::make_unique<Trial>(std::move(cluster), Mode{.native = state.mode.native});
        const bool stays = std::ranges::any_of(serving(trial->plan, resource), [&](const Presence& now) {
            return now.node == site.node && now.promoted >= site.promoted;
        });
        return stays ? DecisiveFailure{} : DecisiveFailure{failures, std::move(trial)};
    };

    const Resource& failing = state.configuration.resources[resource];
    const Score count = failure_count(state, resource, site.node);
    if (one_failure_may_move(failing, site) || !state.cluster.quorum ||
        !state.instances[state.instances_of[resource].front()].managed)
        if (DecisiveFailure first = leaves_after(1); first.trial) return first;
    if (!failures_cost_points(state.configuration, resource)) {
        const Score threshold = failing.migration_threshold.value;
        return threshold > 0 && threshold < infinity ? leaves_after(std::max(1, threshold - count))
                                                     : DecisiveFailure{};
    }

    // Once enough failures move it, more do too. So try the estimate and its neighbour, then gallop and
    // bisect.
    const int most = infinity - 1 - count;
    int tolerated = 0, failures = std::min(most, estimate(present, resource, site.node));
    DecisiveFailure found;
    for (bool first = true; found.trial ? found.failures - tolerated > 1 : tolerated < most; first = false) {
        if (DecisiveFailure next = leaves_after(failures); next.trial)
            found = std::move(next);
        else
            tolerated = failures;
        if (first)
            failures += found.trial ? -1 : 1;
        else
            failures = found.trial ? (tolerated + found.failures) / 2 : std::min(most, 4 * tolerated);
    }
    return found;
}

FailureBudget failure_budget(const Cluster& cluster, int resource, Mode mode) {
    using End = FailureBudget::End;
    const Configuration& configuration = *cluster.configuration;
    auto now = settled(cluster, mode);
    resource = soonest_to_move(now->plan, primitives_of(configuration, resource));
    FailureBudget budget{resource, serving(now->plan, resource)};
    if (budget.sites.empty()) budget.reason = why_stopped(now->plan, resource);

    std::set<int> left_clean;
    for (Sites sites = budget.sites; !sites.empty(); sites = budget.stages.back().sites) {
        const Presence site = foremost(sites);
        const Score count = failure_count(now->plan.state, resource, site.node);
        if (budget.stages.size() == most_stages) budget.end = End::too_long;
        if (configuration.dialect.threshold_relocates && count == 0 && !left_clean.insert(site.node).second)
            budget.end = End::circles;
        if (!configuration.resources[resource].monitor(site.promoted)) budget.end = End::unnoticed;
        if (budget.end != End::stops) break;

        const DecisiveFailure decisive = decisive_failure(now->plan, resource, site);
        if (!decisive.trial) {
            budget.stages.push_back({.node = site.node, .count = count, .sites = sites});
            budget.end = End::stays;
            break;
        }
        const Plan& plan = decisive.trial->plan;
        Cluster next = apply_plan(plan);
        if (configuration.dialect.threshold_relocates) forget_counts(next, resource, site.node);
        now = settled(std::move(next), mode);

        Stage stage{site.node, decisive.failures, count + decisive.failures, serving(now->plan, resource)};
        const Scores& scores = deciding_scores(plan, resource, site.node);
        stage.scores.emplace_back(site.node, scores[site.node]);
        for (const Presence& other : serving(plan, resource))
            if (!includes_node(sites, other.node)) stage.scores.emplace_back(other.node, scores[other.node]);
        if (stage.sites.empty()) budget.reason = why_stopped(plan, resource);
        budget.stages.push_back(std::move(stage));
    }
    return budget;
}

}  // namespace sharedroot::policy
