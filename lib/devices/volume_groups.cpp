#include "devices/volume_groups.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::devices {

const LvmScan& VolumeGroups::scan(bool has_past) {
    // Long enough for the dispatcher to get round a hung path.
    constexpr scsi::Duration brief = std::chrono::milliseconds(650);
    if (!scan_) scan_ = scan_lvm(inventory_, io_, has_past ? brief : io_.time_left());
    return *scan_;
}

std::string VolumeGroups::unreadable_note() const {
    return scan_->unreadable.empty() ? "" : "; cannot read " + joined(scan_->unreadable, "; ");
}

const lvm::VolumeGroup* VolumeGroups::find(const std::string& name, const std::string& origin,
                                           bool has_past) {
    const lvm::VolumeGroup* found = nullptr;
    for (const lvm::VolumeGroup& group : scan(has_past).groups) {
        if (group.name != name) continue;
        if (found) fail("{}: two volume groups are named '{}'; name the devices instead", origin, name);
        found = &group;
    }
    if (!found && !has_past)
        throw NotYet(formatted("{}: no volume group '{}' is visible{}", origin, name, unreadable_note()));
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
    for (const std::string& uuid : group.physical_volumes) {
        const auto copies = scan_->devices.find(uuid);
        const BlockDevice* device = copies == scan_->devices.end() ? nullptr : original(copies->second);
        const std::string volume = "physical volume " + uuid;
        if (device) devices.push_back(found_[volume] = device);
        if (device || earlier_.contains(volume)) continue;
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

    if (!scan(has_past).unreadable.empty() && !has_past)
        throw NotYet("a clustered volume group may be hidden, so name the devices or set LVM_VGS" +
                     unreadable_note());
    for (const lvm::VolumeGroup& group : scan_->groups)
        if (group.shared) add_volumes(group, devices);
    return devices;
}

}  // namespace sharedroot::devices
