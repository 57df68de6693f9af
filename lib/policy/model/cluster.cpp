#include "policy/model/cluster.h"

#include "policy/model/failures.h"
#include "support/text.h"

namespace sharedroot::policy {

std::string_view Node::attribute(std::string_view key) const {
    const auto found = attributes.find(key);
    return found == attributes.end() ? std::string_view() : found->second;
}

int Node::line_of(std::string_view key) const {
    const auto found = attribute_lines.find(key);
    return found == attribute_lines.end() ? 0 : found->second;
}

void Node::set(const std::string& key, std::string_view value, int source_line) {
    attributes[key] = value;
    attribute_lines[key] = source_line;
    configured.erase(key);
}

int find_node(const std::vector<Node>& nodes, std::string_view name) {
    const auto found =
        std::ranges::find_if(nodes, [&](const Node& node) { return equal_ignoring_case(node.name, name); });
    return found == nodes.end() ? none : static_cast<int>(found - nodes.begin());
}

bool Operation::failed() const {
    using namespace result;
    if (status == Status::pending || status == Status::cancelled) return false;
    if (status != Status::done) return true;
    const int plain = code == degraded ? ok : code == degraded_promoted ? promoted : code;
    if (plain != ok && plain != not_running && plain != promoted) return true;
    if (plain == expected || is_probe()) return false;
    if (expected != none) return true;
    // Old entries do not say what was expected.
    if (plain == promoted) return verb != Verb::monitor;
    return plain == not_running && verb != Verb::stop;
}

void bring_up(Node& node) {
    node.seen = node.member = node.controller_up = node.expected_up = true;
    node.shutting_down = node.was_fenced = false;
    node.join = Node::Join::member;
}

void confirm_fenced(Node& node) {
    node.history.clear();
    node.seen = node.was_fenced = true;
    node.member = node.controller_up = node.expected_up = false;
    node.join = Node::Join::down;
}

void assume_promotion_scores(Cluster& cluster) {
    constexpr const char* healthy = "1000";
    const Configuration& configuration = *cluster.configuration;
    for (int index = 0; index < std::ssize(configuration.resources); ++index) {
        const Resource& resource = configuration.resources[index];
        const auto runs_it = [&](const Node& node) { return last_seen_running(node, index); };
        if (resource.kind == Resource::Kind::primitive &&
            configuration.resources[configuration.top_of(index)].promotable &&
            std::ranges::none_of(cluster.nodes, runs_it))
            for (Node& node : cluster.nodes) node.attributes.emplace("master-" + resource.id, healthy);
    }
}

bool has_quorum(const Cluster& cluster, const std::vector<Node>& before) {
    const Voting& voting = cluster.voting;
    std::int64_t all = voting.arbiter, present = 0;
    int voters = 0;
    for (const Node& node : cluster.nodes) {
        if (node.is_remote()) continue;
        ++voters;
        all += node.votes;
        present += node.member ? node.votes : 0;
    }
    if (std::ranges::none_of(cluster.nodes,
                             [](const Node& node) { return node.member && !node.is_remote(); }))
        return false;
    if (voting.known ? voting.two_node : voters == 2) return true;
    const std::int64_t surplus =
        2 * (present + voting.arbiter) - std::max<std::int64_t>(all, voting.expected);
    if (surplus != 0) return surplus > 0;
    const auto decider =
        std::ranges::find_if(voting.tie_breakers, [&](int node) { return before[node].member; });
    return decider != voting.tie_breakers.end() && cluster.nodes[*decider].member;
}

void lose_nodes(Cluster& cluster, const std::vector<int>& lost) {
    const std::vector<Node> before =
        cluster.voting.tie_breakers.empty() ? std::vector<Node>() : cluster.nodes;
    for (const int index : lost) {
        Node& node = cluster.nodes[index];
        node.member = node.controller_up = node.shutting_down = false;
        node.join = Node::Join::down;
        if (node.connection == none) continue;
        // The cluster learns of a remote node's loss from the monitor of its connection.
        for (int host = 0; host < std::ssize(cluster.nodes); ++host)
            if (last_seen_running(cluster.nodes[host], node.connection))
                add_failure(cluster, {.resource = node.connection, .node = host});
    }
    if (std::ranges::all_of(lost, [&](int node) { return cluster.nodes[node].is_remote(); })) return;
    cluster.had_quorum |= cluster.quorum;
    cluster.quorum &= has_quorum(cluster, before);
}

}  // namespace sharedroot::policy
