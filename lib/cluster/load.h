#pragma once

#include "cluster/configuration.h"
#include "cluster/freeze_guard.h"
#include "support/error.h"

namespace sharedroot::cluster {

inline constexpr const char* default_cluster_conf = "/etc/cluster/cluster.conf";

/// What the caller said. A file that it names must exist; the default ones need not.
struct Inputs {
    std::optional<std::string> cluster_conf, corosync_conf, sysconfig;
    std::optional<std::string> node;
    std::optional<KeyValue> key_value;
};

/// What this boot's record says.
struct Remembered {
    const Configuration* configuration = nullptr;
    bool skip_cman = false;
};

/// A file that this boot has read is gone, or is on a cluster file system while a fence is pending.
struct Unavailable : Error {
    using Error::Error;
};

Configuration load_configuration(const Inputs& inputs, const Remembered& remembered, const Sysroot& sysroot,
                                 const FreezeGuard& guard);

}  // namespace sharedroot::cluster
