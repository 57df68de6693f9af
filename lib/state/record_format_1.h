#pragma once

#include "state/record.h"

namespace sharedroot::state {

/// The record of release 0.1.0.
struct Format1 {
    Record shared;  ///< The fields that have not changed since.
    std::optional<cluster::Cluster> cluster;
    std::vector<cluster::Cluster> former_clusters;  ///< Earlier node lists that gave some node other keys.
    std::string local_node;
};

Record migrated(Format1 old);

}  // namespace sharedroot::state
