#pragma once

#include "cluster/configuration.h"

/// How the agents that we replace derive keys, so that a cluster can change over one node at a time.
namespace sharedroot::cluster {

/// The cluster id that RHEL5's cman makes of a name.
std::uint32_t shift_cluster_id(std::string_view name);

/// The cluster id that RHEL6's cman makes of a name.
std::uint32_t fnv_cluster_id(std::string_view name);

/// printf "%x%.4x" cluster_id node_id
Key cman_key(std::uint32_t cluster_id, std::uint32_t node_id);

/// What the derived keys of one cluster have in common: all but the last four digits.
constexpr std::uint64_t key_prefix(Key key) {
    return static_cast<std::uint64_t>(key) >> 16;
}

/// The Python agent's key; `position` counts from 0 in the node list.
Key corosync_key(KeyValue scheme, std::string_view cluster, std::string_view node, std::size_t position);

/// The key for `node` to register, given the keys already in use: under an ambiguous cluster id it
/// follows the scheme that it, or else most other nodes, have. Throws Error if it has none.
Key key_to_register(const Cluster& cluster, const Node& node, const KeySet& in_use);

}  // namespace sharedroot::cluster
