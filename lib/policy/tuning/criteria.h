#pragma once

#include "policy/tuning/tune.h"

namespace sharedroot::policy {

/// Plans states of a cluster, with our engine and as its own manager would, and compares each result with
/// the goal's ranked criteria. Throws Error, describing the first state that breaks one.
Verdict check_criteria(Cluster cluster, const Goal& goal);

}  // namespace sharedroot::policy
