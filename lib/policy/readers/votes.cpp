#include "policy/readers/votes.h"

#include "cluster/corosync_conf.h"

namespace sharedroot::policy {
namespace {

struct CorosyncNode {
    std::string origin;
    std::vector<std::string> names;  ///< Its name and its addresses.
    std::optional<std::uint32_t> id;
    int votes = 1;
};

/// A CIB knows a node by corosync's node id; failing that, by a name.
int node_for(const std::vector<Node>& nodes, const CorosyncNode& listed) {
    for (const std::string& name : listed.names)
        if (const int node = find_node(nodes, name); node != none) return node;
    for (int node = 0; node < std::ssize(nodes); ++node)
        if (listed.id && parse_integer<std::uint32_t>(nodes[node].attribute("#id")) == listed.id) return node;
    return none;
}

/// `choice` is "lowest", "highest" or a list of node ids.
std::vector<int> tie_breakers(std::string_view choice, const std::map<std::uint32_t, int>& nodes_by_id) {
    if (nodes_by_id.empty()) return {};
    if (choice.empty() || choice == "lowest") return {nodes_by_id.begin()->second};
    if (choice == "highest") return {nodes_by_id.rbegin()->second};
    std::vector<int> nodes;
    for (const std::string_view id : split(choice))
        if (const auto found = nodes_by_id.find(parse_integer<std::uint32_t>(id).value_or(0));
            found != nodes_by_id.end())
            nodes.push_back(found->second);
    return nodes;
}

int number_in(std::string_view value, std::string_view name, const std::string& origin) {
    const auto number = parse_integer<std::uint16_t>(trimmed(value.substr(0, value.find('#'))));
    if (!number) fail("{}: {} is '{}'; expected a number", origin, name, value);
    return *number;
}

}  // namespace

void read_cman_votes(Reading& reading, const Element& root) {
    Voting& voting = reading.cluster.voting;
    voting.known = true;
    auto& nodes = reading.cluster.nodes;
    const auto listed = root.all("clusternodes/clusternode");
    int total = 0;
    for (const Element* entry : listed) {
        const int votes = reading.count(attribute(*entry, "votes"), 1);
        total = add_scores(total, clamped(votes));
        if (const int node = find_node(nodes, attribute(*entry, "name").text); node != none)
            nodes[node].votes = votes;
    }
    for (const Element* cman : root.all("cman")) {
        voting.expected = reading.count(attribute(*cman, "expected_votes"), 0);
        voting.two_node = reading.count(attribute(*cman, "two_node"), 0) != 0 && listed.size() == 2;
    }
    for (const Element* disk : root.all("quorumd"))
        voting.arbiter = reading.count(attribute(*disk, "votes"), static_cast<int>(listed.size()) - 1);
    voting.expected = std::max(voting.expected, add_scores(total, clamped(voting.arbiter)));
}

void read_corosync_votes(Reading& reading, std::string_view text, const std::string& file) {
    if (trimmed(text).empty()) fail("{}: there is nothing in it", file);
    std::vector<CorosyncNode> listed;
    std::map<std::string, std::pair<std::string, std::string>, std::less<>> quorum;  // Value and origin.
    cluster::visit_corosync_conf(text, file, [&](const cluster::CorosyncLine& line) {
        if (line.section.starts_with("quorum"))
            quorum[formatted("{}.{}", line.section, line.name)] = {std::string(line.value), line.origin};
        if (line.section != "nodelist.node") return;
        if (line.opens_section()) listed.push_back({line.origin});
        if (line.name == "name" || line.name.ends_with("_addr")) listed.back().names.emplace_back(line.value);
        if (line.name == "nodeid") listed.back().id = parse_integer<std::uint32_t>(line.value);
        if (line.name == "quorum_votes") listed.back().votes = number_in(line.value, line.name, line.origin);
    });
    const auto number = [&](std::string_view name, int fallback) {
        const auto found = quorum.find(name);
        return found == quorum.end() ? fallback : number_in(found->second.first, name, found->second.second);
    };

    auto& nodes = reading.cluster.nodes;
    std::map<std::uint32_t, int> nodes_by_id;
    // Without a node list, as with multicast, every member has the one vote.
    for (Node& node : nodes) node.votes = listed.empty() ? 1 : 0;
    int total = 0;
    for (const CorosyncNode& entry : listed) {
        total += entry.votes;
        const int node = node_for(nodes, entry);
        if (node == none) {
            reading.configuration.warnings.push_back(entry.origin +
                                                     ": this node is not in the CIB, so it counts as down");
            continue;
        }
        nodes[node].votes = entry.votes;
        nodes_by_id[entry.id.value_or(node + 1)] = node;
    }
    if (!listed.empty() && nodes_by_id.empty())
        fail("{}: none of its nodes is in {}", file, reading.configuration.file);

    const auto members = static_cast<int>(
        listed.empty() ? std::ranges::count(nodes, Node::Kind::member, &Node::kind) : std::ssize(listed));
    Voting& voting = reading.cluster.voting = {.known = true};
    const bool has_device = quorum.contains("quorum.device.model");
    if (has_device)
        voting.arbiter = number("quorum.device.votes",
                                quorum["quorum.device.net.algorithm"].first == "lms" ? members - 1 : 1);
    voting.expected = std::max(number("quorum.expected_votes", 0), total + voting.arbiter);
    // corosync drops two_node beside a device or a tie-breaker, and for any other number of nodes.
    if (number("quorum.auto_tie_breaker", 0) != 0 && !has_device)
        voting.tie_breakers = tie_breakers(quorum["quorum.auto_tie_breaker_node"].first, nodes_by_id);
    else
        voting.two_node = number("quorum.two_node", 0) != 0 && members == 2 && !has_device;
    if (number("quorum.last_man_standing", 0) != 0)
        reading.configuration.warnings.push_back(
            quorum["quorum.last_man_standing"].second +
            ": last_man_standing is not counted on: nodes are lost together");
}

}  // namespace sharedroot::policy
