#pragma once

#include "reservation/driver.h"

namespace sharedroot::reservation {

/// Ends the trial that `start` may have begun on a path, after its sender has stopped waiting. The path gets
/// the real key if the LUN still lists that, and otherwise none. Blocks until the path answers or is given
/// up.
void finish_trial(const Driver& driver, const Path& path, const Command& start);

}  // namespace sharedroot::reservation
