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

void distrust(Situation& situation, int node, std::string_view why) {
    NodeState& state = situation.nodes[node];
    if (!state.unclean) state.trouble = why;
    state.unclean = true;
}

void assess_nodes(Situation& situation) {
    const Options& options = situation.options;
    situation.nodes.resize(situation.cluster.nodes.size());
    for (int index = 0; index < situation.node_count(); ++index) {
        const Node& node = situation.cluster.nodes[index];
        NodeState& state = situation.nodes[index];
        state.standby = is_set(node, "standby");
        state.maintenance = is_set(node, "maintenance");
        state.leaving = node.shutting_down;
        if (node.votes_only) continue;
        if (!options.fencing) {
            state.online = node.member && node.controller_up && node.join == Join::member;
            if (node.expected_up && !node.member && !node.shutting_down)
                situation.warnings.push_back(situation.configuration.at(
                    node.line,
                    formatted("{} was lost and fencing is off: nothing has stopped what it was running",
                              node.name)));
            continue;
        }
        state.online = node.shutting_down ? node.controller_up : node.member;
        state.joining =
            state.online && !node.shutting_down &&
            (node.join != Join::member || (!node.expected_up && situation.dialect.unexpected_nodes_wait));
        if (const auto trouble = trouble_with(node, options.startup_fencing); !trouble.empty())
            distrust(situation, index, trouble);
        if (situation.quorum_policy() == NoQuorum::suicide && situation.cluster.had_quorum && node.seen)
            distrust(situation, index, "quorum was lost");
    }
}

void decide_fencing(Situation& situation) {
    const Options& options = situation.options;
    if (!options.fencing) return;
    const bool equipped = !situation.dialect.fencing_needs_device || options.watchdog_fences ||
                          std::ranges::any_of(situation.configuration.resources, &Resource::fence_device);
    if (!equipped) {
        situation.warnings.push_back(situation.configuration.at(
            0, "fencing is on but there is no fence device, so nothing is managed"));
        for (Item& item : situation.items) item.managed = false;
    }
    const bool authorised = situation.quorum_policy() == NoQuorum::ignore ||
                            (options.no_quorum == NoQuorum::suicide && situation.cluster.had_quorum);
    const bool worthwhile = (!situation.dialect.fencing_needs_device && !options.maintenance.value) ||
                            std::ranges::any_of(situation.items, &Item::managed);
    for (int index = 0; index < situation.node_count(); ++index) {
        NodeState& state = situation.nodes[index];
        state.fenced = state.unclean && worthwhile && (authorised || state.online);
        if (state.unclean && !state.fenced)
            situation.warnings.push_back(situation.configuration.at(
                situation.cluster.nodes[index].line,
                formatted("{} needs fencing, but {}", situation.cluster.nodes[index].name,
                          worthwhile ? "there is no quorum" : "nothing is managed")));
    }
}

}  // namespace sharedroot::policy
