#pragma once

#include "scsi/transport.h"

namespace sharedroot::scsi {

/// Whether a command for a path without /dev/sgN may be sent from a child process. A thread stuck on
/// /dev/sdX keeps the process from exiting until the path fails.
enum class Children { allowed, forbidden };

/// Sends one command and blocks, for as long as the path hangs, unless a signal interrupts it.
/// Devices are opened read-only, since closing a writable one makes udev re-read the disk.
Reply execute(const Path& path, const Command& command, Children children);

/// Call once before threads do: libsgutils2 sets up unlocked globals on first use.
void prepare_device_io();

}  // namespace sharedroot::scsi
