#pragma once

#include <string>
#include <vector>

#include "support/command_line.h"

namespace sharedroot::agent {

/// One row of the table from which the flags, the stdin keys, --help, the metadata and the manual come.
struct Option {
    enum class Type { string, boolean, second, integer };

    Flag flag;
    Type type = Type::string;
    std::string default_value;
    std::string old_key;  ///< A deprecated stdin key for the same thing.
    bool required = false;
    bool advertised = true;

    /// Its name on stdin and in the metadata.
    std::string key() const;
};

const std::vector<Option>& options();
std::vector<Flag> flags();

/// Both give each value under its flag's name, with booleans as "1" or "0". They throw Error on bad input.
CommandLine read_arguments(const std::vector<std::string>& arguments);
CommandLine read_stdin(std::string_view text, std::vector<std::string>& warnings);

}  // namespace sharedroot::agent
