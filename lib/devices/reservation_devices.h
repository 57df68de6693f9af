#pragma once

#include "devices/selection.h"

namespace sharedroot::devices {

struct DeviceQuery {
    const cluster::Configuration& configuration;

    /// Whose LUNs are wanted. Null leaves out the lists that cluster.conf gives to single nodes.
    const cluster::Node* node = nullptr;

    std::optional<std::string> from_caller;

    /// fenced took the caller's list from cluster.conf, but passes no child elements.
    bool called_by_fenced = false;
};

inline constexpr const char* callers_source = "caller";
inline constexpr const char* lvm_source = "lvm";

/// The PVs of the clustered volume groups, among LVM_VGS if that is set.
Source clustered_groups(const cluster::Sysconfig& sysconfig);

/// The first that says anything: the caller, cluster.conf, SCSI_RESERVATION_DEVICES with the CIB, or LVM.
Source first_source(const DeviceQuery& query);

/// The LUNs to reserve. See select() for what it throws.
Selection scsi_reservation_devices(const DeviceQuery& query, const Earlier& earlier, Inventory& inventory,
                                   reservation::Dispatcher& io);

/// The entries of every list in the files, whichever source and node it is for.
std::vector<Entry> configured_entries(const cluster::Configuration& configuration);

}  // namespace sharedroot::devices
