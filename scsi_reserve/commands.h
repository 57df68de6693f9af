#pragma once

#include "cli/machine.h"
#include "host/start.h"
#include "report.h"

namespace sharedroot::reserve {

struct Call {
    const CommandLine& line;
    const host::Settings& settings;
    cli::Machine& machine;

    bool json() const { return line.has("json"); }
    host::Host host() const { return {settings, machine.transport()}; }
    const std::string& operand() const { return line.words.at(1); }
};

struct Command {
    std::string name;
    std::string operand;  ///< In brackets if it may be left out.
    std::string help;
    Report (*run)(const Call&);
};

const std::vector<Command>& commands();

Report started(const host::Started& result, const Call& call);

}  // namespace sharedroot::reserve
