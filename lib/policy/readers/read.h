#pragma once

#include "policy/model/cluster.h"

namespace sharedroot::policy {

struct ReadOptions {
    std::optional<Time> now;  ///< Otherwise the date that the file records, or the clock.
    std::string status_file;  ///< The output of `clustat -x`, for a cluster.conf.
};

/// Reads a Heartbeat 2 CIB, a Pacemaker CIB or a cluster.conf; "-" is standard input.
/// Throws Error, naming file, line and cause, on anything wrong or not modelled.
Cluster read_cluster(const std::string& path, const ReadOptions& options = {});
Cluster read_cluster_text(std::string_view text, const std::string& name, const ReadOptions& options = {});

}  // namespace sharedroot::policy
