#pragma once

#include "policy/questions/service.h"

namespace sharedroot::policy {

/// Where a plan runs more than the cluster's own manager would, and how to make the manager do the same.
struct Shortfall {
    struct Loss {
        int resource;
        std::string text;  ///< "pacemaker itself would leave db stopped (REASON)"
    };

    std::vector<Loss> losses;
    std::vector<std::string> changes;  ///< Found to work by planning natively with them; empty if none were.
};

/// The changes in one line, the first few of them in full.
std::string advice_for(const Shortfall& shortfall);

/// Empty for a native plan.
Shortfall native_shortfall(const Plan& plan);

}  // namespace sharedroot::policy
