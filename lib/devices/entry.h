#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cluster/configuration.h"
#include "support/regex.h"

namespace sharedroot::devices {

inline constexpr std::size_t max_entries = 8192;

/// One item of a device list.
struct Entry {
    enum class Kind { path, accept, reject, volume_group, clustered_groups };

    Kind kind = Kind::path;
    std::string text;     ///< As written; the record remembers its matches under this.
    std::string pattern;  ///< Without a filter's letter and delimiters; or a volume group's name.
    std::string origin;
};

/// The WWIDs that each entry has matched, by the entry's text; and those of each PV that LVM has shown.
using Matches = std::map<std::string, std::set<std::string>>;

inline constexpr std::string_view volume_prefix = "physical volume ";

/// Throws Error, with the list's origin, for a filter that is not closed.
std::vector<Entry> parse_entries(const cluster::DeviceList& list);

/// The entry as a regular expression. Throws Error, with its origin, if it does not compile.
Regex compile(const Entry& entry);

/// Advice to add to a message, if the entry looks like a shell glob.
std::string glob_hint(const Entry& entry);

/// Whether PCRE2 would read more in it than its own letters.
bool looks_like_pattern(const std::string& text);

}  // namespace sharedroot::devices
