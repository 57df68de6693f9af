#include "policy/questions/what_if.h"

#include "policy/questions/names.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

constexpr auto absent = std::string_view::npos;

void suppose_attribute(Cluster& cluster, std::string_view text) {
    const std::size_t colon = text.find(':'), equals = text.find('=', colon);
    if (equals == absent || equals == colon + 1) fail("expected NODE:NAME=VALUE");
    cluster.nodes[node_named(cluster, text.substr(0, colon))].set(
        std::string(text.substr(colon + 1, equals - colon - 1)), text.substr(equals + 1));
}

void suppose_failure(Cluster& cluster, const ClusterState& state, std::string_view text) {
    const std::size_t at = text.rfind('@'), colon = text.find(':', at);
    if (at == absent) fail("expected RESOURCE@NODE or RESOURCE@NODE:TIMES");
    const auto times = colon == absent ? 1 : parse_integer<int>(text.substr(colon + 1));
    if (!times || *times < 1 || *times > infinity) fail("TIMES must be a number from 1 to {}", infinity);
    const Configuration& configuration = state.configuration;
    const int resource =
        primitives_of(configuration, resource_named(configuration, text.substr(0, at))).front();
    suppose_failures(cluster, state, resource, node_named(cluster, text.substr(at + 1, colon - at - 1)),
                     *times);
}

}  // namespace

void suppose(Cluster& cluster, const WhatIfs& what_ifs) {
    const auto each = [](std::string_view flag, const std::vector<std::string>& texts, const auto& apply) {
        for (const std::string& text : texts)
            at_place(formatted("--{} {}", flag, text), [&] { apply(text); });
    };
    each("attr", what_ifs.attributes, [&](const auto& text) { suppose_attribute(cluster, text); });
    each("fail", what_ifs.failures,
         [&](const auto& text) { suppose_failure(cluster, unpack(cluster, {}), text); });
    each("standby", what_ifs.standby,
         [&](const auto& name) { cluster.nodes[node_named(cluster, name)].set("standby", "true"); });
    each("lose", what_ifs.lose, [&](const auto& name) {
        if (const int node = node_named(cluster, name); cluster.nodes[node].member) lose_node(cluster, node);
    });
}

Score failure_count(const ClusterState& state, int resource, int node) {
    Score most = 0;
    for (const int instance : state.instances_of[resource])
        for (const auto& [where, count] : state.instances[instance].failure_counts)
            if (where == node) most = std::max(most, count);
    return most;
}

void suppose_failures(Cluster& cluster, const ClusterState& state, int resource, int node, int times) {
    // A new failure must not bring lapsed ones back.
    if (failure_count(state, resource, node) == 0) forget_counts(cluster, resource, node);
    const bool active = std::ranges::any_of(state.instances_of[resource], [&](int instance) {
        return state.instances[instance].active_on(node);
    });
    add_failures(cluster, resource, node, times, active);
}

void forget_counts(Cluster& cluster, int resource, int node) {
    std::erase_if(cluster.nodes[node].attributes, [&](const auto& attribute) {
        const auto about = parse_failure_attribute(attribute.first);
        return about && cluster.configuration->find(about->subject).resource == resource;
    });
}

void clean_up(Cluster& cluster, int resource, int node) {
    forget_counts(cluster, resource, node);
    std::erase_if(cluster.nodes[node].history, [&](const Operation& entry) {
        return entry.subject.resource == resource && is_failure(entry);
    });
}

void confirm_fenced(Cluster& cluster, int node) {
    Plan fence{unpack(cluster, {})};
    fence.transition.steps.push_back({.action = Step::Action::fence, .node = node});
    cluster = apply_plan(fence);
}

void boot_node(Cluster& cluster, int node) {
    Node& booted = cluster.nodes[node];
    booted.history.clear();
    booted.seen = booted.member = booted.controller_up = booted.expected_up = true;
    booted.shutting_down = false;
    booted.join = Node::Join::member;
    cluster.quorum |= 2 * std::ranges::count_if(cluster.nodes, &Node::member) > std::ssize(cluster.nodes);
}

Configuration& own_configuration(Cluster& cluster) {
    const auto copy = std::make_shared<Configuration>(*cluster.configuration);
    cluster.configuration = copy;
    return *copy;
}

Cluster settled(Cluster cluster, Mode mode) {
    constexpr int most_rounds = 8;  // A native manager may never come to rest.
    for (int round = 0; round < most_rounds; ++round) {
        const Plan plan = make_plan(cluster, {.native = mode.native});
        if (plan.transition.steps.empty()) break;
        cluster = apply_plan(plan);
    }
    return cluster;
}

std::optional<FailureAttribute> parse_failure_attribute(std::string_view name) {
    const bool is_count = name.starts_with("fail-count-");
    const std::string_view prefix = is_count ? "fail-count-" : "last-failure-";
    if (!name.starts_with(prefix)) return {};
    name.remove_prefix(prefix.size());
    const std::size_t hash = name.find('#');
    return FailureAttribute{is_count, name.substr(0, hash), hash == absent ? "" : name.substr(hash + 1)};
}

std::vector<std::string> monitors_of(const Resource& resource) {
    if (resource.monitor_intervals.empty()) return {"monitor_10000"};
    std::vector<std::string> names;
    names.reserve(resource.monitor_intervals.size());
    for (const std::int64_t interval : resource.monitor_intervals)
        names.push_back(formatted("monitor_{}", interval));
    return names;
}

std::string count_attribute(const Configuration& configuration, std::string_view id,
                            std::string_view operation) {
    return configuration.options.counts_per_operation ? formatted("fail-count-{}#{}", id, operation)
                                                      : formatted("fail-count-{}", id);
}

bool is_failure(const Operation& entry) {
    using namespace result;
    if (entry.status == Operation::Status::pending || entry.status == Operation::Status::cancelled)
        return false;
    if (entry.code == not_running) return entry.verb != Verb::monitor || entry.interval > 0;
    return entry.code != ok && entry.code != promoted && entry.code != degraded &&
           entry.code != degraded_promoted;
}

}  // namespace sharedroot::policy
