#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace sharedroot::policy {

using Time = std::int64_t;  ///< Seconds since the epoch.

/// An ISO 8601 calendar, ordinal or week date, with an optional time and offset; local time without one.
std::optional<Time> parse_time(std::string_view text);

/// "2024-05-01 09:30:00Z"
std::string time_text(Time time);

/// Milliseconds in "90", "90s", "2min", "500ms" or "PT1M30S". A bare number is seconds.
std::optional<std::int64_t> parse_interval(std::string_view text);

}  // namespace sharedroot::policy
