#pragma once

#include <chrono>
#include <functional>

#include "cli/locations.h"
#include "cluster/load.h"
#include "scsi/transport.h"
#include "support/command_line.h"

namespace sharedroot::host {

inline constexpr std::chrono::seconds default_timeout{20};

/// What the caller of either program asked for.
struct Settings {
    cluster::Inputs inputs;
    std::optional<std::string> state_dir;
    Sysroot sysroot;
    cluster::FreezeGuard guard;  ///< Of that root.

    std::optional<std::string> devices;
    std::optional<Key> own_key;
    std::optional<bool> aptpl;
    scsi::Duration timeout = default_timeout;
    bool dry_run = false;

    bool called_by_fenced = false;
    bool as_fence_mpath = false;
    std::optional<std::string> mpath_store;

    using Sink = std::function<void(const std::string&)>;
    Sink warn = [](const std::string&) {};
    Sink log = [](const std::string&) {};  ///< One line for each change.
    Sink trace;                            ///< Each command, if set.
};

void apply_locations(const CommandLine& line, Settings& settings);

/// A number of seconds, perhaps with a fraction. Throws Error, naming `option`.
scsi::Duration parse_seconds(const std::string& text, std::string_view option);

}  // namespace sharedroot::host
