#include "policy/plan.h"

namespace sharedroot::policy {
namespace {

using Action = Step::Action;

/// Adds a success to the history. An anonymous instance may be recorded under several numbers: a stop ends
/// them all, and anything else continues the last.
void record(Node& node, const ClusterState& state, int instance, Verb verb) {
    const bool any_number = state.anonymous(instance);
    const Reference subject{state.instances[instance].resource_index,
                            any_number ? none : state.instances[instance].number};
    std::vector<Operation>& history = node.history;
    bool recorded = false;
    for (auto i = std::ssize(history); i-- > 0;) {
        const Reference other = history[i].subject;
        const bool is_last = i + 1 == std::ssize(history) || history[i + 1].subject != other;
        if (!is_last || other.resource != subject.resource || (!any_number && other != subject)) continue;
        history.insert(history.begin() + i + 1, {.subject = other, .verb = verb, .when = state.cluster.now});
        recorded = true;
        if (verb != Verb::stop) break;
    }
    if (!recorded) history.push_back({.subject = subject, .verb = verb, .when = state.cluster.now});
}

}  // namespace

Cluster apply_plan(const Plan& plan) {
    Cluster cluster = plan.state.cluster;
    for (const Step& step : plan.transition.steps) {
        Node& node = cluster.nodes[step.node];
        switch (step.action) {
            case Action::fence: confirm_fenced(node); break;
            case Action::unfence:
                node.set("#node-unfenced", std::to_string(cluster.now));
                node.unfencing_outdated = false;
                break;
            case Action::probe: break;
            case Action::demote: record(node, plan.state, step.instance, Verb::demote); break;
            case Action::promote: record(node, plan.state, step.instance, Verb::promote); break;
            case Action::start:
            case Action::migrate:
                record(node, plan.state, step.instance, Verb::start);
                if (const int remote = plan.state.instances[step.instance].resource->remote_node;
                    remote != none)
                    bring_up(cluster.nodes[remote]);
                break;
            case Action::stop:
            case Action::clean_up: record(node, plan.state, step.instance, Verb::stop); break;
        }
    }
    return cluster;
}

}  // namespace sharedroot::policy
