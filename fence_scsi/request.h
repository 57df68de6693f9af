#pragma once

#include "host/settings.h"

namespace sharedroot::agent {

enum class Action { on, off, status, monitor, metadata, validate };

/// One call of the agent, checked and in our own terms.
struct Request {
    Action action = Action::off;
    std::vector<std::string> nodes;  ///< Whom to act on, unless `keys` says so.
    std::vector<Key> keys;
    std::string overridden_node;  ///< Named beside a key.
    scsi::Duration delay{}, power_wait{};
};

/// Throws Error for an action that we do not have.
Action action_of(const CommandLine& line);

/// Fills in `settings` too. Throws Error on any value that makes no sense.
Request parse_request(const CommandLine& line, host::Settings& settings);

}  // namespace sharedroot::agent
