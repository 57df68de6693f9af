#pragma once

#include "policy/questions/movements.h"
#include "policy/readers/read.h"

namespace sharedroot::policy {

/// One of the scheduler's saved inputs, and what it decided on.
struct Episode {
    std::string file;
    std::optional<Time> when;
    Revision revision;
    bool reconfigured = false;  ///< The configuration is not that of the input before.
    std::vector<Movement> movements;
};

struct History {
    std::size_t inputs = 0;
    std::vector<Episode> episodes;  ///< Oldest first; only those that decide something new.
    std::vector<std::string> warnings;
};

struct HistoryOptions {
    std::string resource;  ///< Empty for all of them.
    Mode mode;
    ReadOptions reading;
    std::function<void(Cluster&)> prepare;  ///< Applies the what-ifs.
};

/// Plans from each pe-input, pe-warn and pe-error file in a folder or tarball. One that cannot be read gets a
/// warning. Throws Error if none can, or if none has the resource.
History read_history(const std::string& path, const HistoryOptions& options);

}  // namespace sharedroot::policy
