#pragma once

#include "devices/block_tree.h"
#include "devices/initiators.h"
#include "reservation/dispatcher.h"

namespace sharedroot::devices {

inline constexpr std::size_t max_disks = 16384;

/// Groups this host's SCSI disks into LUNs by WWID.
class Inventory {
public:
    /// Asks the disks themselves where the kernel is too old to have device/wwid.
    Inventory(Sysroot sysroot, reservation::Dispatcher& io, FreezeGuard guard = {});

    BlockTree& tree() { return tree_; }

    /// Empty if the device is no SCSI disk, or has no identifier.
    std::string wwid_of(const BlockDevice& disk) const;

    /// The WWID, or Error saying why the disk cannot be reserved. `chosen_by` starts the message.
    std::string require_wwid(const BlockDevice& disk, const std::string& chosen_by);

    /// None if the LUN has vanished.
    std::vector<const BlockDevice*> disks_of(const std::string& wwid) const;
    reservation::Lun lun(const std::string& wwid);

    /// The iSCSI names behind this host's disks, and its Fibre Channel ports.
    std::set<std::string> initiators();

private:
    void inquire(const std::vector<const BlockDevice*>& disks);
    void adopt_from_map(const BlockDevice& disk);
    void assign(const BlockDevice& disk, std::string_view identifier);
    void assign(const BlockDevice& disk, const reservation::Identity& identity);

    BlockTree tree_;
    reservation::Dispatcher& io_;
    Initiators initiators_;
    std::map<const BlockDevice*, std::string> wwids_, failures_;
    std::map<std::string, std::vector<const BlockDevice*>> disks_;
};

}  // namespace sharedroot::devices
