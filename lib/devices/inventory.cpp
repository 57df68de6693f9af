#include "devices/inventory.h"

#include <algorithm>

#include "scsi/identity.h"
#include "scsi/targets.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

namespace sharedroot::devices {

Inventory::Inventory(Sysroot sysroot, reservation::Dispatcher& io, FreezeGuard guard)
    : tree_(std::move(sysroot), std::move(guard)), io_(io), initiators_(tree_.sysroot()) {
    if (tree_.scsi_disks().size() > max_disks) fail("more SCSI disks than the limit of {}", max_disks);
    const Sysroot& root = tree_.sysroot();
    std::vector<const BlockDevice*> unnamed;
    for (const BlockDevice* disk : tree_.scsi_disks()) {
        const std::string file = disk->sysfs + "/device/wwid";
        assign(*disk, root.attribute(file));
        // If the file is there but empty, the kernel found no page 0x83, or knows better than to ask.
        if (wwids_.contains(disk) || root.exists(file)) continue;
        const auto page = read_file_if_present(root.outside(disk->sysfs + "/device/vpd_pg83"), mebibyte);
        if (page && page->size() >= 4) assign(*disk, scsi::decode_identity(*page));
        if (!wwids_.contains(disk)) unnamed.push_back(disk);
    }
    inquire(unnamed);
    for (const BlockDevice* disk : tree_.scsi_disks()) adopt_from_map(*disk);
}

void Inventory::assign(const BlockDevice& disk, std::string_view identifier) {
    const std::string wwid = scsi::tidy_wwid(identifier);
    if (wwid.empty()) return;
    wwids_[&disk] = wwid;
    disks_[wwid].push_back(&disk);
}

void Inventory::assign(const BlockDevice& disk, const reservation::Identity& identity) {
    if (!identity.wwids.empty()) assign(disk, identity.wwids.front());
}

void Inventory::inquire(const std::vector<const BlockDevice*>& disks) {
    // As paths of one LUN, so that a silent disk is given up once others have answered.
    reservation::Lun unknown;
    for (const BlockDevice* disk : disks) unknown.paths.push_back(tree_.path_to(*disk));
    std::vector<reservation::Request> requests;
    requests.reserve(disks.size());
    for (const reservation::Path& path : unknown.paths)
        requests.push_back({&unknown, &path, {reservation::Op::identify}});
    const auto results = io_.run(requests, io_.halfway());
    for (std::size_t i = 0; i < disks.size(); ++i) {
        if (results[i].good()) assign(*disks[i], results[i].as<reservation::Identity>());
        failures_[disks[i]] = results[i].good() ? "it holds no identifier" : results[i].cause;
    }
}

/// A dead path cannot say what it leads to, but the others of its map can.
void Inventory::adopt_from_map(const BlockDevice& disk) {
    const BlockDevice* map = tree_.map_of(disk);
    if (!map) return;
    for (const BlockDevice* sibling : map->below)
        if (!wwids_.contains(&disk)) assign(disk, wwid_of(*sibling));
}

std::string Inventory::wwid_of(const BlockDevice& disk) const {
    const auto found = wwids_.find(&disk);
    return found == wwids_.end() ? "" : found->second;
}

std::string Inventory::require_wwid(const BlockDevice& disk, const std::string& chosen_by) {
    if (disk.name.starts_with("nvme"))
        fail("{} selects {}, but NVMe is not supported", chosen_by, disk.node());
    if (disk.kind != BlockDevice::Kind::scsi_disk)
        fail("{} selects {}, which is not a SCSI disk and has no persistent reservations", chosen_by,
             disk.display_name());
    if (!wwids_.contains(&disk) && !failures_.contains(&disk)) {
        // Its other paths are as nameless as it is.
        std::vector<const BlockDevice*> unasked = tree_.scsi_disks();
        std::erase_if(unasked,
                      [&](auto* other) { return wwids_.contains(other) || failures_.contains(other); });
        inquire(unasked);
    }
    if (!wwids_.contains(&disk))
        throw NotYet(formatted("{} selects {}, which has no WWID: INQUIRY page 0x83: {}", chosen_by,
                               disk.node(), failures_[&disk]));
    return wwids_[&disk];
}

std::vector<const BlockDevice*> Inventory::disks_of(const std::string& wwid) const {
    const auto found = disks_.find(wwid);
    return found == disks_.end() ? std::vector<const BlockDevice*>{} : found->second;
}

reservation::Lun Inventory::lun(const std::string& wwid) {
    reservation::Lun lun{.wwid = wwid};
    for (const BlockDevice* disk : disks_of(wwid)) {
        lun.paths.emplace_back(tree_.path_to(*disk)).initiator = initiators_.behind(*disk);
        if (const BlockDevice* map = tree_.map_of(*disk)) lun.name = map->display_name();
        if (lun.name.empty()) lun.name = disk->node();
        if (lun.paths.size() == 1) lun.defect = scsi::known_defect(tree_.sysroot(), disk->sysfs + "/device");
    }
    return lun;
}

std::set<std::string> Inventory::initiators() {
    std::set<std::string> all = initiators_.fibre_channel_ports();
    for (const BlockDevice* disk : tree_.scsi_disks()) all.insert(initiators_.behind(*disk));
    all.erase("");
    return all;
}

}  // namespace sharedroot::devices
