#pragma once

#include "cli/machine.h"
#include "support/command_line.h"
#include "support/file.h"

namespace sharedroot::agent {

/// Routes the agent's output as its options say. Everything is one printable line.
class Reporter {
public:
    explicit Reporter(cli::Machine& machine) : machine_(machine) {}

    /// Files that `guard` forbids are left alone.
    void configure(const CommandLine& line, const FreezeGuard& guard);

    /// For the core library to report through.
    membership::Log log(const Sysroot& sysroot);

    void result(const std::string& line);
    void warning(const std::string& line) { complain("Warning: " + line); }
    void failure(const std::string& line) { complain("Failed: " + line); }

private:
    void complain(const std::string& line);
    void trace(const std::string& line);
    Descriptor open_file(const std::string* path, int mode, const FreezeGuard& guard);

    cli::Machine& machine_;
    Descriptor logfile_, debug_file_;
    std::vector<std::string> notes_;  ///< To follow the next result.
    bool quiet_ = false, verbose_ = false;
};

/// Whether a boolean option is on.
bool is_set(const CommandLine& line, std::string_view name);

}  // namespace sharedroot::agent
