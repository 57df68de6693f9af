#pragma once

#include "devices/multipathd.h"
#include "host/targets.h"

namespace sharedroot::host {

enum class StartMode {
    careful,  ///< Never undoes a fence.
    unfence,  ///< Registers whatever has happened.
    boot,     ///< As unfence, unless SCSI_RESERVATION_REJOIN asks for an operator.
};

struct Started {
    Key key{};
    std::size_t luns = 0, paths = 0;
    std::vector<std::string> plan;  ///< Of a dry run.

    std::string summary() const;
};

/// Registers this node on every path, reserves, verifies and records. Dead paths are only warned of.
Started start(Host& host, StartMode mode);

/// Registers a path that has just appeared, or joins its LUN if that is new and an entry matches it.
/// Nothing if this node has not started, or the device is none of ours.
std::optional<Started> add_path(Host& host, const std::string& device);

/// Why multipathd and we would undo each other's registrations on this LUN; empty if we would not.
std::string multipathd_clash(const devices::MultipathKeys& multipathd, const fencing::LunState& state,
                             Key key);

}  // namespace sharedroot::host
