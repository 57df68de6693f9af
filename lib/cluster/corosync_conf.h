#pragma once

#include "cluster/configuration.h"

namespace sharedroot::cluster {

/// Reads the cluster's name and node list from corosync.conf. Throws Error with the line.
Cluster parse_corosync_conf(std::string_view text, const std::string& file, KeyValue scheme);

}  // namespace sharedroot::cluster
