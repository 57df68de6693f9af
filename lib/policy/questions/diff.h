#pragma once

#include "policy/questions/movements.h"
#include "policy/questions/rehearse.h"

namespace sharedroot::policy {

/// What putting one configuration in the place of another would do.
struct Comparison {
    std::vector<Movement> movements;
    std::vector<Fault> broken, mended;  ///< Those of only the new rehearsal, and of only the old.
};

/// The status is that of `old`, once its own plans are done. Of `changed`, only the configuration counts.
Comparison compare(const Cluster& old, const Cluster& changed, Mode mode, const RehearsalOptions& options);

}  // namespace sharedroot::policy
