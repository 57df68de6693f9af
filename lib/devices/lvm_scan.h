#pragma once

#include "devices/inventory.h"
#include "devices/lvm_format.h"

namespace sharedroot::devices {

struct LvmScan {
    std::vector<lvm::VolumeGroup> groups;  ///< The newest metadata of each.

    /// By PV uuid. Several if md members or clones show the same label.
    std::map<std::string, std::vector<const BlockDevice*>> devices;

    /// "DEVICE: cause" for each SCSI device that might hold more than was found.
    std::vector<std::string> unreadable;
};

/// Reads LVM's metadata straight from all disks at once. `vgs` will not do: lvm2 2.03 skips clustered
/// groups, and older ones can wait on the very locks that a pending fence has frozen.
LvmScan scan_lvm(Inventory& inventory, scsi::Dispatcher& io, scsi::Duration longest_silence);

}  // namespace sharedroot::devices
