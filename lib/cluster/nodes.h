#pragma once

#include "cluster/configuration.h"

namespace sharedroot::cluster {

inline constexpr const char* no_node_list =
    "no node list: neither /etc/cluster/cluster.conf nor /etc/corosync/corosync.conf exists";

/// The scheme that the CIB, or else sysconfig, asks for.
std::optional<KeyValue> configured_key_value(const Configuration& configuration);

/// Every node that the files know, with its keys: the node list under `scheme`, and what the CIB adds.
/// Nothing if they name none. Throws Error if two derived keys collide.
std::optional<Cluster> cluster_of(const Configuration& configuration, KeyValue scheme);

}  // namespace sharedroot::cluster
