#pragma once

#include "host/machine.h"

namespace sharedroot::reserve {

int run(const host::Invocation& invocation, host::Machine& machine);

}  // namespace sharedroot::reserve
