#pragma once

#include "policy/readers/reading.h"

namespace sharedroot::policy {

/// Reads cluster.conf, with every node up and no service running. A service is one resource.
void read_rgmanager(Reading& reading, const Element& root);

/// Replaces that state with the one that `clustat -x` wrote to `file`.
void read_clustat(Reading& reading, const Element& root, const std::string& file);

}  // namespace sharedroot::policy
