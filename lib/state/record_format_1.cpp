#include "state/record_format_1.h"

#include <algorithm>

#include "cluster/keys.h"
#include "state/known_nodes.h"

namespace sharedroot::state {
namespace {

using cluster::KeyValue;

/// Format 1 did not say which file a list came from, or under which key_value, but its keys do.
std::optional<KeyValue> corosync_scheme(const cluster::Cluster& list) {
    if (list.nodes.empty()) return {};
    const cluster::Node& first = list.nodes.front();
    for (const KeyValue scheme : {KeyValue::id, KeyValue::hash})
        if (first.has_key(corosync_key(scheme, list.name, first.name, 0))) return scheme;
    return {};
}

}  // namespace

Record migrated(Format1 old) {
    Record record = std::move(old.shared);
    record.node_name = old.local_node;
    if (old.cluster) old.former_clusters.push_back(*old.cluster);
    bool files_gave_key = false;
    for (const cluster::Cluster& list : old.former_clusters) {
        record.known_nodes = with_members(std::move(record.known_nodes), list);
        for (const cluster::Node& node : list.nodes) {
            if (node.name != old.local_node) continue;
            record.node_id = node.id;
            files_gave_key |= record.key && node.has_key(*record.key);
        }
    }
    if (!files_gave_key) record.key_by_hand = record.key;
    if (!old.cluster) return record;

    const auto scheme = corosync_scheme(*old.cluster);
    old.cluster->from_corosync = scheme.has_value();
    record.configuration->node_list = std::move(old.cluster);
    // It kept the caller's key_value in place of sysconfig's.
    if (scheme == KeyValue::hash) record.key_value = CallersKeyValue{.given = KeyValue::hash};
    return record;
}

}  // namespace sharedroot::state
