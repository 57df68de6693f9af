#pragma once

#include "commands.h"

namespace sharedroot::reserve {

Report drill(const Call& call);

}  // namespace sharedroot::reserve
