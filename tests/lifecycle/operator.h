#pragma once

#include "oracle.h"

namespace sharedroot::lifecycle {

/// Runs `check` on every node that is up, and does what its fixes say, until it passes on all. The commands
/// are taken from the printed text. Throws Violation if that never ends, or costs a node its disks without
/// saying so.
void follow_the_fixes(World& world, Oracle& oracle, Tally& tally);

}  // namespace sharedroot::lifecycle
