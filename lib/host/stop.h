#pragma once

#include "host/targets.h"

namespace sharedroot::host {

// Each returns what it did, or in a dry run would do, one line for each LUN.

/// Unregisters wherever that is safe. A fenced node keeps its record, and gets Error.
std::vector<std::string> stop(Host& host);

/// Drops a retired LUN from the record.
std::vector<std::string> forget(Host& host, const std::string& wwid);

/// Removes every key and reservation from `targets`, which unfences every node.
std::vector<std::string> clear(Host& host, const Targets& targets);

}  // namespace sharedroot::host
