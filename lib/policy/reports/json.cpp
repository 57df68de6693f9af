#include <nlohmann/json.hpp>

#include "policy/reports/reports.h"

namespace sharedroot::policy {
namespace {

using Json = nlohmann::json;
using Action = Step::Action;

Json step_as_json(const Situation& situation, const Step& step) {
    Json json{{"action", name_of(step.action)},
              {"node", situation.cluster.nodes[step.node].name},
              {"reason", step.reason}};
    if (step.item != none) json["resource"] = situation.items[step.item].resource->id;
    return json;
}

Json placement_as_json(const Plan& plan) {
    Json placement = Json::object();
    const auto& resources = plan.situation.configuration.resources;
    for (int i = 0; i < std::ssize(resources); ++i) {
        if (resources[i].kind != Resource::Kind::primitive || resources[i].orphan) continue;
        Json& sites = placement[resources[i].id] = Json::array();
        for (const Presence& site : placement_of(plan, i))
            sites.push_back({{"node", plan.situation.cluster.nodes[site.node].name},
                             {"role", site.promoted ? "promoted" : "started"}});
    }
    return placement;
}

}  // namespace

std::string plan_as_json(const Plan& plan) {
    const Situation& situation = plan.situation;
    std::vector<std::string> fence;
    std::vector<std::array<std::string, 3>> actions;
    Json graph = Json::array(), blocked = Json::array();
    for (const Step& step : plan.transition.steps) {
        const std::string& node = situation.cluster.nodes[step.node].name;
        if (step.action == Action::fence) fence.push_back(node);
        if (step.item != none && step.action != Action::clean_up)
            actions.push_back(
                {std::string(name_of(step.action)), situation.items[step.item].resource->id, node});
        Json vertex = step_as_json(situation, step);
        vertex["id"] = graph.size();
        vertex["after"] = step.after;
        graph.push_back(std::move(vertex));
    }
    for (const Step& step : plan.transition.blocked) blocked.push_back(step_as_json(situation, step));
    std::ranges::sort(fence);
    std::ranges::sort(actions);

    Json json;
    json["dialect"] = situation.dialect.name;
    json["placement"] = placement_as_json(plan);
    json["fence"] = fence;
    json["actions"] = actions;
    json["graph"] = std::move(graph);
    json["blocked"] = std::move(blocked);
    json["proven_best"] = plan.proven_best;
    json["warnings"] = plan.warnings();
    return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace sharedroot::policy
