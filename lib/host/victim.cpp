#include "host/victim.h"

namespace sharedroot::host {
namespace {

using NodeLists = std::vector<const cluster::Cluster*>;

NodeLists recorded_lists(Host& host) {
    NodeLists lists;
    const auto& past = host.record().configuration;
    if (past && past->cluster) lists.push_back(&*past->cluster);
    for (const cluster::Cluster& former : host.record().former_clusters) lists.push_back(&former);
    return lists;
}

/// The node list as it is now, then as this boot has known it.
NodeLists node_lists(Host& host) {
    NodeLists lists = recorded_lists(host);
    if (host.configuration().cluster) lists.insert(lists.begin(), &*host.configuration().cluster);
    return lists;
}

}  // namespace

Victim victim_with_key(Host& host, Key key, const std::string& said_to_be) {
    Victim victim{.keys = {key, trial_key(key)}, .label = host.describe(key)};
    for (const cluster::Cluster* list : said_to_be.empty() ? NodeLists{} : recorded_lists(host))
        if (const cluster::Node* node = find_node(*list, said_to_be))
            victim.recorded_keys.insert(node->keys.begin(), node->keys.end());
    return victim;
}

Victim victim_named(Host& host, const std::string& name) {
    const auto lists = node_lists(host);
    if (lists.empty())
        fail("cannot derive the key of '{}': {}", name, host.configuration().why_no_local_node);
    Victim victim;
    for (const cluster::Cluster* list : lists) {
        const cluster::Node* node = find_node(*list, victim.name.empty() ? name : victim.name);
        if (!node) continue;
        if (victim.name.empty()) victim.label = victim.name = node->name;
        victim.keys.merge(with_trial_keys(node->keys));
    }
    if (victim.name.empty()) node_named(*lists.front(), name);

    // Removing a node from corosync.conf shifts the keys of those after it, but not what they registered.
    for (const cluster::Cluster* list : lists)
        for (const Key key : victim.keys)
            if (const cluster::Node* owner = owner_of(*list, key);
                owner && owner != find_node(*list, victim.name) && find_node(*lists.front(), owner->name))
                fail(
                    "{}: key {} may be {}'s or {}'s, since the node list has changed in this boot; "
                    "give the key, or reboot the nodes in turn",
                    lists.front()->file, hex(key), victim.name, owner->name);
    return victim;
}

KeySet accounted_keys(Host& host) {
    KeySet keys = host.configuration().sysconfig.foreign_keys;
    for (const cluster::Cluster* list : node_lists(host))
        for (const cluster::Node& node : list->nodes) keys.merge(with_trial_keys(node.keys));
    if (host.record().key) keys.merge(with_trial_keys(std::vector{*host.record().key}));
    return keys;
}

}  // namespace sharedroot::host
