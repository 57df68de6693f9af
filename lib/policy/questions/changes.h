#pragma once

#include <functional>

#include "policy/questions/causes.h"

namespace sharedroot::policy {

/// One thing that an administrator could do. It edits a cluster, and that cluster's own configuration.
struct Change {
    std::string text;
    std::function<void(Cluster&, Configuration&)> apply;
};

/// What might help the resources of a chain, the mildest first. None of them turns off fencing or quorum,
/// overrules an agent about promotion, or parts a resource from its data.
std::vector<Change> possible_changes(const Plan& plan, const std::vector<Holdup>& chain);

}  // namespace sharedroot::policy
