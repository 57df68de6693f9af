#pragma once

#include "cluster/cman.h"
#include "cluster/configuration.h"

namespace sharedroot::cluster {

/// Which node this machine is, going by the kernel command line, OSR's node id file, cman, its MACs, its
/// host name and its addresses, in that order. Throws Error if nothing fits, or if two nodes do.
const Node& identify_local_node(const Cluster& cluster, const Sysroot& sysroot,
                                const std::optional<CmanStatus>& cman, const FreezeGuard& guard);

}  // namespace sharedroot::cluster
