#include "policy/readers/cib.h"

namespace sharedroot::policy {
namespace {

/// Newer versions write the time at which the node came up, or 0.
bool is_up(std::string_view text) {
    return text == "online" || parse_boolean(text).value_or(parse_integer<Time>(text).value_or(0) > 0);
}

void read_transient_capacity(Reading& reading, const Element& transient, Node& node) {
    const Settings given = read_settings(reading, transient, "utilization", Names::verbatim);
    const Amounts amounts = read_amounts(reading, given);
    node.capacity.resize(std::max(node.capacity.size(), amounts.size()));
    for (std::size_t kind = 0; kind < amounts.size(); ++kind)
        if (given[reading.configuration.capacity_kinds[kind]]) node.capacity[kind] = amounts[kind];
}

/// Once a node is unfenced, the cluster notes "id:agent:digest," for each device that took part.
bool has_outdated_unfencing(const Configuration& configuration, const Node& node, int index) {
    const std::string_view all = node.attribute("#digests-all"), secure = node.attribute("#digests-secure");
    return !all.empty() && std::ranges::any_of(configuration.resources, [&](const Resource& device) {
        if (!device.unfences) return false;
        const Attributes& parameters = device.definition.parameters_on(index);
        const auto listed = [&](std::string_view list, const Attributes& digested) {
            const std::string& agent = device.definition.agent;
            return list.find(formatted("{}:{}:{}", device.id, agent.substr(agent.rfind(':') + 1),
                                       digest_of(digested))) != std::string_view::npos;
        };
        return !listed(all, parameters) && !listed(secure, without_private(parameters));
    });
}

void read_node_state(Reading& reading, const Element& state, int index) {
    Node& node = reading.cluster.nodes[index];
    const Dialect& dialect = reading.configuration.dialect;
    for (const Element* transient : state.all("transient_attributes")) {
        read_node_attributes(reading, *transient, node);
        if (dialect.transient_utilization) read_transient_capacity(reading, *transient, node);
    }
    const std::string_view membership = attribute(state, "in-ccm").text;
    node.seen = node.is_remote() || state.find("in-ccm").has_value();
    node.member = is_up(membership) && (!dialect.liveness_in_ha || state.find("ha") == "active");
    node.member_since = parse_boolean(membership) ? 0 : parse_integer<std::uint32_t>(membership).value_or(0);
    node.controller_up = is_up(attribute(state, "crmd").text);
    node.expected_up = state.find("expected") == "member";
    node.was_fenced = parse_integer<int>(attribute(state, "node-fenced").text).value_or(0) != 0;
    const std::string_view shutdown =
        dialect.liveness_in_ha ? attribute(state, "shutdown").text : node.attribute("shutdown");
    node.shutting_down = !shutdown.empty() && shutdown != "0";
    using enum Node::Join;
    node.join =
        reading.choice(tolerated(attribute(state, "join")), down,
                       {{"member", member}, {"pending", pending}, {"down", down}, {"banned", refused}});
    node.unfencing_outdated = has_outdated_unfencing(reading.configuration, node, index);
}

int node_of_state(const Reading& reading, const Element& state) {
    const auto& nodes = reading.cluster.nodes;
    for (int i = 0; i < std::ssize(nodes); ++i)
        if (state.find("id") == nodes[i].attribute("#id")) return i;
    return find_node(nodes, attribute(state, "uname").text);
}

}  // namespace

void read_status(Reading& reading, const Element& root, HistoryReader& history) {
    for (Node& node : reading.cluster.nodes)
        for (const auto& [name, value] : node.attributes) node.configured.insert(name);
    for (const Element* ticket : root.all("status/tickets/ticket_state"))
        reading.cluster.tickets[std::string(reading.required(*ticket, "id").text)] = {
            reading.boolean(tolerated(attribute(*ticket, "granted")), false),
            reading.boolean(tolerated(attribute(*ticket, "standby")), false), ticket->line};

    const auto states = root.all("status/node_state");
    std::vector<int> nodes(states.size(), none);
    // A removed connection brings its node back, and with it that node's own history.
    for (std::vector<int> found{none}; !found.empty(); history.add_orphans(reading, found)) {
        found.clear();
        for (int ordinal = 0; ordinal < std::ssize(states); ++ordinal) {
            if (nodes[ordinal] != none) continue;
            nodes[ordinal] = node_of_state(reading, *states[ordinal]);
            if (nodes[ordinal] != none) found.push_back(ordinal);
        }
    }
    for (int ordinal = 0; ordinal < std::ssize(states); ++ordinal) {
        const Element& state = *states[ordinal];
        if (const int node = nodes[ordinal]; node != none) {
            reading.cluster.nodes[node].status_rank = ordinal;
            read_node_state(reading, state, node);
            history.deliver(reading, ordinal, node);
        } else if (!state.find("remote-node")) {
            reading.warn(state.line,
                         formatted("node '{}' is not in <nodes>, so its status is ignored",
                                   either(attribute(state, "uname"), attribute(state, "id")).text));
        }
    }
}

}  // namespace sharedroot::policy
