#pragma once

#include "cluster/configuration.h"

namespace sharedroot::cluster {

/// Reads our variables from /etc/sysconfig/cluster, which other services share. Throws Error with the line.
Sysconfig parse_sysconfig(std::string_view text, const std::string& file);

}  // namespace sharedroot::cluster
