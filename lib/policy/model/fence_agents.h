#pragma once

#include <algorithm>
#include <string_view>

namespace sharedroot::policy {

/// Whether an agent can cut off a node that hangs. Some wait for an operator, or only observe: fence_kdump
/// succeeds for nothing but a kernel that is dumping.
inline bool fences_by_itself(std::string_view agent) {
    constexpr std::string_view others[] = {"fence_manual", "meatware", "fence_kdump", "external/kdumpcheck",
                                           "fence_heuristics_ping"};
    return std::ranges::none_of(others, [&](std::string_view other) { return agent.ends_with(other); });
}

}  // namespace sharedroot::policy
