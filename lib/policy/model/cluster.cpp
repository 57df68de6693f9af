#include "policy/model/cluster.h"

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
}

int find_node(const std::vector<Node>& nodes, std::string_view name) {
    const auto found =
        std::ranges::find_if(nodes, [&](const Node& node) { return equal_ignoring_case(node.name, name); });
    return found == nodes.end() ? none : static_cast<int>(found - nodes.begin());
}

void lose_node(Cluster& cluster, int node) {
    Node& lost = cluster.nodes[node];
    lost.member = lost.controller_up = lost.shutting_down = false;
    lost.join = Node::Join::down;
    const auto left = static_cast<std::size_t>(std::ranges::count_if(cluster.nodes, &Node::member));
    cluster.had_quorum |= cluster.quorum;
    cluster.quorum &= 2 * left > cluster.nodes.size() || (cluster.nodes.size() == 2 && left == 1);
}

void add_failures(Cluster& cluster, int resource, int node, int times, bool active) {
    const Configuration& configuration = *cluster.configuration;
    const Resource& failing = configuration.resources[resource];
    Node& host = cluster.nodes[node];

    Operation failure{.subject = {resource},
                      .code = result::error,
                      .expected = result::ok,
                      .interval = 10'000,
                      .when = cluster.now};
    if (!failing.monitor_intervals.empty()) failure.interval = failing.monitor_intervals.front();
    for (const FailurePolicy& policy : failing.failure_policies)
        if (policy.verb == Verb::monitor && policy.interval > 0) failure.interval = policy.interval;
    auto position = host.history.end();
    for (auto entry = host.history.begin(); entry != host.history.end(); ++entry) {
        if (entry->subject.resource != resource || entry->code == result::not_running) continue;
        failure.subject = entry->subject;
        failure.call = entry->call + 1;
        position = entry + 1;
    }
    if (active) host.history.insert(position, failure);

    std::string suffix = failing.id;
    if (configuration.options.counts_per_operation) suffix += "#monitor_" + std::to_string(failure.interval);
    const Score before = parse_score(host.attribute("fail-count-" + suffix)).value_or(0);
    host.set("fail-count-" + suffix, score_text(add_scores(before, clamped(times))));
    host.set("last-failure-" + suffix, std::to_string(cluster.now));
}

}  // namespace sharedroot::policy
