#include "policy/questions/rehearse.h"

#include <set>

#include "policy/questions/causes.h"
#include "policy/questions/failures.h"
#include "policy/questions/names.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

using Action = Step::Action;
using Kind = Effect::Kind;

/// A device need not run to be used, and is often kept off the one node that it fences.
bool is_fence_device(const Plan& plan, int resource) {
    return plan.state.configuration.resources[resource].fence_device;
}

bool is_stranded(const Sites& before, const Sites& after) {
    return !before.empty() && (after.empty() || any_promoted(before) > any_promoted(after));
}

/// Follows one scenario from its first plan for as long as that leaves something stranded, since a manager
/// may take more than one transition to recover.
class Observer {
public:
    Observer(Scenario& scenario, const std::vector<Sites>& baseline)
        : scenario_(scenario), baseline_(baseline), arrivals_(baseline.size()), disturbed_(baseline.size()) {}

    void follow(std::unique_ptr<Trial> first) {
        scenario_.quorum = first->cluster.quorum;
        const auto last = play_out(std::move(first), [&](const Plan& plan) { return note_steps(plan); });
        std::optional<Plan> explained;
        for (int resource = 0; resource < std::ssize(baseline_); ++resource) {
            const Sites& before = baseline_[resource];
            if (before.empty()) continue;
            const Sites after = serving(last->plan, resource);
            Effect effect{resource, Kind::dragged, std::move(arrivals_[resource])};
            if (const std::string* unfenced = awaited_fence(last->plan.state, resource, effect.arrivals)) {
                effect = {resource, Kind::stranded, {}, "it waits for the fence of " + *unfenced};
            } else if (after.empty() && is_fence_device(last->plan, resource)) {
                effect.kind = Kind::idle;
            } else if (is_stranded(before, after)) {
                if (!explained)
                    explained.emplace(
                        make_plan(last->cluster, {.native = last->plan.state.mode.native, .explain = true}));
                effect.kind = Kind::stranded;
                effect.reason =
                    after.empty() ? why_stopped(*explained, resource) : why_unpromoted(*explained, resource);
            } else if (is_hit(last->plan.state.configuration, resource)) {
                effect.kind = effect.arrivals.empty() ? Kind::reduced : Kind::moved;
            } else if (!disturbed_[resource]) {
                continue;
            }
            scenario_.effects.push_back(std::move(effect));
        }
    }

private:
    /// Returns whether anything is still stranded.
    bool note_steps(const Plan& plan) {
        for (const Step& step : plan.transition.steps) {
            if (step.action == Action::fence && plan.state.options.fencing) note_fence(plan.state, step.node);
            if (step.instance == none) continue;
            const int resource =
                service_of(plan.state.configuration, plan.state.instances[step.instance].resource_index);
            const bool promotes = step.action == Action::promote;
            disturbed_[resource] = true;
            if (step.action != Action::demote && step.action != Action::clean_up)
                std::erase_if(arrivals_[resource],
                              [&](const Presence& site) { return site.node == step.node; });
            if (promotes || step.action == Action::start || step.action == Action::migrate)
                arrivals_[resource].push_back({step.node, promotes});
        }
        for (int resource = 0; resource < std::ssize(baseline_); ++resource)
            if (!baseline_[resource].empty() && !is_fence_device(plan, resource) &&
                is_stranded(baseline_[resource], serving(plan, resource)))
                return true;
        return false;
    }

    /// A failure, too, may call for a fence.
    void note_fence(const ClusterState& state, int node) {
        if (std::ranges::count(scenario_.unfenceable, node, &std::pair<int, std::string>::first) > 0) return;
        if (std::string why = why_unfenceable(state, node, scenario_.nodes); !why.empty())
            scenario_.unfenceable.emplace_back(node, std::move(why));
    }

    bool is_hit(const Configuration& configuration, int resource) const {
        if (scenario_.resource != none) return service_of(configuration, scenario_.resource) == resource;
        return std::ranges::any_of(scenario_.nodes,
                                   [&](int node) { return includes_node(baseline_[resource], node); });
    }

    /// The name of a node that cannot be fenced, if the resource's recovery waits for that.
    const std::string* awaited_fence(const ClusterState& state, int resource, const Sites& arrivals) const {
        if (arrivals.empty() || !state.options.fencing) return nullptr;
        const Resource& primitive = state.configuration.resources[resource];
        for (const auto& [node, why] : scenario_.unfenceable)
            if (primitive.needs >= Requires::fencing ||
                (!primitive.fence_device && includes_node(baseline_[resource], node)))
                return &state.cluster.nodes[node].name;
        return nullptr;
    }

    Scenario& scenario_;
    const std::vector<Sites>& baseline_;
    std::vector<Sites> arrivals_;  ///< By resource.
    std::vector<bool> disturbed_;
};

/// What runs nowhere as things stand, or is promoted nowhere, though nobody asked for that.
std::vector<Effect> stranded_already(const Plan& present) {
    std::vector<Effect> effects;
    std::optional<Plan> explained;
    for (const int resource : services_of(present.state.configuration)) {
        const bool runs = !serving(present, resource).empty();
        if ((runs && !awaits_promotion(present, resource)) || is_fence_device(present, resource)) continue;
        if (!explained)
            explained.emplace(
                make_plan(present.state.cluster, {.native = present.state.mode.native, .explain = true}));
        if (!stopped_on_purpose(*explained, chain_of_causes(*explained, resource)))
            effects.push_back(
                {resource,
                 Kind::stranded,
                 {},
                 runs ? why_unpromoted(*explained, resource) : why_stopped(*explained, resource)});
    }
    return effects;
}

/// The loss of a guest is a failure of its container.
std::vector<Scenario> list_losses(const ClusterState& state, bool pairs) {
    const Cluster& cluster = state.cluster;
    std::vector<Scenario> losses;
    for (int node = 0; node < std::ssize(cluster.nodes); ++node)
        if (cluster.nodes[node].is_remote()
                ? cluster.nodes[node].kind == Node::Kind::remote && state.nodes[node].online
                : cluster.nodes[node].member)
            losses.push_back({{node}});
    const std::size_t members = losses.size();
    for (std::size_t first = 0; pairs && first < members; ++first)
        for (std::size_t second = first + 1; second < members; ++second)
            losses.push_back({{losses[first].nodes.front(), losses[second].nodes.front()}});
    return losses;
}

/// A CIB does not say how votes are counted. Heartbeat always lets one node of two carry on.
bool rests_on_two_node(const Cluster& cluster) {
    const Configuration& configuration = *cluster.configuration;
    return !cluster.voting.known && configuration.dialect.name == pacemaker.name &&
           configuration.options.no_quorum != NoQuorum::ignore &&
           std::ranges::count(cluster.nodes, Node::Kind::member, &Node::kind) == 2;
}

}  // namespace

bool Rehearsal::strands_anything() const {
    const auto strands = [](const Scenario& scenario) {
        return std::ranges::count(scenario.effects, Kind::stranded, &Effect::kind) > 0;
    };
    return strands(present) || std::ranges::any_of(losses, strands) || std::ranges::any_of(failures, strands);
}

bool Rehearsal::can_fence_all() const {
    const auto can_fence = [](const Scenario& scenario) { return scenario.unfenceable.empty(); };
    return can_fence(present) && std::ranges::all_of(losses, can_fence) &&
           std::ranges::all_of(failures, can_fence);
}

Rehearsal rehearse(const Cluster& cluster, Mode mode, const RehearsalOptions& options) {
    const auto start = settled(cluster, mode);
    const ClusterState& state = start->plan.state;
    Rehearsal result{.baseline = std::vector<Sites>(cluster.configuration->resources.size()),
                     .present = {.quorum = start->cluster.quorum, .effects = stranded_already(start->plan)},
                     .traps = standing_traps(cluster, none)};
    // The start takes every fence that is due now to have worked.
    for (const ClusterState before = unpack(cluster, mode); const NodeState& node : before.nodes)
        if (const auto index = static_cast<int>(&node - before.nodes.data());
            node.unclean && before.options.fencing)
            if (std::string why = why_unfenceable(before, index, {}); !why.empty())
                result.present.unfenceable.emplace_back(index, std::move(why));
    if (options.losses && !options.quorum && rests_on_two_node(cluster))
        result.traps.push_back({"quorum-assumed",
                                "one node of two is taken to keep quorum, which needs two_node or a quorum "
                                "device; give --corosync-conf FILE to check"});
    if (options.losses) result.losses = list_losses(state, options.pairs);
    for (const int resource : services_of(*cluster.configuration)) {
        const Sites& sites = result.baseline[resource] = serving(start->plan, resource);
        if (!options.failures || sites.empty()) continue;
        const Presence site = foremost(sites);
        const auto& instances = instances_serving(state, resource);
        const auto there = std::ranges::find_if(
            instances, [&](int instance) { return state.instances[instance].active_on(site.node); });
        const Instance& failing = state.instances[there == instances.end() ? instances.front() : *there];
        result.failures.push_back({.nodes = {site.node},
                                   .resource = failing.resource_index,
                                   .monitored = failing.resource->monitor(site.promoted) != nullptr,
                                   .promoted = site.promoted,
                                   .quorum = start->cluster.quorum});
    }

    std::size_t done = 0;
    const std::size_t total = result.losses.size() + result.failures.size();
    for (Scenario& scenario : result.losses) {
        Cluster lesser = start->cluster;
        lose_nodes(lesser, scenario.nodes);
        lesser.quorum = options.quorum.value_or(lesser.quorum);
        for (const int node : scenario.nodes)
            if (std::string why = why_unfenceable(state, node, scenario.nodes); !why.empty())
                scenario.unfenceable.emplace_back(node, std::move(why));
        Observer(scenario, result.baseline).follow(std::make_unique<Trial>(std::move(lesser), mode));
        options.progress(++done, total);
    }
    for (Scenario& scenario : result.failures) {
        DecisiveFailure decisive;
        if (scenario.monitored)
            decisive =
                decisive_failure(start->plan, scenario.resource, {scenario.nodes.front(), scenario.promoted});
        scenario.failures = decisive.failures;
        if (decisive.trial) Observer(scenario, result.baseline).follow(std::move(decisive.trial));
        options.progress(++done, total);
    }
    return result;
}

std::string title_of(const Cluster& cluster, const Scenario& scenario) {
    if (scenario.resource != none)
        return formatted("when {} fails", cluster.configuration->resources[scenario.resource].id);
    return scenario.nodes.empty() ? "as things stand" : "without " + nodes_of(cluster, scenario);
}

std::string nodes_of(const Cluster& cluster, const Scenario& scenario) {
    std::vector<std::string_view> names;
    names.reserve(scenario.nodes.size());
    for (const int node : scenario.nodes) names.push_back(cluster.nodes[node].name);
    return joined(names, "+");
}

std::vector<Fault> faults_of(const Cluster& cluster, const Rehearsal& rehearsal) {
    std::vector<Fault> faults;
    std::set<int> unfenceable;
    const auto add = [&](const Scenario& scenario) {
        for (const auto& [node, why] : scenario.unfenceable)
            if (unfenceable.insert(node).second)
                faults.push_back(
                    {Fault::Kind::unfenceable, title_of(cluster, scenario), cluster.nodes[node].name, why});
        for (const Effect& effect : scenario.effects)
            if (effect.kind == Kind::stranded)
                faults.push_back({Fault::Kind::stranded, title_of(cluster, scenario),
                                  cluster.configuration->resources[effect.resource].id, effect.reason});
    };
    add(rehearsal.present);
    std::ranges::for_each(rehearsal.losses, add);
    std::ranges::for_each(rehearsal.failures, add);
    return faults;
}

std::string_view name_of(Kind kind) {
    switch (kind) {
        case Kind::moved: return "moved";
        case Kind::dragged: return "dragged";
        case Kind::reduced: return "reduced";
        case Kind::idle: return "idle";
        case Kind::stranded: return "stranded";
    }
    return {};
}

}  // namespace sharedroot::policy
