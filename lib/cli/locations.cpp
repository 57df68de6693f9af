#include "cli/locations.h"

#include "cluster/load.h"
#include "state/store.h"

namespace sharedroot::cli {

std::vector<Flag> location_flags() {
    return {
        {"cluster-conf", 0, "FILE", formatted("Read this in place of {}", cluster::default_cluster_conf)},
        {"corosync-conf", 0, "FILE", "Read this in place of /etc/corosync/corosync.conf"},
        {"sysconfig", 0, "FILE", "Read this in place of /etc/sysconfig/cluster"},
        {"state-dir", 0, "DIR",
         formatted("Keep this boot's record here, not in {}", state::default_directory)},
        {"sysroot", 0, "DIR", "Read /sys, /dev and /proc below this directory"},
    };
}

}  // namespace sharedroot::cli
