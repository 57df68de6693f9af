#pragma once

#include "policy/questions/causes.h"

namespace sharedroot::policy {

/// Changes that run a resource, as planning again with them has shown.
struct Remedy {
    std::vector<std::string> changes;
    Sites sites;                     ///< Where it then runs.
    std::vector<std::string> costs;  ///< What then stops.
    bool fewest =
        false;  ///< Every smaller set of the changes considered was tried. Otherwise none can be left out.
};

/// For the first resource of the chain. The plan must have been made with Mode::explain.
std::optional<Remedy> find_remedy(const Plan& plan, const std::vector<Holdup>& chain);

}  // namespace sharedroot::policy
