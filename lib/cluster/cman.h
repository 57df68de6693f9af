#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "support/freeze_guard.h"

namespace sharedroot::cluster {

struct CmanStatus {
    std::uint32_t cluster_id = 0, node_id = 0;
    std::string cluster_name, node_name;
};

/// Nothing unless the output of `cman_tool status` has both ids.
std::optional<CmanStatus> parse_cman_status(std::string_view output);

/// That output; empty if cman is not installed, not running or not answering.
std::string ask_cman(const FreezeGuard& guard);

}  // namespace sharedroot::cluster
