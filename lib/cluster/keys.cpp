#include "cluster/keys.h"

#include <algorithm>

#include "support/error.h"
#include "support/md5.h"

namespace sharedroot::cluster {
namespace {

std::string md5_prefix(std::string_view text) {
    return md5_hex(text).substr(0, 4);
}

}  // namespace

std::uint32_t shift_cluster_id(std::string_view name) {
    std::uint32_t value = 0;
    for (const unsigned char byte : name) value = 2 * value + byte;
    return value & 0xffff;
}

std::uint32_t fnv_cluster_id(std::string_view name) {
    std::uint32_t value = 0x811c9dc5;
    for (const unsigned char byte : name) value = (value ^ byte) * 0x01000193;
    return (value >> 16) ^ (value & 0xffff);
}

Key cman_key(std::uint32_t cluster_id, std::uint32_t node_id) {
    return parse_key(formatted("{:x}{:04x}", cluster_id, node_id));
}

Key corosync_key(KeyValue scheme, std::string_view cluster, std::string_view node, std::size_t position) {
    // The position is written in decimal and read as hexadecimal.
    return parse_key(md5_prefix(cluster) +
                     (scheme == KeyValue::hash ? md5_prefix(node) : formatted("{:04}", position)));
}

Key key_to_register(const Cluster& cluster, const Node& node, const KeySet& in_use) {
    if (node.keys.empty())
        fail("{}: node '{}' has no key; give it one in pcmk_host_map, or use key_value=hash", node.origin,
             node.name);
    if (!cluster.ambiguous_id || node.keys.size() == 1) return node.keys.front();
    const auto support = [&](std::size_t scheme) {
        const auto follows = [&](const Node& other) {
            return other.keys.size() == node.keys.size() && in_use.contains(other.keys[scheme]);
        };
        return std::pair(follows(node), std::ranges::count_if(cluster.nodes, follows));
    };
    std::size_t best = 0;
    for (std::size_t scheme = 1; scheme < node.keys.size(); ++scheme)
        if (support(scheme) > support(best)) best = scheme;
    return node.keys[best];
}

}  // namespace sharedroot::cluster
