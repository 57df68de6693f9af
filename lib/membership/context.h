#pragma once

#include <functional>

#include "membership/settings.h"
#include "reservation/dispatcher.h"
#include "state/stock_files.h"
#include "state/store.h"

namespace sharedroot::membership {

/// What the core library uses of the world, apart from files. Tests supply their own.
struct System {
    virtual ~System() = default;

    virtual reservation::Transport& transport() = 0;

    /// Reads files that may hang, by run_isolated().
    virtual std::optional<Fields> isolated(const std::function<Fields()>& work, Duration patience);

    /// Gives the running multipathd a command. False unless it says "ok" in time.
    virtual bool multipathd(const std::vector<std::string>& words, Duration patience);
};

struct Log {
    using Sink = std::function<void(const std::string&)>;

    Sink warn = [](const std::string&) {};
    Sink note = [](const std::string&) {};    ///< Part of the answer.
    Sink change = [](const std::string&) {};  ///< One line for each, for the system log.
    Sink trace;                               ///< Each SCSI command, if set.
};

/// One command's means of acting. It remembers nothing: see Facts. The deadline runs from its construction.
struct Context {
    Context(Settings asked, System& world, Log sinks);

    const Settings settings;
    System& system;
    const Log log;
    reservation::Dispatcher io;
    const state::Store store;
};

state::StockFiles stock_files(const Locations& locations);

}  // namespace sharedroot::membership
