#pragma once

#include "cli/machine.h"

namespace sharedroot::reserve {

int run(const cli::Invocation& invocation, cli::Machine& machine);

}  // namespace sharedroot::reserve
