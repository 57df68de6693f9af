#include "policy/questions/what_if.h"

#include "policy/questions/names.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

constexpr auto absent = std::string_view::npos;

bool reads(const Condition& condition, std::string_view attribute) {
    return condition.attribute == attribute ||
           std::ranges::any_of(condition.children,
                               [&](const Condition& part) { return reads(part, attribute); });
}

/// Whether the manager, a constraint or a node knows the name.
bool is_known_attribute(const Cluster& cluster, std::string_view name) {
    const Configuration& configuration = *cluster.configuration;
    return std::ranges::count(split("standby maintenance terminate resource-discovery-enabled"), name) > 0 ||
           name.starts_with('#') || FailureAttribute::parse(name) ||
           (name.starts_with("master-") &&
            configuration.find(name.substr(name.find('-') + 1)).resource != none) ||
           std::ranges::any_of(cluster.nodes,
                               [&](const Node& node) { return node.attributes.contains(name); }) ||
           std::ranges::count(configuration.colocations, name, &Colocation::node_attribute) > 0 ||
           std::ranges::any_of(configuration.locations, [&](const Location& location) {
               return location.score_attribute == name || reads(location.condition, name);
           });
}

void suppose_attribute(Cluster& cluster, std::string_view text) {
    const std::size_t colon = text.find(':'), equals = text.find('=', colon);
    if (equals == absent || equals == colon + 1) fail("expected NODE:NAME=VALUE");
    const int node = node_named(cluster, text.substr(0, colon));
    const std::string name(text.substr(colon + 1, equals - colon - 1));
    if (!is_known_attribute(cluster, name))
        own_configuration(cluster).warnings.push_back(
            formatted("--attr {}: no node has the attribute {}, and no constraint reads it", text, name));
    cluster.nodes[node].set(name, text.substr(equals + 1));
}

template <Verb verb>
void suppose_failing(Cluster& cluster, std::string_view text) {
    const std::size_t at = text.rfind('@'), colon = text.find(':', at);
    if (at == absent) fail("expected RESOURCE@NODE or RESOURCE@NODE:TIMES");
    const auto times = colon == absent ? 1 : parse_integer<int>(text.substr(colon + 1));
    if (!times || *times < 1 || *times > infinity) fail("TIMES must be a number from 1 to {}", infinity);
    const Configuration& configuration = *cluster.configuration;
    const int resource =
        primitives_of(configuration, resource_named(configuration, text.substr(0, at))).front();
    const int node = node_named(cluster, text.substr(at + 1, colon - at - 1));
    suppose_failure(cluster, unpack(cluster, {}), {resource, node, verb, *times});
}

template <bool granted>
void suppose_ticket(Cluster& cluster, std::string_view name) {
    if (std::ranges::count(cluster.configuration->tickets, name, &TicketConstraint::ticket) == 0)
        fail("{}: no constraint names the ticket '{}'", cluster.configuration->file, name);
    cluster.tickets[std::string(name)] = {.granted = granted};
}

void suppose_join(Cluster& cluster, std::string_view name) {
    const int index = node_named(cluster, name);
    Node& node = cluster.nodes[index];
    if (node.is_remote()) fail("{} is up whenever its connection runs; ask explain about that", node.name);
    if (!node.member || !node.controller_up) boot_node(cluster, index);
    bring_up(node);
    node.attributes.erase("standby");
}

void suppose_standby(Cluster& cluster, std::string_view name) {
    cluster.nodes[node_named(cluster, name)].set("standby", "true");
}

void suppose_loss(Cluster& cluster, std::string_view name) {
    if (const int node = node_named(cluster, name);
        cluster.nodes[node].member || cluster.nodes[node].is_remote())
        lose_nodes(cluster, {node});
}

void suppose_quorum(Cluster& cluster, std::string_view answer) {
    const auto held = parse_boolean(answer);
    if (!held) fail("expected yes or no");
    cluster.had_quorum |= cluster.quorum;
    cluster.quorum = *held;
}

/// In the order in which they are applied: a node joins before anything can fail on it, and is lost last.
constexpr std::pair<std::string_view, void (*)(Cluster&, std::string_view)> suppositions[] = {
    {"join", suppose_join},
    {"grant", suppose_ticket<true>},
    {"revoke", suppose_ticket<false>},
    {"attr", suppose_attribute},
    {"fail", suppose_failing<Verb::monitor>},
    {"fail-start", suppose_failing<Verb::start>},
    {"fail-stop", suppose_failing<Verb::stop>},
    {"standby", suppose_standby},
    {"lose", suppose_loss},
    {"quorum", suppose_quorum}};

}  // namespace

bool is_what_if(std::string_view flag) {
    return std::ranges::any_of(suppositions, [&](const auto& known) { return known.first == flag; });
}

void suppose(Cluster& cluster, const WhatIfs& what_ifs) {
    for (const auto& known : suppositions)
        for (const auto& given : what_ifs)
            if (given.first == known.first)
                at_place(formatted("--{} {}", given.first, given.second),
                         [&] { known.second(cluster, given.second); });
}

Score failure_count(const ClusterState& state, int resource, int node) {
    Score most = 0;
    for (const int instance : state.instances_of[resource])
        for (const auto& [where, count] : state.instances[instance].failure_counts)
            if (where == node) most = std::max(most, count);
    return most;
}

void suppose_failure(Cluster& cluster, const ClusterState& state, Failure failure) {
    // A new failure must not bring lapsed ones back.
    if (failure_count(state, failure.resource, failure.node) == 0)
        forget_counts(cluster, failure.resource, failure.node);
    bool active = false;
    for (const int instance : state.instances_of[failure.resource])
        for (const Presence& site : state.instances[instance].active) {
            active |= site.node == failure.node;
            failure.promoted |= site.node == failure.node && site.promoted;
        }
    const std::string& id = state.configuration.resources[failure.resource].id;
    if (failure.verb == Verb::stop && !active)
        fail("{} does not run on {}, so it has no stop to fail there", id, cluster.nodes[failure.node].name);
    // A start elsewhere comes after the stop of what runs now, so only its count can be supposed.
    const bool runs_elsewhere =
        !active && std::ranges::any_of(state.instances_of[failure.resource], [&](int instance) {
            return !state.instances[instance].active.empty();
        });
    failure.just_now = failure.verb == Verb::start ? !runs_elsewhere : active;
    add_failure(cluster, failure);
    if (failure.verb != Verb::start || failure.just_now || !state.dialect.failed_start_bans) return;
    // Heartbeat takes the ban from the history, where the stop that cleaned up follows the start.
    for (const Verb verb : {Verb::start, Verb::stop})
        cluster.nodes[failure.node].history.push_back(
            {.subject = {failure.resource},
             .verb = verb,
             .code = verb == Verb::start ? result::error : result::ok});
}

void boot_node(Cluster& cluster, int node) {
    Node& booted = cluster.nodes[node];
    booted.history.clear();
    // Fail counts go with the node's membership. What agents and daemons set is taken to come back.
    std::erase_if(booted.attributes, [](const auto& attribute) {
        return FailureAttribute::parse(attribute.first) || attribute.first == "shutdown" ||
               attribute.first == "terminate";
    });
    bring_up(booted);
    cluster.quorum |= has_quorum(cluster, cluster.nodes);
}

Configuration& own_configuration(Cluster& cluster) {
    const auto copy = std::make_shared<Configuration>(*cluster.configuration);
    cluster.configuration = copy;
    return *copy;
}

}  // namespace sharedroot::policy
