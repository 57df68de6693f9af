#include "devices/usage.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "support/file.h"
#include "support/text.h"

namespace sharedroot::devices {
namespace {

using Kind = BlockDevice::Kind;
using Uses = std::map<const BlockDevice*, std::string>;

void note_mounts(BlockTree& tree, Uses& uses) {
    std::map<std::string, std::string> points;
    for (const Mount& mount : tree.sysroot().mounts()) points.emplace(mount.device_number, mount.point);
    for (const auto& [name, device] : tree.all())
        if (const auto point = points.find(tree.number_of(device)); point != points.end())
            uses.emplace(&device, "is mounted on " + point->second);
}

/// Databases, virtual machines and qdiskd use disks without claiming them.
void note_open_devices(BlockTree& tree, Uses& uses) {
    const Sysroot& root = tree.sysroot();
    for (const std::string& pid : root.list("/proc")) {
        if (parse_integer<pid_t>(pid).value_or(getpid()) == getpid()) continue;
        const std::string descriptors = "/proc/" + pid + "/fd/";
        for (const std::string& fd : root.list(descriptors)) {
            const std::string target = root.link_target(descriptors + fd);
            // From another root, such as a fence chroot's, the name has a prefix.
            const auto start = target.rfind("/dev/");
            const BlockDevice* device =
                start == std::string::npos ? nullptr : tree.at_path(target.substr(start));
            // multipathd keeps every path open.
            if (device && !tree.map_of(*device)) uses.emplace(device, "is open in process " + pid);
        }
    }
}

/// Sees swap, and mounts in other namespaces.
bool is_claimed(const Sysroot& root, const BlockDevice& device) {
    const Descriptor claim(
        open(root.outside(device.node()).c_str(), O_RDONLY | O_EXCL | O_NONBLOCK | O_CLOEXEC));
    return !claim && errno == EBUSY;
}

}  // namespace

std::map<std::string, std::string> luns_in_use(Inventory& inventory, const std::set<std::string>& wwids,
                                               IdleVolumes idle) {
    BlockTree& tree = inventory.tree();
    Uses uses;
    note_mounts(tree, uses);
    note_open_devices(tree, uses);
    Disks held;  // A map claims what is below it, in use or not.
    for (const auto& [name, device] : tree.all()) {
        if (idle == IdleVolumes::count &&
            (device.kind == Kind::logical_volume || device.kind == Kind::stacked))
            uses.emplace(&device, "is active");
        if (device.kind != Kind::partition) held.insert(device.below.begin(), device.below.end());
    }

    std::map<std::string, std::string> reasons;
    for (const auto& [name, device] : tree.all())
        for (const BlockDevice* disk : disks_below(device)) {
            const std::string wwid = inventory.wwid_of(*disk);
            if (!wwids.contains(wwid)) continue;
            if (uses.contains(&device))
                reasons[wwid] = device.display_name() + ' ' + uses[&device];
            else if (!reasons.contains(wwid) && device.kind != Kind::partition && !held.contains(&device) &&
                     is_claimed(tree.sysroot(), device))
                reasons[wwid] = device.display_name() + " is busy";
        }
    return reasons;
}

}  // namespace sharedroot::devices
