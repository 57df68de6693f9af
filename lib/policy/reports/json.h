#pragma once

#include <nlohmann/json.hpp>

#include "policy/questions/service.h"

namespace sharedroot::policy {

using Json = nlohmann::json;

Json sites_as_json(const Cluster& cluster, const Sites& sites);

/// One line. Bytes that are not UTF-8 are replaced.
std::string dumped(const Json& json);

}  // namespace sharedroot::policy
