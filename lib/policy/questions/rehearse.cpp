#include "policy/questions/rehearse.h"

#include "policy/questions/causes.h"
#include "policy/questions/failures.h"
#include "policy/questions/names.h"
#include "policy/questions/what_if.h"

namespace sharedroot::policy {
namespace {

using Action = Step::Action;
using Kind = Effect::Kind;

void record_effects(Scenario& scenario, const std::vector<Sites>& baseline, const Plan& plan) {
    const ClusterState& state = plan.state;
    scenario.quorum = state.cluster.quorum;
    std::vector<Sites> arrivals(baseline.size());
    std::vector<bool> disturbed(baseline.size());
    for (const Step& step : plan.transition.steps) {
        if (step.instance == none) continue;
        const int resource = state.instances[step.instance].resource_index;
        const bool promotes = step.action == Action::promote;
        disturbed[resource] = true;
        if (promotes)
            std::erase_if(arrivals[resource], [&](const Presence& site) { return site.node == step.node; });
        if (promotes || step.action == Action::start || step.action == Action::migrate)
            arrivals[resource].push_back({step.node, promotes});
    }
    for (int resource = 0; resource < std::ssize(baseline); ++resource) {
        const Sites& before = baseline[resource];
        if (before.empty()) continue;
        const bool hit =
            scenario.resource != none
                ? scenario.resource == resource
                : std::ranges::any_of(scenario.nodes, [&](int node) { return includes_node(before, node); });
        const Sites after = serving(plan, resource);
        Effect effect{resource, Kind::dragged, std::move(arrivals[resource])};
        if (after.empty() || any_promoted(before) > any_promoted(after)) {
            effect.kind = Kind::stranded;
            effect.reason = after.empty() ? why_stopped(plan, resource) : "no instance can be promoted";
        } else if (hit) {
            effect.kind = effect.arrivals.empty() ? Kind::reduced : Kind::moved;
        } else if (!disturbed[resource]) {
            continue;
        }
        scenario.effects.push_back(std::move(effect));
    }
}

/// What runs nowhere as things stand, though nobody asked for that.
std::vector<Effect> stranded_already(const Plan& present) {
    std::vector<Effect> effects;
    std::optional<Plan> explained;
    for (const int resource : configured_primitives(present.state.configuration)) {
        if (!serving(present, resource).empty()) continue;
        if (!explained)
            explained.emplace(
                make_plan(present.state.cluster, {.native = present.state.mode.native, .explain = true}));
        if (!stopped_on_purpose(*explained, chain_of_causes(*explained, resource)))
            effects.push_back({resource, Kind::stranded, {}, why_stopped(present, resource)});
    }
    return effects;
}

std::vector<Scenario> list_losses(const Cluster& cluster, bool pairs) {
    std::vector<Scenario> losses;
    for (int node = 0; node < std::ssize(cluster.nodes); ++node)
        if (cluster.nodes[node].member) losses.push_back({{node}});
    const std::size_t members = losses.size();
    for (std::size_t first = 0; pairs && first < members; ++first)
        for (std::size_t second = first + 1; second < members; ++second)
            losses.push_back({{losses[first].nodes.front(), losses[second].nodes.front()}});
    return losses;
}

}  // namespace

bool Rehearsal::strands_anything() const {
    const auto strands = [](const Scenario& scenario) {
        return std::ranges::count(scenario.effects, Kind::stranded, &Effect::kind) > 0;
    };
    return strands(present) || std::ranges::any_of(losses, strands) || std::ranges::any_of(failures, strands);
}

Rehearsal rehearse(const Cluster& cluster, Mode mode, const RehearsalOptions& options) {
    const Trial start(settled(cluster, mode), mode);
    Rehearsal result{.baseline = std::vector<Sites>(cluster.configuration->resources.size()),
                     .present = {.quorum = start.cluster.quorum, .effects = stranded_already(start.plan)}};
    if (options.losses) result.losses = list_losses(start.cluster, options.pairs);
    for (const int resource : configured_primitives(*cluster.configuration)) {
        const Sites& sites = result.baseline[resource] = serving(start.plan, resource);
        if (options.failures && !sites.empty())
            result.failures.push_back(
                {.nodes = {foremost(sites).node}, .resource = resource, .quorum = start.cluster.quorum});
    }

    std::size_t done = 0;
    const std::size_t total = result.losses.size() + result.failures.size();
    for (Scenario& scenario : result.losses) {
        Cluster lesser = start.cluster;
        for (const int node : scenario.nodes) lose_node(lesser, node);
        record_effects(scenario, result.baseline, make_plan(lesser, mode));
        options.progress(++done, total);
    }
    for (Scenario& scenario : result.failures) {
        const DecisiveFailure decisive =
            decisive_failure(start.plan, scenario.resource, foremost(result.baseline[scenario.resource]));
        scenario.failures = decisive.failures;
        if (decisive.trial) record_effects(scenario, result.baseline, decisive.trial->plan);
        options.progress(++done, total);
    }
    return result;
}

std::string_view name_of(Kind kind) {
    constexpr std::string_view names[] = {"moved", "dragged", "reduced", "stranded"};
    return names[static_cast<int>(kind)];
}

}  // namespace sharedroot::policy
