#pragma once

#include "cluster/configuration.h"
#include "cluster/files.h"
#include "support/clock.h"

namespace sharedroot::membership {

inline constexpr std::chrono::seconds default_timeout{20}, default_drain_wait{2};

/// Where a command finds this machine.
struct Locations {
    cluster::NamedFiles files;
    std::optional<std::string> state_dir, mpath_store;
    Sysroot sysroot;
    FreezeGuard guard;  ///< Of that root.
};

enum class Caller {
    operator_or_script,  ///< Through scsi_reserve or recovery_plan.
    cluster_manager,     ///< Through the fence agent.
    fenced,              ///< The same, with a device list that it took from cluster.conf.
};

/// What the caller of a program asked for.
struct Settings {
    Locations locations;
    Caller caller = Caller::operator_or_script;
    bool as_fence_mpath = false;

    std::optional<std::string> local_node;     ///< The operator's word for which node this is.
    std::optional<std::string> unfenced_node;  ///< The node that `on` names, which has to be this one.
    std::optional<Key> own_key;
    std::optional<cluster::KeyValue> key_value;
    std::optional<std::string> devices;
    std::optional<bool> aptpl;
    Duration timeout = default_timeout, drain_wait = default_drain_wait;
    bool dry_run = false;
};

}  // namespace sharedroot::membership
