#pragma once

#include "policy/plan.h"

/// What the LUNs say of each node, and what that means for a plan.
namespace sharedroot::policy {

struct StorageFinding {
    int node = none;
    std::string access;  ///< Why it may still be able to write. Empty if it is proven that it cannot.

    bool fenced() const { return access.empty(); }
};

using StorageFindings = std::vector<StorageFinding>;

/// Takes each node that cannot write as fenced. Returns a warning for each that was thought to be up.
std::vector<std::string> credit_fences(Cluster& cluster, const StorageFindings& findings);

/// Blocks the steps that depend on a lost node that may still write. Its fence stays in the plan.
void hold_back(Plan& plan, const StorageFindings& findings);

}  // namespace sharedroot::policy
