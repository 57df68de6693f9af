#pragma once

#include "devices/inventory.h"
#include "devices/lvm_format.h"

namespace sharedroot::devices {

struct UnreadDisk {
    std::string wwid;     ///< Empty if it has none, or is stacked on several.
    std::string trouble;  ///< "DEVICE: cause"
};

struct LvmScan {
    std::vector<lvm::VolumeGroup> groups;  ///< The newest metadata of each.

    /// By PV uuid. Several if md members or clones show the same label.
    std::map<std::string, std::vector<const BlockDevice*>> devices;

    /// The SCSI devices that might hold more than was found.
    std::vector<UnreadDisk> unread;
};

/// Reads LVM's metadata straight from all disks at once. `vgs` will not do: lvm2 2.03 skips clustered
/// groups, and older ones can wait on the very locks that a pending fence has frozen.
/// The LUNs in `ignored` are left unread.
LvmScan scan_lvm(Inventory& inventory, reservation::Dispatcher& io, Duration longest_silence,
                 const std::set<std::string>& ignored);

}  // namespace sharedroot::devices
