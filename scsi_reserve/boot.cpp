#include "boot.h"

#include <sysexits.h>

#include "boot_arguments.h"
#include "support/text.h"

namespace sharedroot::reserve {
namespace {

using namespace std::chrono_literals;

/// What is mounted that a fence must keep this node from; empty if nothing is.
std::string shared_mount(host::Host& host) {
    devices::BlockTree& tree = host.inventory().tree();
    const cluster::FreezeGuard cluster_mounts(tree.sysroot());
    std::map<std::string, std::string> points;
    for (const Mount& mount : tree.sysroot().mounts()) {
        if (!cluster_mounts.may_touch(mount.point)) return mount.point;
        points.emplace(mount.device_number, mount.point);
    }
    std::map<std::string, std::string> mounted;  // By WWID.
    for (const auto& [name, device] : tree.all())
        if (const auto point = points.find(tree.number_of(device)); point != points.end())
            for (const auto* disk : disks_below(device))
                mounted[host.inventory().wwid_of(*disk)] = point->second;
    if (mounted.empty()) return {};
    for (const scsi::Lun& lun : luns_in_scope(host).luns)
        if (mounted.contains(lun.wwid)) return mounted[lun.wwid];
    return {};
}

/// The time since the first attempt. Its file also tells the rc.d script that an initrd registers this node.
std::chrono::seconds time_waited(const host::Settings& settings, const state::Store& store) {
    if (settings.dry_run) return {};
    const auto whole_seconds = [](const std::string& text) {
        return std::chrono::seconds(parse_integer<int>(text.substr(0, text.find('.'))).value_or(0));
    };
    const Descriptor lock = store.lock_record(settings.timeout);
    const std::string file = settings.state_dir.value_or(state::default_directory) + "/initrd";
    const std::string now = settings.sysroot.attribute("/proc/uptime");
    const auto first = read_file_if_present(file, mebibyte);
    if (!first) replace_file(file, now + '\n', 0600);
    return whole_seconds(now) - whole_seconds(first.value_or(now));
}

/// A node that reboots fast may lose its new key to the fence of its former self, so one failure is not
/// final.
host::Started register_at_boot(const Call& call) {
    constexpr int attempts = 3;
    for (int attempt = 1;; ++attempt) {
        try {
            const auto mode = call.line.has("force") ? host::StartMode::unfence : mode_at_boot(call);
            host::Host host = call.host();
            return host::start(host, mode);
        } catch (const NotYet&) {
            throw;
        } catch (const Error&) {
            if (attempt == attempts) throw;
            call.machine.transport().sleep(1s);
        }
    }
}

void check_entry(const devices::Entry& entry, devices::BlockTree& tree, bool for_initrd) {
    using Kind = devices::Entry::Kind;
    if (entry.kind == Kind::volume_group) return;
    const devices::BlockDevice* device = entry.kind == Kind::path ? tree.at_path(entry.pattern) : nullptr;
    if (!device) compile(entry);
    if (for_initrd && device && device->kind == devices::BlockDevice::Kind::logical_volume)
        fail(
            "{}: '{}' is a logical volume, which an initrd activates only after it has registered; "
            "name its LUNs or its volume group",
            entry.origin, entry.text);
}

}  // namespace

host::StartMode mode_at_boot(const Call& call) {
    // A host of its own: the one that registers must read the disks and the record under the lock.
    host::Host host = call.host();
    host.tolerate_damaged_record();
    const std::string point = shared_mount(host);
    if (point.empty()) return host::StartMode::boot;
    host.settings().warn(point + " is mounted already, so a fence will not be undone");
    return host::StartMode::careful;
}

Report boot(const Call& call) {
    host::Settings settings = call.settings;
    if (settings.sysroot.exists("/proc/vmcore"))
        return messages({"not registering: this is a kdump kernel"}, call.json());
    const BootArguments arguments = read_boot_arguments(settings.sysroot);
    if (!arguments.enabled) return messages({"not registering: rd.scsi_reserve=0"}, call.json());
    for (const std::string& warning : arguments.warnings) settings.warn(warning);
    if (!settings.inputs.node) settings.inputs.node = arguments.node;
    if (!settings.devices) settings.devices = arguments.devices;

    const bool may_wait = time_waited(settings, call.host().store()) < arguments.wait;
    try {
        return started(register_at_boot({call.line, settings, call.machine}), call);
    } catch (const NotYet& error) {
        if (!may_wait) throw;
        Report report = messages({std::string("waiting: ") + error.what()}, call.json());
        report.status = EX_TEMPFAIL;
        return report;
    }
}

Report validate(const Call& call) {
    // Not a host's configuration, which fills gaps from this boot's record.
    const cluster::Configuration files = load_configuration(
        call.settings.inputs, {.skip_cman = call.line.has("boot")}, call.settings.sysroot, {});
    if (!files.cluster) throw Error(files.why_no_local_node);
    for (const std::string& warning : files.sysconfig.warnings) call.settings.warn(warning);

    std::vector<cluster::DeviceList> lists = files.cluster->devices;
    for (const cluster::Node& node : files.cluster->nodes)
        lists.insert(lists.end(), node.devices.begin(), node.devices.end());
    if (files.sysconfig.devices) lists.push_back(*files.sysconfig.devices);
    devices::BlockTree tree(call.settings.sysroot);
    for (const cluster::DeviceList& list : lists)
        for (const devices::Entry& entry : devices::parse_entries(list))
            check_entry(entry, tree, call.line.has("boot"));
    return messages(
        {formatted("{}: valid, with {}", files.cluster->file, counted(files.cluster->nodes.size(), "node"))},
        call.json());
}

}  // namespace sharedroot::reserve
