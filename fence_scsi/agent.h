#pragma once

#include "cli/machine.h"

namespace sharedroot::agent {

/// The fence agent, under whichever of its names it was called.
int run(const cli::Invocation& invocation, cli::Machine& machine);

int run_fence_agent(const cli::Invocation& invocation, cli::Machine& machine);
int run_watchdog_check(const cli::Invocation& invocation, cli::Machine& machine);
int run_device_test(const cli::Invocation& invocation, cli::Machine& machine);

}  // namespace sharedroot::agent
