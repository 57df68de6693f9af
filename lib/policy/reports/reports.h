#pragma once

#include "policy/questions/service.h"
#include "policy/questions/shortfall.h"
#include "policy/questions/storage.h"

namespace sharedroot::policy {

std::string plan_as_text(const Plan& plan, const StorageFindings& storage = {},
                         const Shortfall& shortfall = {});
std::string plan_as_json(const Plan& plan, const StorageFindings& storage = {},
                         const Shortfall& shortfall = {});
std::string plan_as_dot(const Plan& plan);

/// A shell script. Throws Error if a name in it holds a control character.
std::string plan_as_commands(const Plan& plan);

/// "start db on n2", "migrate vm to n2", "fence n1"; not yet made printable.
std::string describe(const ClusterState& state, const Step& step);

}  // namespace sharedroot::policy
