#pragma once

#include <string>

#include "support/clock.h"

namespace sharedroot::cli {

/// A number of seconds, perhaps with a fraction. Throws Error, naming `option`.
Duration parse_seconds(const std::string& text, std::string_view option);

}  // namespace sharedroot::cli
