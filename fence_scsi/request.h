#pragma once

#include "membership/scope.h"
#include "support/command_line.h"

namespace sharedroot::agent {

enum class Action { on, off, status, monitor, metadata, validate };

/// One call of the agent, checked and in our own terms.
struct Request {
    Action action = Action::off;
    membership::Settings settings;
    std::vector<membership::Victim> victims;  ///< Whom to act on.
    Duration delay{}, power_wait{};
};

/// Throws Error for an action that we do not have, and for two at once.
Action action_of(const CommandLine& line);

/// Throws Error on any value that makes no sense.
Request parse_request(const CommandLine& line, const std::string& agent_name,
                      membership::Locations locations);

}  // namespace sharedroot::agent
