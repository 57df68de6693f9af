#pragma once

#include "host/machine.h"

namespace sharedroot::policy::cli {

/// The whole of recovery_plan. Returns the exit status.
int run(const host::Invocation& invocation, host::Machine& machine);

}  // namespace sharedroot::policy::cli
