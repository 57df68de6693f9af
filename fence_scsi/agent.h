#pragma once

#include "host/machine.h"

namespace sharedroot::agent {

/// The fence agent, under whichever of its names it was called.
int run(const host::Invocation& invocation, host::Machine& machine);

int run_fence_agent(const host::Invocation& invocation, host::Machine& machine);
int run_watchdog_check(const host::Invocation& invocation, host::Machine& machine);
int run_device_test(const host::Invocation& invocation, host::Machine& machine);

bool is_watchdog(std::string_view name);

}  // namespace sharedroot::agent
