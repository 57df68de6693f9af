#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/clock.h"
#include "support/sysroot.h"

namespace sharedroot::reserve {

/// What the rd.scsi_reserve kernel arguments ask for.
struct BootArguments {
    bool enabled = true;
    std::optional<std::string> node, devices;
    Duration wait = std::chrono::seconds(180);
    std::vector<std::string> warnings;
};

/// Reads dracut's /etc/cmdline and /etc/cmdline.d, then /proc/cmdline; the last value of each wins.
/// Throws Error for a bad value, unless the arguments turn us off.
BootArguments read_boot_arguments(const Sysroot& sysroot);

}  // namespace sharedroot::reserve
