#pragma once

// Only fmt's light front end is included; its engine is compiled once, in format.cpp.
#define FMT_ASSERT(condition, message) static_cast<void>(0)
#include <fmt/core.h>

#include <string>

namespace sharedroot {

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments);

/// fmt::format, for strings and numbers.
template <class... Args>
std::string formatted(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
    return format_erased(pattern, fmt::make_format_args(arguments...));
}

}  // namespace sharedroot
