#include "policy/transition/connections.h"

#include "support/text.h"

namespace sharedroot::policy {
namespace {

using Force = TaskOrder::Force;
using enum Verb;

enum class Link {
    alive,
    awaited,  ///< It is to be made, or made again, and then the node can be asked.
    closing,
    lost
};

Link link_to(const ClusterState& state, const Assignment& assignment, int node) {
    const Node& remote = state.cluster.nodes[node];
    const int index = state.sole(remote.connection);
    const Instance& connection = state.instances[index];
    const NodeState* host = connection.active.empty() ? nullptr : &state.nodes[connection.home()];
    if (assignment[index].node != none)
        return !host || host->unclean || !host->online || connection.migrating_to != none ? Link::awaited
                                                                                          : Link::alive;
    if (host && host->unclean) return Link::lost;
    if (!connection.failed) return Link::closing;
    const bool will_retry =
        connection.resource->reconnect_interval > 0 && remote.was_fenced && !remote.shutting_down;
    return will_retry ? Link::awaited : Link::lost;
}

bool may_be_running_anything(const ClusterState& state, int node) {
    if (state.options.startup_probes && !state.nodes[node].online) return true;
    const bool probed =
        state.options.startup_probes &&
        parse_boolean(state.cluster.nodes[node].attribute("resource-discovery-enabled")).value_or(true);
    return std::ranges::any_of(state.instances, [&](const Instance& instance) {
        if (!instance.is(Resource::Kind::primitive)) return false;
        return instance.active_on(node) || (probed && instance.needs_probe(node));
    });
}

}  // namespace

std::vector<NodeState> nodes_under(const ClusterState& state, const Assignment& assignment) {
    std::vector<NodeState> nodes = state.nodes;
    for (int node = 0; node < state.node_count(); ++node) {
        const Node& remote = state.cluster.nodes[node];
        if (remote.connection == none) continue;
        NodeState& after = nodes[node];
        after.connect(assignment[state.sole(remote.connection)].node != none);
        if (remote.kind == Node::Kind::guest) continue;
        if (!after.unclean && link_to(state, assignment, node) == Link::lost &&
            may_be_running_anything(state, node)) {
            after.unclean = true;
            after.trouble = "its connection cannot be made again";
        }
        after.fenced = after.unclean && state.manages_anything && state.can_fence(node);
    }
    return nodes;
}

void add_connection_orders(const ClusterState& state, const Assignment& assignment,
                           std::vector<TaskOrder>& orders) {
    const auto add = [&](int first, Verb first_verb, int then, Verb then_verb, Force force) {
        orders.push_back({{first}, first_verb, then, then_verb, force, 0, 0, Reason::connection});
    };
    for (int index = 0; index < std::ssize(state.instances); ++index) {
        const Instance& instance = state.instances[index];
        if (!instance.is(Resource::Kind::primitive)) continue;
        if (const int node = assignment[index].node;
            node != none && state.cluster.nodes[node].connection != none) {
            const int connection = state.sole(state.cluster.nodes[node].connection);
            const int container = state.container_of(node);
            for (const Verb verb : {start, promote}) {
                add(connection, start, index, verb, Force::needs);
                if (container != none) add(container, start, index, verb, Force::forward);
            }
        }
        for (const Presence& site : instance.active) {
            const Node& remote = state.cluster.nodes[site.node];
            if (remote.connection == none || state.nodes[site.node].fenced) continue;
            const int connection = state.sole(remote.connection);
            const bool awaited =
                remote.kind == Node::Kind::remote && link_to(state, assignment, site.node) == Link::awaited;
            for (const Verb verb : {demote, stop})
                if (awaited && assignment[connection].node != none)
                    add(connection, start, index, verb, Force::needs);
                else
                    add(index, verb, connection, stop, Force::optional);
        }
    }
}

}  // namespace sharedroot::policy
