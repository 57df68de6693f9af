#pragma once

#include "devices/selection.h"

namespace sharedroot::devices {

struct DeviceQuery {
    std::optional<std::string> from_caller;

    /// fenced took the caller's list from cluster.conf, but passes no child elements.
    bool called_by_fenced = false;

    /// Called only if the caller's list does not settle it.
    std::function<const cluster::Configuration&()> configuration;
};

/// The PVs of the clustered volume groups, among LVM_VGS if that is set.
Source clustered_groups(const cluster::Sysconfig& sysconfig);

/// The first that says anything: the caller, cluster.conf, SCSI_RESERVATION_DEVICES, clustered PVs.
Source first_source(const DeviceQuery& query);

/// The LUNs to reserve. See select() for `earlier` and for what it throws.
Selection scsi_reservation_devices(const DeviceQuery& query, const Matches& earlier, Inventory& inventory,
                                   scsi::Dispatcher& io);

}  // namespace sharedroot::devices
