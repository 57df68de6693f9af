#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "reservation/lun.h"
#include "support/freeze_guard.h"
#include "support/sysroot.h"

namespace sharedroot::devices {

struct BlockDevice {
    enum class Kind { scsi_disk, partition, multipath, mapped_partition, logical_volume, stacked, other };

    std::string name;  ///< The kernel's: sdb1, dm-3.
    std::string sysfs;
    Kind kind = Kind::other;
    std::string mapped_name;  ///< Under /dev/mapper.
    std::vector<const BlockDevice*> below;

    std::string node() const { return "/dev/" + name; }
    std::string display_name() const { return mapped_name.empty() ? node() : "/dev/mapper/" + mapped_name; }
};

using Disks = std::set<const BlockDevice*>;

/// The block devices in sysfs and how they are stacked. It needs neither udev nor multipathd, and reads
/// partitions and links only when asked for them.
class BlockTree {
public:
    /// A path that leads through what `guard` forbids names no device.
    explicit BlockTree(Sysroot sysroot, FreezeGuard guard = {});
    BlockTree(const BlockTree&) = delete;

    const Sysroot& sysroot() const { return sysroot_; }
    const std::vector<const BlockDevice*>& scsi_disks() const { return scsi_disks_; }

    /// By kernel name, partitions included.
    const std::map<std::string, BlockDevice>& all();

    /// Every name under /dev that patterns are matched against.
    const std::map<std::string, const BlockDevice*>& names();

    /// The device that a path spells out, through any links; null if there is none.
    const BlockDevice* at_path(const std::string& path);

    /// The multipath map over a disk, or null.
    const BlockDevice* map_of(const BlockDevice& disk) const;

    /// MAJOR:MINOR
    std::string number_of(const BlockDevice& device) const;
    std::uint32_t block_size_of(const BlockDevice& disk) const;

    /// How to send commands to a disk, or to read any device.
    reservation::Path path_to(const BlockDevice& device) const;

private:
    void add_whole_device(const std::string& name);
    void link_slaves(BlockDevice& device);
    void add_partitions();
    const BlockDevice* by_name(const std::string& name);

    Sysroot sysroot_;
    FreezeGuard guard_;
    std::map<std::string, BlockDevice> devices_;
    std::vector<const BlockDevice*> scsi_disks_;
    std::map<const BlockDevice*, const BlockDevice*> maps_;
    std::map<std::string, const BlockDevice*> names_, by_number_;
    bool has_partitions_ = false;
};

/// The devices at the bottom of the stack below `device`; itself if it is one.
Disks disks_below(const BlockDevice& device);

}  // namespace sharedroot::devices
