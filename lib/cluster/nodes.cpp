#include "cluster/nodes.h"

#include <algorithm>

#include "cluster/keys.h"
#include "support/error.h"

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

/// Where corosync.conf gives only an address, Pacemaker calls the node by its host name.
void add_host_names(Cluster& cluster, const Cib& cib) {
    for (const CibNode& named : cib.nodes) {
        const auto node = std::ranges::find(cluster.nodes, named.id, &Node::id);
        if (named.id && node != cluster.nodes.end() && is_address(node->name) &&
            !find_one(cluster, named.name))
            node->aliases.push_back(named.name);
    }
}

/// A member that the CIB has and the node list lacks may be one that the CIB lacks, renamed since cib.xml was
/// written. An id that they share settles which.
bool lend_keys_of_renamed(Cluster& cluster, const CibNode& named, const Cib& cib) {
    std::vector<Node*> heirs;
    for (Node& node : cluster.nodes) {
        const auto is_it = [&](const CibNode& other) {
            return other.id && find_one(cluster, other.name) == &node;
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
    if (!node && named.id && lend_keys_of_renamed(cluster, named, cib)) return;
    if (!node) node = &cluster.nodes.emplace_back(Node{.name = named.name, .origin = named.origin});
    node->other_keys.insert(named.keys.begin(), named.keys.end());
    if (named.keys.empty() || node->key_source != KeySource::derived) return;
    node->other_keys.insert(node->keys.begin(), node->keys.end());
    node->keys = {named.keys.front()};
    node->key_source = KeySource::cib;
}

/// A key made from a name cannot shift to another node, so it is safe to know under any scheme.
void add_hashed_keys(Cluster& cluster, KeyValue scheme) {
    for (Node& node : cluster.nodes) {
        const Key key = corosync_key(KeyValue::hash, cluster.name, node.name, 0);
        if (node.keys.empty() && scheme == KeyValue::hash) node.keys = {key};
        node.other_keys.insert(key);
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
    if (cluster.from_corosync) {
        std::size_t position = 0;
        // A caller's scheme may be one that the other nodes have yet to hear of.
        const KeyValue in_files = configured_key_value(configuration).value_or(KeyValue::id);
        for (Node& node : cluster.nodes) {
            node.keys = {corosync_key(scheme, cluster.name, node.name, position)};
            node.other_keys.insert(corosync_key(in_files, cluster.name, node.name, position++));
        }
        if (scheme == KeyValue::hash) check_nodes(cluster);
    }
    add_host_names(cluster, cib);
    for (const CibNode& named : cib.nodes)
        if (named.can_be_fenced) add_cib_node(cluster, named, cib);
    if (cluster.nodes.empty()) return {};

    const bool cib_gives_keys = std::ranges::count(cluster.nodes, KeySource::cib, &Node::key_source) > 0;
    for (Node& node : cluster.nodes)
        if (cib_gives_keys && node.key_source == KeySource::derived && !node.keys.empty())
            node.key_source = KeySource::missing_from_cib;
    if (cluster.from_corosync) add_hashed_keys(cluster, scheme);
    drop_colliding_guesses(cluster);
    return cluster;
}

}  // namespace sharedroot::cluster
