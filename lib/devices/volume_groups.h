#pragma once

#include "devices/entry.h"
#include "devices/lvm_scan.h"

namespace sharedroot::devices {

/// What this boot has learnt of the disks so far.
struct Earlier {
    Matches matches;
    std::set<std::string> never_scanned;  ///< LUNs that cannot be one of ours, by WWID.
};

/// Whether to wait for a silent disk when the record already has an answer. A fence must, since the victim
/// may have joined a group there that this node has never seen.
enum class Patience { brief, thorough };

/// Answers "which PVs?", scanning when first needed. An answer that may be incomplete throws NotYet, unless
/// `has_past`: then the record knows the earlier LUNs, and unread() says where new ones may hide.
class VolumeGroups {
public:
    using Devices = std::vector<const BlockDevice*>;

    VolumeGroups(Inventory& inventory, reservation::Dispatcher& io, const Earlier& earlier, Patience patience)
        : inventory_(inventory), io_(io), earlier_(earlier), patience_(patience) {}

    Devices named(const std::string& name, const std::string& origin, bool has_past);

    /// Of the clustered and lvmlockd groups; among `only`, unless that is empty.
    Devices clustered(const std::vector<std::string>& only, bool has_past);

    /// The PVs answered with so far, under their names in Matches. Only a PV of an earlier answer may be
    /// missing.
    const std::map<std::string, const BlockDevice*>& volumes_found() const { return found_; }

    std::vector<UnreadDisk> unread() const { return incomplete_ ? scan_->unread : std::vector<UnreadDisk>{}; }

private:
    const LvmScan& scan(Patience patience);
    Patience patience_for(bool has_past) const { return has_past ? patience_ : Patience::thorough; }
    bool has_whole(const std::string& group) const;
    const lvm::VolumeGroup* find(const std::string& name, const std::string& origin, bool has_past);
    void add_volumes(const lvm::VolumeGroup& group, Devices& devices);
    const BlockDevice* original(const Devices& copies) const;
    std::string unreadable_note() const;

    Inventory& inventory_;
    reservation::Dispatcher& io_;
    const Earlier& earlier_;
    Patience patience_, scanned_with_ = Patience::brief;
    bool incomplete_ = false;
    std::optional<LvmScan> scan_;
    std::map<std::string, const BlockDevice*> found_;
};

}  // namespace sharedroot::devices
