#pragma once

#include "reporter.h"
#include "request.h"

namespace sharedroot::agent {

/// Carries out on, off, status or monitor, and returns the exit status. Failures are thrown.
int perform(const Request& request, cli::Machine& machine, Reporter& report);

}  // namespace sharedroot::agent
