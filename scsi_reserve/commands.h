#pragma once

#include "cli/machine.h"
#include "membership/start.h"
#include "report.h"
#include "support/command_line.h"

namespace sharedroot::reserve {

struct Call {
    const CommandLine& line;
    const membership::Settings& settings;
    const membership::Log& log;
    cli::Machine& machine;

    bool json() const { return line.has("json"); }

    /// Each has a deadline of its own.
    membership::Context context() const { return {settings, machine, log}; }

    const std::string& operand() const { return line.words.at(1); }
};

struct Command {
    std::string name;
    std::string operand;  ///< In brackets if it may be left out.
    std::string help;
    Report (*run)(const Call&);
};

const std::vector<Command>& commands();

/// One attempt of `start`. With `at_boot` it undoes a fence, unless something shared is in use.
membership::Started start_once(const Call& call, bool at_boot);

Report started(const membership::Started& result, const Call& call);

}  // namespace sharedroot::reserve
