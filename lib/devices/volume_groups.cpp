#include "devices/volume_groups.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::devices {

const LvmScan& VolumeGroups::scan(Patience patience) {
    const bool waits = patience == Patience::thorough;
    if (scan_ && (!waits || scanned_with_ == patience || scan_->unread.empty())) return *scan_;
    constexpr Duration brief = reservation::time_to_give_up_a_path + std::chrono::milliseconds(100);
    scanned_with_ = patience;
    return scan_.emplace(scan_lvm(inventory_, io_, waits ? io_.time_left() : brief, earlier_.never_scanned));
}

std::string VolumeGroups::unreadable_note() const {
    std::string note;
    for (const UnreadDisk& disk : scan_->unread) note += "; cannot read " + disk.trouble;
    return note;
}

/// A group lists its own PVs, so once they are all found no other disk matters to it.
bool VolumeGroups::has_whole(const std::string& name) const {
    const auto group = std::ranges::find(scan_->groups, name, &lvm::VolumeGroup::name);
    return group != scan_->groups.end() &&
           std::ranges::all_of(group->physical_volumes,
                               [&](const auto& uuid) { return scan_->devices.contains(uuid); });
}

const lvm::VolumeGroup* VolumeGroups::find(const std::string& name, const std::string& origin,
                                           bool has_past) {
    const lvm::VolumeGroup* found = nullptr;
    scan(has_past ? Patience::brief : Patience::thorough);
    if (!has_whole(name)) scan(patience_for(has_past));
    for (const lvm::VolumeGroup& group : scan_->groups) {
        if (group.name != name) continue;
        if (found) fail("{}: two volume groups are named '{}'; name the devices instead", origin, name);
        found = &group;
    }
    if (!found && !has_past)
        throw NotYet(formatted("{}: no volume group '{}' is visible{}", origin, name, unreadable_note()));
    incomplete_ |= !found;
    return found;
}

/// The one device that spans all that show a PV's label: an md array and its members, or a disk's
/// partition and its mapped twin. Null if they are clones.
const BlockDevice* VolumeGroups::original(const Devices& copies) const {
    const auto luns_below = [&](const Devices& devices) {
        std::set<std::string> wwids;
        for (const BlockDevice* device : devices)
            for (const BlockDevice* disk : disks_below(*device)) wwids.insert(inventory_.wwid_of(*disk));
        return wwids;
    };
    const auto all = luns_below(copies);
    const auto found =
        std::ranges::find_if(copies, [&](auto* device) { return luns_below({device}) == all; });
    return found == copies.end() ? nullptr : *found;
}

void VolumeGroups::add_volumes(const lvm::VolumeGroup& group, Devices& devices) {
    if (group.has_own_reservations)
        fail(
            "volume group '{0}' uses lvm2's own reservations, whose keys and ours would replace each other; "
            "run "
            "'vgchange --setpersist n {0}', or leave the fencing of it to lvm2",
            group.name);
    for (const std::string& uuid : group.physical_volumes) {
        const auto copies = scan_->devices.find(uuid);
        const BlockDevice* device = copies == scan_->devices.end() ? nullptr : original(copies->second);
        const std::string volume = std::string(volume_prefix) + uuid;
        if (device) devices.push_back(found_[volume] = device);
        if (device || earlier_.matches.contains(volume)) continue;
        if (copies == scan_->devices.end())
            throw NotYet(formatted("volume group '{}': physical volume {} is missing{}", group.name, uuid,
                                   unreadable_note()));
        throw NotYet(
            formatted("volume group '{}': {} and {} hold the same physical volume; name the devices "
                      "instead, or assemble their md array first",
                      group.name, copies->second[0]->display_name(), copies->second[1]->display_name()));
    }
}

VolumeGroups::Devices VolumeGroups::named(const std::string& name, const std::string& origin, bool has_past) {
    Devices devices;
    if (const lvm::VolumeGroup* group = find(name, origin, has_past)) add_volumes(*group, devices);
    return devices;
}

VolumeGroups::Devices VolumeGroups::clustered(const std::vector<std::string>& only, bool has_past) {
    Devices devices;
    for (const std::string& name : only)
        if (const lvm::VolumeGroup* group = find(name, "LVM_VGS", has_past); group && group->shared)
            add_volumes(*group, devices);
    if (!only.empty()) return devices;

    incomplete_ = true;
    if (!scan(patience_for(has_past)).unread.empty() && !has_past)
        throw NotYet("a clustered volume group may be hidden, so name the devices or set LVM_VGS" +
                     unreadable_note());
    for (const lvm::VolumeGroup& group : scan_->groups)
        if (group.shared) add_volumes(group, devices);
    return devices;
}

}  // namespace sharedroot::devices
