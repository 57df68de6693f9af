#include "policy/unpack/steps.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

using Join = Node::Join;

bool is_set(const Node& node, std::string_view attribute) {
    const std::string_view value = trimmed(node.attribute(attribute));
    return parse_boolean(value).value_or(equal_ignoring_case(value, "y") ||
                                         parse_score(value).value_or(0) > 0);
}

/// Why a node cannot be trusted; empty if it can.
std::string_view trouble_with(const Node& node, const Options& options, Time now) {
    const bool terminate = is_set(node, "terminate");
    if (!node.seen) return options.startup_fencing ? "it has never been seen" : "";
    if (node.shutting_down) return "";
    if (node.join == Join::refused) return "it was refused membership";
    const bool overdue = options.pending_timeout > 0 && node.member_since > 0 && !node.controller_up &&
                         now >= node.member_since + options.pending_timeout;
    if (!node.expected_up && !terminate) return overdue ? "its controller has not joined in time" : "";
    if (terminate && node.join == Join::down && !node.member && !node.controller_up) return "";
    if (!node.member) return "it left the cluster unexpectedly";
    if (!node.controller_up) return "its controller is gone";
    return terminate ? "its termination was requested" : "";
}

}  // namespace

void distrust(ClusterState& state, int node, std::string_view why) {
    NodeState& node_state = state.nodes[node];
    const Node& facts = state.cluster.nodes[node];
    if (node_state.trouble.empty() || node_state.redeemable) node_state.trouble = why;
    if (facts.kind != Node::Kind::guest || facts.connection == none) {
        node_state.unclean = true;
        return;
    }
    const int container = state.container_of(node);
    // A guest whose container is no longer configured is only disconnected.
    Instance& stopper = state.instances[container == none ? state.sole(facts.connection) : container];
    if (!stopper.managed || stopper.failed) return;
    node_state.needs_reset |= container != none;
    stopper.failed = stopper.needs_restart = true;
}

void assess_remote_node(ClusterState& state, int node) {
    const Node& facts = state.cluster.nodes[node];
    if (facts.connection == none) return;
    NodeState& node_state = state.nodes[node];
    const Instance& connection = state.instances[state.sole(facts.connection)];
    node_state.online = !connection.active.empty() && !connection.failed;
    node_state.maintenance |= facts.seen && !connection.managed;
    node_state.leaving |=
        !connection.active.empty() &&
        (connection.stop_ordered || connection.resource->target_role.value == Role::stopped);
    if (state.container_of(node) == none) return;
    const Instance& container = state.instances[state.container_of(node)];
    const bool host_lost = container.active.size() == 1 && state.nodes[container.home()].unclean &&
                           !state.nodes[container.home()].online;
    node_state.needs_reset =
        container.failed || (connection.failed ? node_state.needs_reset : node_state.online && host_lost);
    node_state.online &= !container.active.empty() && !node_state.needs_reset;
    if (node_state.needs_reset && node_state.trouble.empty())
        node_state.trouble = container.failed ? "its container has failed" : "its host is lost";
}

int ClusterState::container_of(int node) const {
    const int connection = cluster.nodes[node].connection;
    const int container = connection == none ? none : configuration.resources[connection].container;
    return container == none || instances_of[container].empty() ? none : sole(container);
}

bool ClusterState::can_fence(int node) const {
    if (const int container = container_of(node); container != none)
        return std::ranges::all_of(instances[container].active, [&](const Presence& host) {
            return nodes[host.node].online || (host.node != node && can_fence(host.node));
        });
    const bool authorised =
        quorum_policy() == NoQuorum::ignore || (options.no_quorum == NoQuorum::suicide && cluster.had_quorum);
    return options.fencing && (authorised || nodes[node].online);
}

void assess_nodes(ClusterState& state) {
    const Options& options = state.options;
    state.nodes.resize(state.cluster.nodes.size());
    for (int index = 0; index < state.node_count(); ++index) {
        const Node& node = state.cluster.nodes[index];
        NodeState& node_state = state.nodes[index];
        node_state.standby = is_set(node, "standby");
        node_state.maintenance = is_set(node, "maintenance");
        node_state.leaving = node.shutting_down;
        if (node.is_remote()) {
            if (node.connection == none) continue;

            if (node.kind == Node::Kind::remote && !node.seen && options.startup_fencing) {
                distrust(state, index, "it has never been seen");
                node_state.redeemable = true;
            }
            continue;
        }
        if (node.votes_only) continue;
        if (!options.fencing) {
            node_state.online = node.member && node.controller_up && node.join == Join::member;
            if (node.expected_up && !node.member && !node.shutting_down)
                state.warnings.push_back(state.configuration.at(
                    node.line,
                    formatted("{} was lost and fencing is off: nothing has stopped what it was running",
                              node.name)));
            continue;
        }
        node_state.online = node.shutting_down ? node.controller_up : node.member;
        node_state.joining =
            node_state.online && !node.shutting_down &&
            (node.join != Join::member || (!node.expected_up && state.dialect.unexpected_nodes_wait));
        if (const auto trouble = trouble_with(node, options, state.cluster.now); !trouble.empty())
            distrust(state, index, trouble);
        if (state.quorum_policy() == NoQuorum::suicide && state.cluster.had_quorum && node.seen)
            distrust(state, index, "quorum was lost");
    }
}

void decide_fencing(ClusterState& state) {
    const Options& options = state.options;
    const bool equipped = !options.fencing || !state.dialect.fencing_needs_device || options.has_watchdog ||
                          std::ranges::any_of(state.configuration.resources, &Resource::fence_device);
    if (!equipped) {
        state.warnings.push_back(
            state.configuration.at(0, "fencing is on but there is no fence device, so nothing is managed"));
        for (Instance& instance : state.instances) instance.managed = false;
    }
    state.manages_anything = (!state.dialect.fencing_needs_device && !options.maintenance.value) ||
                             std::ranges::any_of(state.instances, &Instance::managed);
    for (int index = 0; index < state.node_count(); ++index) {
        NodeState& node_state = state.nodes[index];
        const bool due = (node_state.unclean && !node_state.redeemable) || node_state.needs_reset;
        node_state.fenced = due && state.manages_anything && state.can_fence(index);
        if (due && !node_state.fenced && options.fencing)
            state.warnings.push_back(state.configuration.at(
                state.cluster.nodes[index].line,
                formatted("{} needs fencing, but {}", state.cluster.nodes[index].name,
                          state.manages_anything ? "there is no quorum" : "nothing is managed")));
    }
}

}  // namespace sharedroot::policy
