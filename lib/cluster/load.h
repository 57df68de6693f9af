#pragma once

#include "cluster/configuration.h"
#include "cluster/files.h"

namespace sharedroot::cluster {

/// Parses all but the CIB. What this boot read earlier, `past`, stands in for a file that has gone or is
/// unavailable: a fence chroot need not have them all. Throws Error for one that is there but wrong.
Configuration parse_files(const Files& files, const Configuration* past);

}  // namespace sharedroot::cluster
