#pragma once

#include "policy/plan.h"

namespace sharedroot::policy {

using Sites = std::vector<Presence>;

/// Those of a primitive, or the containers of a bundle.
const std::vector<int>& instances_serving(const ClusterState& state, int resource);

/// Where a primitive runs once the plan is done, its instances together, sorted by node name and role.
Sites placement_of(const Plan& plan, int resource);

/// As placement_of(), without what is only left in place: on a node beyond reach, or failed and blocked.
Sites serving(const Plan& plan, int resource);

bool includes_node(const Sites& sites, int node);
bool any_promoted(const Sites& sites);

/// The one whose failure matters most: a promoted one, else the first.
Presence foremost(const Sites& sites);

/// "n1 (promoted)", "n2"
std::vector<std::string> site_names(const Cluster& cluster, const Sites& sites);

/// The primitives that run on fewer nodes under `after` than under `before`.
std::vector<std::string> set_back(const Plan& before, const Plan& after);

}  // namespace sharedroot::policy
