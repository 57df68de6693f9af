#pragma once

#include "policy/tuning/tune.h"
#include "support/xml.h"

namespace sharedroot::policy {

inline constexpr Score member_stickiness = 100;

/// The location constraints that meet a goal, for resources whose stickiness adds up to `stickiness`.
std::vector<xml::Element> tuned_locations(const Cluster& cluster, const Goal& goal, Score stickiness);

/// The node attributes in which a primitive's failures are counted one by one.
std::vector<std::string> counters_of(const Configuration& configuration, int primitive);

}  // namespace sharedroot::policy
