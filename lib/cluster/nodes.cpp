#include "cluster/nodes.h"

#include <arpa/inet.h>

#include <algorithm>

#include "cluster/keys.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::cluster {
namespace {

/// A name that fits several nodes is left to stand for itself.
Node* find_one(Cluster& cluster, const std::string& name) {
    try {
        return const_cast<Node*>(find_node(cluster, name));
    } catch (const Error&) {
        return nullptr;
    }
}

/// Without a nodeid, corosync takes the node's IPv4 address for it.
std::optional<std::uint32_t> running_id(const Node& node) {
    in_addr address{};
    if (node.id || inet_pton(AF_INET, node.name.c_str(), &address) != 1) return node.id;
    return ntohl(address.s_addr);
}

/// Pacemaker calls a node by its host name where corosync.conf gives only an address, and a host map may
/// lead from any name to a member's.
void add_aliases(Cluster& cluster, const Cib& cib) {
    for (const CibNode& named : cib.nodes) {
        if (named.is_remote || find_one(cluster, named.name)) continue;
        const auto by_id = std::ranges::find(cluster.nodes, named.id, running_id);
        if (named.id && by_id != cluster.nodes.end() && is_address(by_id->name))
            by_id->aliases.push_back(named.name);
        else if (Node* by_port = named.port.empty() ? nullptr : find_one(cluster, named.port))
            by_port->aliases.push_back(named.name);
    }
}

/// The Python agent hashes the name that Pacemaker passes.
Key derived_key(const Cluster& cluster, const Node& node, KeyValue scheme) {
    const std::string* host = host_name_of(node);
    return corosync_key(scheme, cluster.name, host ? *host : node.name, &node - cluster.nodes.data());
}

/// A member that the CIB has and the node list lacks may be one that the CIB lacks, renamed since cib.xml was
/// written. An id that they share settles which.
bool lend_keys_of_renamed(Cluster& cluster, const CibNode& named, const Cib& cib) {
    std::vector<Node*> heirs;
    for (Node& node : cluster.nodes) {
        const auto is_it = [&](const CibNode& other) {
            return other.id == node.id && find_one(cluster, other.name) == &node;
        };
        if (node.id && std::ranges::none_of(cib.nodes, is_it)) heirs.push_back(&node);
    }
    if (const auto same_id = std::ranges::find(heirs, named.id, &Node::id); same_id != heirs.end())
        heirs = {*same_id};
    for (Node* heir : heirs) heir->other_keys.insert(named.keys.begin(), named.keys.end());
    return !heirs.empty();
}

void add_cib_node(Cluster& cluster, const CibNode& named, const Cib& cib) {
    Node* node = find_one(cluster, named.name);
    // A remote node is no member, however like one's its name is.
    if (node && node->id && named.is_remote && !equal_ignoring_case(node->name, named.name)) node = nullptr;
    if (!node && named.id && lend_keys_of_renamed(cluster, named, cib)) return;
    if (!node) node = &cluster.nodes.emplace_back(Node{.name = named.name, .origin = named.origin});
    node->other_keys.insert(named.keys.begin(), named.keys.end());
    if (named.keys.empty() || node->key_source != KeySource::derived) return;
    node->other_keys.insert(node->keys.begin(), node->keys.end());
    node->keys = named.keys;
    node->key_source = KeySource::cib;
}

/// A key made from a name cannot shift to another node, so it is safe to know under any scheme.
void add_hashed_keys(Cluster& cluster, KeyValue scheme) {
    for (Node& node : cluster.nodes) {
        const Key key = corosync_key(KeyValue::hash, cluster.name, node.name, 0);
        if (node.keys.empty() && scheme == KeyValue::hash) node.keys = {key};
        node.other_keys.insert(key);
        for (const std::string& alias : node.aliases)
            if (!is_address(alias))
                node.other_keys.insert(corosync_key(KeyValue::hash, cluster.name, alias, 0));
    }
}

/// A key that the files give to one node is no guess for another.
void drop_colliding_guesses(Cluster& cluster) {
    KeySet given;
    for (const Node& node : cluster.nodes) given.merge(with_trial_keys(node.keys));
    for (Node& node : cluster.nodes)
        std::erase_if(node.other_keys, [&](Key key) { return given.contains(key); });
}

}  // namespace

std::optional<KeyValue> configured_key_value(const Configuration& configuration) {
    return configuration.cib.key_value ? configuration.cib.key_value : configuration.sysconfig.key_value;
}

std::optional<Cluster> cluster_of(const Configuration& configuration, KeyValue scheme) {
    const Cib& cib = configuration.cib;
    Cluster cluster = configuration.node_list.value_or(Cluster{.file = cib.file});
    add_aliases(cluster, cib);
    if (cluster.from_corosync) {
        // A caller's scheme may be one that the other nodes have yet to hear of.
        const KeyValue in_files = configured_key_value(configuration).value_or(KeyValue::id);
        for (Node& node : cluster.nodes) {
            node.keys = {derived_key(cluster, node, scheme)};
            node.other_keys.insert(derived_key(cluster, node, in_files));
        }
        if (scheme == KeyValue::hash) check_nodes(cluster);
    }
    for (const CibNode& named : cib.nodes)
        if (named.can_be_fenced) add_cib_node(cluster, named, cib);
    if (cluster.nodes.empty()) return {};

    // A remote node's key says nothing of how the members get theirs.
    const auto has_given_key = [](const CibNode& named) { return !named.keys.empty() && !named.is_remote; };
    const bool cib_gives_keys = !cib.derives_keys && std::ranges::any_of(cib.nodes, has_given_key);
    for (Node& node : cluster.nodes)
        if (cib_gives_keys && node.key_source == KeySource::derived && !node.keys.empty())
            node.key_source = KeySource::missing_from_cib;
    if (cluster.from_corosync) add_hashed_keys(cluster, scheme);
    drop_colliding_guesses(cluster);
    return cluster;
}

}  // namespace sharedroot::cluster
