#include "cli/locations.h"

#include "state/store.h"
#include "support/format.h"

namespace sharedroot::cli {

std::vector<Flag> location_flags() {
    return {
        {"cluster-conf", 0, "FILE", formatted("Read this in place of {}", cluster::default_cluster_conf)},
        {"corosync-conf", 0, "FILE", formatted("Read this in place of {}", cluster::default_corosync_conf)},
        {"sysconfig", 0, "FILE", formatted("Read this in place of {}", cluster::default_sysconfig)},
        {"cib", 0, "FILE", formatted("Read this in place of {}", cluster::default_cib)},
        {"state-dir", 0, "DIR",
         formatted("Keep this boot's record here, not in {}", state::default_directory)},
        {"sysroot", 0, "DIR", "Read /sys, /dev and /proc below this directory"},
    };
}

membership::Locations locations_of(const CommandLine& line) {
    const Sysroot sysroot(line.given("sysroot").value_or(""));
    return {.files = {line.given("cluster-conf"), line.given("corosync-conf"), line.given("sysconfig"),
                      line.given("cib")},
            .state_dir = line.given("state-dir"),
            .mpath_store = line.given("store-path"),
            .sysroot = sysroot,
            .guard = FreezeGuard(sysroot)};
}

}  // namespace sharedroot::cli
