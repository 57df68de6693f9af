#pragma once

#include "cli/machine.h"

namespace sharedroot::policy::program {

/// The whole of recovery_plan. Returns the exit status.
int run(const cli::Invocation& invocation, cli::Machine& machine);

}  // namespace sharedroot::policy::program
