#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sharedroot {

struct RegexOptions {
    bool whole = false;  ///< The match must span the text.
    bool ignore_case = false;
};

/// A PCRE2 pattern. Throws Error if it does not compile, or if one match takes too much work.
class Regex {
public:
    explicit Regex(std::string_view pattern, RegexOptions options = {});

    bool search(std::string_view text) const;

    /// The whole match, then each group.
    std::optional<std::vector<std::string>> captures(std::string_view text) const;

private:
    struct Compiled;
    std::shared_ptr<Compiled> compiled_;
};

}  // namespace sharedroot
