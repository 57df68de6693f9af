#pragma once

#include "cli/machine.h"
#include "scsi/device_io.h"

namespace sharedroot::cli {

/// Runs `program` on this machine's disks and exits with its status, without waiting for stuck commands.
[[noreturn]] void run_on_this_machine(Program program, int argc, char** argv, scsi::Children children);

}  // namespace sharedroot::cli
