#pragma once

#include "support/command_line.h"

namespace sharedroot::cli {

/// The options that say where files are, which every program takes.
std::vector<Flag> location_flags();

}  // namespace sharedroot::cli
