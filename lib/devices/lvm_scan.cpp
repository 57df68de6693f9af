#include "devices/lvm_scan.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::devices {
namespace {

using Kind = BlockDevice::Kind;

constexpr std::uint64_t block = 4096, largest_read = 64 * block;
constexpr lvm::Extent head{0, 2 * block};  // The label and, as a rule, the first area's header.
constexpr int attempts = 3;

/// A disk or partition through all its paths, or a stacked device.
struct Volume {
    const BlockDevice* device = nullptr;
    reservation::Lun lun;
    std::map<std::uint64_t, std::string> blocks;  ///< What has been read, by offset.
    std::string trouble;
    bool unreadable = false;
    std::optional<lvm::Label> label;
    std::optional<lvm::TextLocation> text;

    std::string bytes(lvm::Extent extent) const {
        if (unreadable) throw Error(trouble);
        std::string data;
        for (auto at = extent.offset / block * block; at < extent.offset + extent.size; at += block)
            data += blocks.at(at);
        return data.substr(extent.offset % block, extent.size);
    }
};

/// A multipath map is read through its paths, since it would queue on a hung one.
bool may_hold_a_pv(const BlockDevice& device, const Sysroot& sysroot) {
    if (device.kind == Kind::multipath || device.kind == Kind::logical_volume) return false;
    // Other kinds of disk are read too, so that a shared group on one is refused and not overlooked.
    for (const char* never_shared : {"loop", "ram", "zram", "sr", "fd"})
        if (device.name.starts_with(never_shared)) return false;
    const auto sectors = parse_integer<std::uint64_t>(sysroot.attribute(device.sysfs + "/size"));
    return !sectors || *sectors * 512 >= head.size;  // Not an extended partition, or an empty drive.
}

std::vector<Volume> volumes_of(Inventory& inventory, const std::set<std::string>& ignored) {
    BlockTree& tree = inventory.tree();
    std::map<std::string, Volume> volumes;
    for (const auto& [name, device] : tree.all()) {
        if (!may_hold_a_pv(device, tree.sysroot())) continue;
        const BlockDevice& disk = device.kind == Kind::partition ? *device.below.front() : device;
        const std::string wwid = inventory.wwid_of(disk);
        if (ignored.contains(wwid)) continue;
        Volume& volume = volumes[wwid.empty() ? name : wwid + ' ' + name.substr(disk.name.size())];
        if (!volume.device) volume.device = &device;
        volume.lun.wwid = wwid;
        volume.lun.paths.emplace_back(tree.path_to(device)).block_size = tree.block_size_of(disk);
    }
    std::vector<Volume> list;
    list.reserve(volumes.size());
    for (auto& [id, volume] : volumes) list.push_back(std::move(volume));
    return list;
}

class Scanner {
public:
    Scanner(reservation::Dispatcher& io, Duration longest_silence)
        : io_(io), longest_silence_(longest_silence) {}

    /// Volumes that fail come back with their trouble set.
    void scan(const std::vector<Volume*>& volumes, int attempt) {
        volumes_ = volumes;
        step([&](Volume& volume) { want(volume, head); });
        step([&](Volume& volume) {
            volume.label = lvm::parse_label(volume.bytes(head));
            if (const auto area = area_of(volume, attempt))
                want(volume, {area->offset, lvm::area_header_size});
        });
        // All PVs of a group hold the same text, so one read serves them.
        std::map<std::uint32_t, Volume*> readers;
        step([&](Volume& volume) {
            const auto area = area_of(volume, attempt);
            if (!area) return;
            volume.text = lvm::parse_area_header(volume.bytes({area->offset, lvm::area_header_size}), *area);
            if (!volume.text || groups_.contains(volume.text->checksum)) return;
            if (readers.emplace(volume.text->checksum, &volume).second || attempt > 0)
                for (const lvm::Extent piece : volume.text->pieces) want(volume, piece);
        });
        step([&](Volume& volume) {
            if (!volume.text || groups_.contains(volume.text->checksum)) return;
            if (attempt == 0 && readers.at(volume.text->checksum) != &volume) fail("its metadata is unread");
            std::string text;
            for (const lvm::Extent piece : volume.text->pieces) text += volume.bytes(piece);
            if (lvm::checksum(text) != volume.text->checksum) fail("the LVM metadata fails its checksum");
            groups_[volume.text->checksum] = lvm::parse_metadata(text);
        });
    }

    std::vector<lvm::VolumeGroup> newest_groups() const {
        std::map<std::string, lvm::VolumeGroup> by_uuid;
        for (const auto& [checksum, group] : groups_)
            if (group.sequence >= by_uuid[group.uuid].sequence) by_uuid[group.uuid] = group;
        std::vector<lvm::VolumeGroup> groups;
        groups.reserve(by_uuid.size());
        for (auto& [uuid, group] : by_uuid) groups.push_back(std::move(group));
        return groups;
    }

private:
    /// A later attempt falls back on the copy at the end of the disk.
    static std::optional<lvm::Extent> area_of(const Volume& volume, int attempt) {
        if (!volume.label || volume.label->metadata_areas.empty()) return {};
        const auto& areas = volume.label->metadata_areas;
        return areas[static_cast<std::size_t>(attempt) % areas.size()];
    }

    void want(Volume& volume, lvm::Extent extent) {
        const std::uint64_t end = (extent.offset + extent.size + block - 1) / block * block;
        std::uint64_t at = extent.offset / block * block;
        while (at < end && volume.blocks.contains(at)) at += block;
        for (; at < end; at += largest_read) {
            const auto length = static_cast<std::uint32_t>(std::min(end - at, largest_read));
            requests_.push_back(
                {&volume.lun, nullptr, {.op = reservation::Op::read_bytes, .offset = at, .length = length}});
            askers_.push_back(&volume);
        }
    }

    /// Runs `action` on each volume that is still sound, then reads all that they want in one round.
    template <class Action>
    void step(const Action& action) {
        for (Volume* volume : volumes_) {
            try {
                if (volume->trouble.empty()) action(*volume);
            } catch (const Error& error) {
                volume->trouble = error.what();
            }
        }
        // Each round leaves time for the next, so that one hung disk does not hide the others' groups.
        auto results = io_.run(requests_, io_.halfway(), longest_silence_);
        for (std::size_t i = 0; i < results.size(); ++i) store(*askers_[i], results[i]);
        requests_.clear();
        askers_.clear();
    }

    static void store(Volume& volume, reservation::Result& result) {
        if (!result.good()) {
            volume.unreadable = true;
            volume.trouble = result.cause;
            return;
        }
        auto& data = std::get<std::string>(result.answer);
        data.resize(result.command.length);
        for (std::uint64_t at = 0; at < data.size(); at += block)
            volume.blocks[result.command.offset + at] = data.substr(at, block);
    }

    reservation::Dispatcher& io_;
    Duration longest_silence_;
    std::vector<Volume*> volumes_, askers_;
    std::vector<reservation::Request> requests_;
    std::map<std::uint32_t, lvm::VolumeGroup> groups_;  ///< By the checksum of their text.
};

}  // namespace

LvmScan scan_lvm(Inventory& inventory, reservation::Dispatcher& io, Duration longest_silence,
                 const std::set<std::string>& ignored) {
    std::vector<Volume> volumes = volumes_of(inventory, ignored);
    Scanner scanner(io, longest_silence);
    for (int attempt = 0; attempt < attempts; ++attempt) {
        // Damage may be another node's write in progress.
        std::vector<Volume*> pending;
        for (Volume& volume : volumes) {
            if (attempt > 0 && (volume.trouble.empty() || volume.unreadable)) continue;
            volume.blocks.clear();
            volume.trouble.clear();
            pending.push_back(&volume);
        }
        scanner.scan(pending, attempt);
    }

    LvmScan scan{.groups = scanner.newest_groups()};
    for (const Volume& volume : volumes) {
        if (volume.label) scan.devices[volume.label->uuid].push_back(volume.device);
        const bool on_scsi = std::ranges::any_of(disks_below(*volume.device),
                                                 [](auto* disk) { return disk->kind == Kind::scsi_disk; });
        if (!volume.trouble.empty() && on_scsi)
            scan.unread.push_back({volume.lun.wwid, volume.device->display_name() + ": " + volume.trouble});
    }
    return scan;
}

}  // namespace sharedroot::devices
