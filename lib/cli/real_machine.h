#pragma once

#include "cli/machine.h"

namespace sharedroot::cli {

/// Runs `program` on this machine's disks and exits with its status, without waiting for stuck commands.
[[noreturn]] void run_on_this_machine(Program program, int argc, char** argv);

}  // namespace sharedroot::cli
