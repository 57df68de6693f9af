#pragma once

#include "devices/entry.h"
#include "devices/lvm_scan.h"

namespace sharedroot::devices {

/// Answers "which PVs?" from one scan, made when first needed. An answer that may be incomplete throws
/// NotYet, unless `has_past`: then the record knows the LUNs, and the scan only looks briefly for new ones.
class VolumeGroups {
public:
    using Devices = std::vector<const BlockDevice*>;

    VolumeGroups(Inventory& inventory, scsi::Dispatcher& io, const Matches& earlier)
        : inventory_(inventory), io_(io), earlier_(earlier) {}

    Devices named(const std::string& name, const std::string& origin, bool has_past);

    /// Of the clustered and lvmlockd groups; among `only`, unless that is empty.
    Devices clustered(const std::vector<std::string>& only, bool has_past);

    /// The PVs answered with so far, under their names in Matches. Only a PV of an earlier answer may be
    /// missing.
    const std::map<std::string, const BlockDevice*>& volumes_found() const { return found_; }

private:
    const LvmScan& scan(bool has_past);
    const lvm::VolumeGroup* find(const std::string& name, const std::string& origin, bool has_past);
    void add_volumes(const lvm::VolumeGroup& group, Devices& devices);
    const BlockDevice* original(const Devices& copies) const;
    std::string unreadable_note() const;

    Inventory& inventory_;
    scsi::Dispatcher& io_;
    const Matches& earlier_;
    std::optional<LvmScan> scan_;
    std::map<std::string, const BlockDevice*> found_;
};

}  // namespace sharedroot::devices
