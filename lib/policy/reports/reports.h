#pragma once

#include "policy/plan.h"

namespace sharedroot::policy {

std::string plan_as_text(const Plan& plan);
std::string plan_as_json(const Plan& plan);
std::string plan_as_dot(const Plan& plan);

/// Where a primitive runs once the plan is done, its instances together, sorted by node name and role.
std::vector<Presence> placement_of(const Plan& plan, int resource);

/// "start db on n2", "migrate vm to n2", "fence n1"; not yet made printable.
std::string describe(const Situation& situation, const Step& step);

}  // namespace sharedroot::policy
