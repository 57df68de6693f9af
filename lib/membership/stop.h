#pragma once

#include "membership/context.h"
#include "membership/facts.h"

namespace sharedroot::membership {

// Each returns what it did, or in a dry run would do, one line for each LUN.

/// Unregisters wherever that is safe. A fenced node keeps its record, and gets Error.
std::vector<std::string> stop(Context& context);

/// Retires a LUN for the rest of this boot. `name` is its WWID, or any device on it.
std::vector<std::string> forget(Context& context, const std::string& name);

/// Removes every key and reservation from `luns`, which unfences every node.
std::vector<std::string> clear(Context& context, const fencing::LunList& luns);

}  // namespace sharedroot::membership
