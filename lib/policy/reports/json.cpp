#include "policy/reports/json.h"

#include "policy/questions/names.h"
#include "policy/reports/reports.h"

namespace sharedroot::policy {
namespace {

using Action = Step::Action;

Json step_as_json(const ClusterState& state, const Step& step) {
    Json json{{"action", name_of(step.action)},
              {"node", state.cluster.nodes[step.node].name},
              {"reason", step.reason}};
    if (step.instance != none) json["resource"] = state.instances[step.instance].resource->id;
    return json;
}

}  // namespace

Json sites_as_json(const Cluster& cluster, const Sites& sites) {
    Json json = Json::array();
    for (const Presence& site : sites)
        json.push_back(
            {{"node", cluster.nodes[site.node].name}, {"role", site.promoted ? "promoted" : "started"}});
    return json;
}

std::string dumped(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string plan_as_json(const Plan& plan, const StorageFindings& storage, const Shortfall& shortfall) {
    const ClusterState& state = plan.state;
    std::vector<std::string> fence;
    std::vector<std::array<std::string, 3>> actions;
    Json graph = Json::array(), blocked = Json::array();
    for (const Step& step : plan.transition.steps) {
        const std::string& node = state.cluster.nodes[step.node].name;
        if (step.action == Action::fence) fence.push_back(node);
        if (step.instance != none && step.action != Action::clean_up)
            actions.push_back(
                {std::string(name_of(step.action)), state.instances[step.instance].resource->id, node});
        Json vertex = step_as_json(state, step);
        vertex["id"] = graph.size();
        vertex["after"] = step.after;
        graph.push_back(std::move(vertex));
    }
    for (const Step& step : plan.transition.blocked) blocked.push_back(step_as_json(state, step));
    std::ranges::sort(fence);
    std::ranges::sort(actions);

    Json json;
    json["dialect"] = state.dialect.name;
    json["placement"] = Json::object();
    for (const int resource : configured_primitives(state.configuration))
        json["placement"][state.configuration.resources[resource].id] =
            sites_as_json(state.cluster, placement_of(plan, resource));
    for (const StorageFinding& finding : storage)
        json["storage"].push_back({{"node", state.cluster.nodes[finding.node].name},
                                   {"fenced", finding.fenced()},
                                   {"access", finding.access}});
    if (!shortfall.losses.empty()) json["native"]["changes"] = shortfall.changes;
    for (const Shortfall::Loss& loss : shortfall.losses)
        json["native"]["strands"].push_back(
            {{"resource", state.configuration.resources[loss.resource].id}, {"text", loss.text}});
    json["fence"] = fence;
    json["actions"] = actions;
    json["graph"] = std::move(graph);
    json["blocked"] = std::move(blocked);
    json["proven_best"] = plan.proven_best;
    json["warnings"] = plan.warnings();
    return dumped(json);
}

}  // namespace sharedroot::policy
