#pragma once

#include "policy/readers/reading.h"

namespace sharedroot::policy {

/// Reads the nodes and services of cluster.conf. A service is one resource.
void read_rgmanager(Reading& reading, const Element& root);

/// Reads the state that `clustat -x` wrote to `file`.
void read_clustat(Reading& reading, const Element& root, const std::string& file);

}  // namespace sharedroot::policy
