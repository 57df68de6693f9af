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
std::string_view trouble_with(const Node& node, bool startup_fencing) {
    const bool terminate = is_set(node, "terminate");
    if (!node.seen) return startup_fencing ? "it has never been seen" : "";
    if (node.shutting_down) return "";
    if (node.join == Join::refused) return "it was refused membership";
    if (!node.expected_up && !terminate) return "";
    if (terminate && node.join == Join::down && !node.member && !node.controller_up) return "";
    if (!node.member) return "it left the cluster unexpectedly";
    if (!node.controller_up) return "its controller is gone";
    return terminate ? "its termination was requested" : "";
}

}  // namespace

void distrust(ClusterState& state, int node, std::string_view why) {
    NodeState& node_state = state.nodes[node];
    if (!node_state.unclean) node_state.trouble = why;
    node_state.unclean = true;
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
        if (const auto trouble = trouble_with(node, options.startup_fencing); !trouble.empty())
            distrust(state, index, trouble);
        if (state.quorum_policy() == NoQuorum::suicide && state.cluster.had_quorum && node.seen)
            distrust(state, index, "quorum was lost");
    }
}

void decide_fencing(ClusterState& state) {
    const Options& options = state.options;
    if (!options.fencing) return;
    const bool equipped = !state.dialect.fencing_needs_device || options.watchdog_fences ||
                          std::ranges::any_of(state.configuration.resources, &Resource::fence_device);
    if (!equipped) {
        state.warnings.push_back(
            state.configuration.at(0, "fencing is on but there is no fence device, so nothing is managed"));
        for (Instance& instance : state.instances) instance.managed = false;
    }
    const bool authorised = state.quorum_policy() == NoQuorum::ignore ||
                            (options.no_quorum == NoQuorum::suicide && state.cluster.had_quorum);
    const bool worthwhile = (!state.dialect.fencing_needs_device && !options.maintenance.value) ||
                            std::ranges::any_of(state.instances, &Instance::managed);
    for (int index = 0; index < state.node_count(); ++index) {
        NodeState& node_state = state.nodes[index];
        node_state.fenced = node_state.unclean && worthwhile && (authorised || node_state.online);
        if (node_state.unclean && !node_state.fenced)
            state.warnings.push_back(
                state.configuration.at(state.cluster.nodes[index].line,
                                       formatted("{} needs fencing, but {}", state.cluster.nodes[index].name,
                                                 worthwhile ? "there is no quorum" : "nothing is managed")));
    }
}

}  // namespace sharedroot::policy
