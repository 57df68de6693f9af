#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sharedroot {

struct Flag {
    std::string name;  ///< Without its dashes.
    char letter = 0;
    std::string value;  ///< What the help calls its value; empty if it takes none.
    std::string help;
};

struct CommandLine {
    /// Each flag by its full name, in the order given. One that takes no value has "1".
    std::vector<std::pair<std::string, std::string>> flags;
    std::vector<std::string> words;

    /// The last value given, or null.
    const std::string* find(std::string_view name) const;

    /// The last value, unless that is blank.
    std::optional<std::string> given(std::string_view name) const;

    bool has(std::string_view name) const { return find(name) != nullptr; }
};

/// Takes unique prefixes of long names. Throws Error for an unknown flag or a missing value.
CommandLine parse_command_line(const std::vector<std::string>& arguments, const std::vector<Flag>& flags);

/// The option list of --help.
std::string describe_flags(const std::vector<Flag>& flags);

}  // namespace sharedroot
