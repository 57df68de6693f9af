#include "policy/questions/movements.h"

#include "policy/transition/reasons.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

using Action = Step::Action;
using Nodes = std::vector<int>;

/// Takes the nodes that are in both lists out of them.
Nodes take_common(Nodes& a, Nodes& b) {
    Nodes common;
    std::erase_if(a, [&](int node) {
        const auto twin = std::ranges::find(b, node);
        if (twin == b.end()) return false;
        b.erase(twin);
        common.push_back(node);
        return true;
    });
    return common;
}

std::string summarise(const Plan& plan, int resource, const std::vector<const Step*>& steps) {
    const ClusterState& state = plan.state;
    Nodes left, reached, promoted, demoted;
    bool live = false;
    for (const Step* step : steps) {
        live |= step->action == Action::migrate;
        const bool leaves = step->action == Action::stop || step->action == Action::clean_up;
        (leaves                            ? left
         : step->action == Action::promote ? promoted
         : step->action == Action::demote  ? demoted
                                           : reached)
            .push_back(step->node);
    }
    for (const int instance : state.instances_of[resource])
        for (const Presence& site : state.instances[instance].active)
            if (plan.transition.nodes[site.node].fenced) left.push_back(site.node);
    const Nodes restarted = take_common(left, reached);
    // A demotion on the way to a stop, or a promotion that only restores the role, goes without saying.
    const Nodes repromoted = take_common(demoted, promoted);
    std::erase_if(demoted, [&](int node) { return std::ranges::count(left, node) > 0; });

    std::vector<std::string> parts;
    const auto add = [&](std::string_view words, const Nodes& nodes) {
        if (!nodes.empty()) parts.push_back(formatted("{} {}", words, name_list(state.cluster, nodes)));
    };
    if (!left.empty() && !reached.empty()) {
        add(formatted("{} from {} to", live ? "migrates" : "moves", name_list(state.cluster, left)), reached);
    } else {
        add("stops on", left);
        add("starts on", reached);
    }
    add("restarts on", restarted);
    add("is demoted on", demoted);
    add("is promoted on", promoted);
    if (parts.empty()) add("is demoted and promoted again on", repromoted);
    return joined(parts);
}

/// The entry of the history that an instance is recovered from; null if it has not failed.
const Operation* failure_of(const ClusterState& state, const Instance& instance) {
    if (instance.failure_line == 0) return nullptr;
    for (const Presence& site : instance.active)
        for (const Operation& entry : state.cluster.nodes[site.node].history)
            if (entry.line == instance.failure_line && entry.subject.resource == instance.resource_index &&
                entry.failed())
                return &entry;
    return nullptr;
}

std::string what_went_wrong(const Operation& entry) {
    constexpr std::string_view codes[] = {
        "running, not promoted", "error",          "bad parameters", "not implemented", "no permission",
        "not installed",         "not configured", "not running",    "promoted",        "failed as promoted"};
    const std::string_view operation = entry.is_probe() ? "probe" : name_of(entry.verb);
    if (entry.status != Operation::Status::done)
        return formatted("its {} timed out or could not be run", operation);
    if (entry.code < 0 || entry.code >= std::ssize(codes))
        return formatted("its {} returned {}", operation, entry.code);
    return formatted("its {} returned {} ({})", operation, entry.code, codes[entry.code]);
}

}  // namespace

std::vector<Movement> movements_of(const Plan& plan, const std::function<bool(int resource)>& wanted) {
    const ClusterState& state = plan.state;
    const auto resource_of = [&](const Step& step) { return state.instances[step.instance].resource_index; };
    std::map<int, std::vector<const Step*>> steps_by_resource;
    for (const Step& step : plan.transition.steps)
        if (step.instance != none && wanted(resource_of(step)))
            steps_by_resource[resource_of(step)].push_back(&step);

    std::vector<Movement> movements;
    for (const Step& step : plan.transition.steps) {
        const std::string& node = state.cluster.nodes[step.node].name;
        if (step.action == Action::fence)
            movements.push_back({node, {{step.action, node}}, "is fenced", step.reason});
    }
    for (const auto& [resource, steps] : steps_by_resource) {
        Movement& movement = movements.emplace_back(Movement{state.configuration.resources[resource].id,
                                                             {},
                                                             summarise(plan, resource, steps),
                                                             steps.front()->reason});
        if (const Operation* failure = failure_of(state, state.instances[steps.front()->instance])) {
            movement.reason += "; " + what_went_wrong(*failure);
            movement.failed_call = failure->call;
        }
        for (const Step* step : steps)
            movement.actions.push_back({step->action, state.cluster.nodes[step->node].name});
    }
    for (const Step& step : plan.transition.blocked)
        if (wanted(resource_of(step)) && steps_by_resource.try_emplace(resource_of(step)).second) {
            movements.push_back(
                {state.instances[step.instance].resource->id,
                 {},
                 formatted("cannot {} on {}", name_of(step.action), state.cluster.nodes[step.node].name),
                 step.reason});
        }
    return movements;
}

}  // namespace sharedroot::policy
