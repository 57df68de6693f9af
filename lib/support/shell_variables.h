#pragma once

#include <map>
#include <string>
#include <string_view>

namespace sharedroot {

struct ShellVariable {
    std::string value;
    int line = 0;
    std::string doubt;  ///< Why only a shell could tell its value; empty if `value` is certain.
};

/// A name that no variable can have, for the last line that sources another file.
inline constexpr const char* sourced_file = ".";

/// The variables that sourcing `text` would set, found without executing any of it. Throws Error, with
/// the line, if a quote is never closed.
std::map<std::string, ShellVariable> parse_shell_variables(std::string_view text, const std::string& file);

}  // namespace sharedroot
