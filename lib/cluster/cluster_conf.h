#pragma once

#include "cluster/configuration.h"

namespace sharedroot::cluster {

/// Reads cman's cluster.conf. `running_id` is the cluster id of a running cman. Throws Error with the line.
Cluster parse_cluster_conf(std::string_view text, const std::string& file,
                           std::optional<std::uint32_t> running_id = {});

/// Whether a <fencedevice> calls us, whatever else is wrong with the file's nodes.
bool configures_our_agent(std::string_view text, const std::string& file);

}  // namespace sharedroot::cluster
