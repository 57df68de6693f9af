#include "policy/readers/cib.h"
#include "support/regex.h"

namespace sharedroot::policy {
namespace {

void read_node(Reading& reading, const Element& element, std::string_view coordinator) {
    const std::string_view id = reading.required(element, "id").text;
    const std::string_view name = element.find("uname").value_or(id);
    if (find_node(reading.cluster.nodes, name) != none)
        return reading.warn(element.line,
                            formatted("node '{}' is listed twice; this entry is ignored", name));
    Node& node = reading.add_node(element.line, name);
    if (element.find("type") == "remote") node.kind = Node::Kind::remote;
    node.votes_only = element.find("type") == "ping";
    node.base_score = reading.score(attribute(element, "score"), 0);
    node.set("#id", id, element.line);
    node.set("#kind", node.is_remote() ? "remote" : "cluster");
    node.set("#is_dc", id == coordinator ? "true" : "false");
    read_node_attributes(reading, element, node);
    node.capacity = read_amounts(reading, read_settings(reading, element, "utilization", Names::verbatim));
}

/// Clones count these nodes, and rules may name them, so they are added before any resource is read.
void add_connected_nodes(Reading& reading, const Element& holder) {
    for (const Element& element : holder.children) {
        if (element.name == "group") add_connected_nodes(reading, element);
        if (element.name != "primitive") continue;
        if (element.find("provider") == "pacemaker" && element.find("type") == "remote")
            add_remote_node(reading, reading.required(element, "id").text, element.line, Node::Kind::remote);
        else if (const Setting guest =
                     read_settings(reading, element, "meta_attributes", Names::options)["remote-node"])
            add_remote_node(reading, guest.text, guest.line, Node::Kind::guest);
    }
}

bool is_target(const Reading& reading, const Element& level, const Node& node) {
    if (const auto name = level.find("target")) return equal_ignoring_case(*name, node.name);
    if (const auto pattern = level.find("target-pattern"))
        return at_place(reading.configuration.at(level.line, "target-pattern"),
                        [&] { return Regex(*pattern).search(node.name); });
    return node.attribute(reading.required(level, "target-attribute").text) == level.find("target-value");
}

}  // namespace

void read_node_attributes(const Reading& reading, const Element& owner, Node& node) {
    const Settings settings =
        read_settings(reading, owner, "instance_attributes", Names::verbatim, {.node = &node.attributes});
    for (const auto& [name, setting] : settings.values) node.set(name, setting.text, setting.line);
}

int add_remote_node(Reading& reading, std::string_view name, int line, Node::Kind kind) {
    auto& nodes = reading.cluster.nodes;
    const int listed = find_node(nodes, name);
    Node& node = listed != none && nodes[listed].is_remote() ? nodes[listed] : reading.add_node(line, name);
    node.kind = kind;
    node.set("#id", name, line);
    node.set("#kind", kind == Node::Kind::guest ? "container" : "remote");
    node.set("#is_dc", "false");
    return static_cast<int>(&node - nodes.data());
}

void read_nodes(Reading& reading, const Element& section, std::string_view coordinator,
                const Setting& cluster_name) {
    for (const Element* node : section.all("nodes/node")) read_node(reading, *node, coordinator);
    for (const Element* list : section.all("resources")) add_connected_nodes(reading, *list);
    for (Node& node : reading.cluster.nodes) {
        if (cluster_name) node.set("#cluster-name", cluster_name.text, cluster_name.line);
        const std::string_view site =
            node.attribute(node.attributes.contains("site-name") ? "site-name" : "#cluster-name");
        if (!site.empty()) node.set("#site-name", site);
    }
}

void read_fencing_levels(Reading& reading, const Element& section) {
    for (const Element* level : section.all("fencing-topology/fencing-level"))
        for (int node = 0; node < std::ssize(reading.cluster.nodes); ++node) {
            reading.spend(*level);
            if (!is_target(reading, *level, reading.cluster.nodes[node])) continue;
            const auto devices = split(attribute(*level, "devices").text, ", ");
            reading.configuration.fencing_levels.push_back(
                {level->line, node, {devices.begin(), devices.end()}});
        }
}

}  // namespace sharedroot::policy
