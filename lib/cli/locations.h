#pragma once

#include "membership/settings.h"
#include "support/command_line.h"

namespace sharedroot::cli {

/// The options that say where files are, which every program takes.
std::vector<Flag> location_flags();
membership::Locations locations_of(const CommandLine& line);

}  // namespace sharedroot::cli
