#include "devices/block_tree.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <utility>

#include "support/format.h"
#include "support/text.h"

namespace sharedroot::devices {
namespace {

using Kind = BlockDevice::Kind;

constexpr std::uint64_t sector = 512;

Kind kind_of_mapping(std::string_view uuid) {
    if (uuid.starts_with("mpath-")) return Kind::multipath;
    if (uuid.starts_with("LVM-")) return Kind::logical_volume;
    return uuid.starts_with("part") ? Kind::mapped_partition : Kind::stacked;
}

/// "my--vg-root" is /dev/my-vg/root.
std::string volume_path(std::string_view mapped) {
    std::string path = "/dev/";
    for (std::size_t i = 0; i < mapped.size(); ++i) {
        const bool doubled = mapped.substr(i, 2) == "--";
        path += mapped[i] == '-' && !doubled ? '/' : mapped[i];
        i += doubled;
    }
    return path;
}

}  // namespace

BlockTree::BlockTree(Sysroot sysroot, FreezeGuard guard)
    : sysroot_(std::move(sysroot)), guard_(std::move(guard)) {
    std::vector<std::string> names = sysroot_.list("/sys/block");
    // sdz before sdaa, as the kernel found them.
    std::ranges::stable_sort(names, {}, &std::string::size);
    for (const std::string& name : names) add_whole_device(name);
    // RHEL5's kernel has no dm/uuid, but its udev links each multipath map here.
    for (const std::string& name : sysroot_.list("/dev/mpath"))
        if (const BlockDevice* map = at_path("/dev/mpath/" + name); map && map->kind == Kind::stacked)
            devices_[map->name].kind = Kind::multipath;
    for (const std::string& name : names)
        if (const auto found = devices_.find(name); found != devices_.end()) link_slaves(found->second);
}

void BlockTree::add_whole_device(const std::string& name) {
    BlockDevice device{.name = name, .sysfs = "/sys/block/" + name};
    // Hitachi's multipath devices only look like disks.
    if (name.starts_with("sd") && !name.starts_with("sddlm")) {
        device.kind = Kind::scsi_disk;
    } else if (name.starts_with("dm-")) {
        device.kind = kind_of_mapping(sysroot_.attribute(device.sysfs + "/dm/uuid"));
        device.mapped_name = sysroot_.attribute(device.sysfs + "/dm/name");
    } else if (sysroot_.attribute(device.sysfs + "/size") == "0") {
        return;  // An unused loop device, or an empty drive.
    }
    const BlockDevice& added = devices_[name] = std::move(device);
    if (added.kind == Kind::scsi_disk) scsi_disks_.push_back(&added);
}

void BlockTree::link_slaves(BlockDevice& device) {
    if (device.kind == Kind::scsi_disk) return;
    for (const std::string& name : sysroot_.list(device.sysfs + "/slaves")) {
        const BlockDevice* slave = by_name(name);
        if (!slave) continue;
        device.below.push_back(slave);
        // That folder has the maps' partitions too.
        if (device.kind == Kind::multipath && slave->name.starts_with("dm-"))
            device.kind = Kind::mapped_partition;
        if (device.kind == Kind::multipath) maps_[slave] = &device;
    }
    if (device.kind == Kind::other && !device.below.empty()) device.kind = Kind::stacked;
}

void BlockTree::add_partitions() {
    if (std::exchange(has_partitions_, true)) return;
    std::vector<BlockDevice> partitions;
    for (const auto& [name, disk] : devices_) {
        if (name.starts_with("dm-")) continue;
        for (const std::string& child : sysroot_.list(disk.sysfs))
            if (child.starts_with(name))
                partitions.push_back({child, disk.sysfs + '/' + child, Kind::partition, {}, {&disk}});
    }
    for (const BlockDevice& partition : partitions) devices_.emplace(partition.name, partition);
}

const BlockDevice* BlockTree::by_name(const std::string& name) {
    if (!devices_.contains(name)) add_partitions();
    const auto found = devices_.find(name);
    return found == devices_.end() ? nullptr : &found->second;
}

const std::map<std::string, BlockDevice>& BlockTree::all() {
    add_partitions();
    return devices_;
}

const std::map<std::string, const BlockDevice*>& BlockTree::names() {
    if (!names_.empty()) return names_;
    for (const auto& [name, device] : all()) {
        names_[device.node()] = names_[device.display_name()] = &device;
        if (device.kind == Kind::logical_volume) names_[volume_path(device.mapped_name)] = &device;
    }
    std::vector<std::string> directories = {"/dev/mapper/", "/dev/mpath/", "/dev/md/"};
    for (const std::string& kind : sysroot_.list("/dev/disk"))
        directories.push_back("/dev/disk/" + kind + '/');
    for (const std::string& directory : directories)
        for (const std::string& name : sysroot_.list(directory)) {
            const std::string path = directory + name;
            if (names_.contains(path)) continue;
            // udev's links point straight at the node, and there can be thousands.
            const BlockDevice* device = by_name(std::string(base_name(sysroot_.link_target(path))));
            if (!device) device = at_path(path);
            if (device) names_[path] = device;
        }
    return names_;
}

const BlockDevice* BlockTree::at_path(const std::string& path) {
    const auto may_touch = [&](const std::string& step) { return guard_.may_touch(sysroot_.outside(step)); };
    const auto resolved = path.starts_with('/') ? sysroot_.resolve(path, may_touch) : std::nullopt;
    if (!resolved) return nullptr;
    const std::string name(base_name(*resolved));
    if (*resolved == "/dev/" + name)
        if (const BlockDevice* device = by_name(name)) return device;

    // Without udev, and on old systems, /dev/mapper holds nodes of its own.
    struct stat status {};
    if (stat(sysroot_.outside(*resolved).c_str(), &status) != 0 || !S_ISBLK(status.st_mode)) return nullptr;
    if (by_number_.empty())
        for (const auto& [kernel_name, device] : all()) by_number_[number_of(device)] = &device;
    const auto found = by_number_.find(formatted("{}:{}", major(status.st_rdev), minor(status.st_rdev)));
    return found == by_number_.end() ? nullptr : found->second;
}

const BlockDevice* BlockTree::map_of(const BlockDevice& disk) const {
    const auto found = maps_.find(&disk);
    return found == maps_.end() ? nullptr : found->second;
}

std::string BlockTree::number_of(const BlockDevice& device) const {
    return sysroot_.attribute(device.sysfs + "/dev");
}

std::uint32_t BlockTree::block_size_of(const BlockDevice& disk) const {
    const std::string size = sysroot_.attribute(disk.sysfs + "/queue/logical_block_size");
    return std::clamp(parse_integer<std::uint32_t>(size).value_or(0), 512U, 4096U);
}

reservation::Path BlockTree::path_to(const BlockDevice& device) const {
    reservation::Path path{
        .device = device.node(), .block_node = sysroot_.outside(device.node()), .link = device.name};
    const BlockDevice& disk = device.kind == Kind::partition ? *device.below.front() : device;
    if (disk.kind != Kind::scsi_disk) return path;

    const std::string unit = disk.sysfs + "/device";
    path.state_file = sysroot_.outside(unit + "/state");
    const std::string address(base_name(sysroot_.link_target(unit)));
    if (!address.empty()) path.link = address.substr(0, address.rfind(':'));
    std::string generic(base_name(sysroot_.link_target(unit + "/generic")));
    if (generic.empty()) generic = joined(sysroot_.list(unit + "/scsi_generic"));
    if (&disk != &device) {
        const auto start = parse_integer<std::uint64_t>(sysroot_.attribute(device.sysfs + "/start"));
        if (!start) return path;
        path.first_byte = *start * sector;
    }
    if (!generic.empty()) path.generic_node = sysroot_.outside("/dev/" + generic);
    return path;
}

Disks disks_below(const BlockDevice& device) {
    Disks disks, seen;
    for (std::vector<const BlockDevice*> ahead{&device}; !ahead.empty();) {
        const BlockDevice* next = ahead.back();
        ahead.pop_back();
        if (!seen.insert(next).second) continue;
        if (next->below.empty()) disks.insert(next);
        ahead.insert(ahead.end(), next->below.begin(), next->below.end());
    }
    return disks;
}

}  // namespace sharedroot::devices
