#pragma once

#include <string>
#include <vector>

#include "membership/context.h"

namespace sharedroot::cli {

/// What a program uses of the world apart from files. Tests supply their own.
struct Machine : membership::System {
    virtual void out(std::string_view text) = 0;
    virtual void err(std::string_view text) = 0;

    /// Standard input, up to its end or its first line.
    virtual std::string read_input() = 0;
    virtual std::string read_line() = 0;

    /// One line for the system log. It never blocks.
    virtual void log(const Sysroot& sysroot, const std::string& line) = 0;

    /// From now on, output that would block or touch a frozen file system is dropped.
    virtual void never_block(const FreezeGuard& guard) = 0;

    /// Exits 1 if the program is still running by then, whatever it is doing. Zero cancels that.
    virtual void exit_after(Duration limit) = 0;

    /// From now on, a signal to stop only sets a flag, so that the program can clean up.
    virtual void catch_interrupts() = 0;
    virtual bool is_interrupted() = 0;

    /// At once, without syncing: that would block on the storage that we have lost.
    virtual void reboot() = 0;
};

struct Invocation {
    std::string name;  ///< The base name of argv[0].
    std::vector<std::string> arguments;
};

using Program = int (*)(const Invocation&, Machine&);

}  // namespace sharedroot::cli
