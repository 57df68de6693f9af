#include "boot.h"

#include <sysexits.h>

#include "boot_arguments.h"
#include "cluster/cib.h"
#include "cluster/load.h"
#include "cluster/nodes.h"
#include "devices/reservation_devices.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::reserve {
namespace {

using namespace std::chrono_literals;

/// The time since the first attempt. Its file also tells the rc.d script that an initrd registers this node.
std::chrono::seconds time_waited(const membership::Settings& settings, const state::Store& store) {
    if (settings.dry_run) return {};
    const auto whole_seconds = [](const std::string& text) {
        return std::chrono::seconds(parse_integer<int>(text.substr(0, text.find('.'))).value_or(0));
    };
    const Descriptor lock = store.lock_record(settings.timeout);
    const std::string file = settings.locations.state_dir.value_or(state::default_directory) + "/initrd";
    const std::string now = settings.locations.sysroot.attribute("/proc/uptime");
    const auto first = read_file_if_present(file, mebibyte);
    if (!first) replace_file(file, now + '\n', 0600);
    return whole_seconds(now) - whole_seconds(first.value_or(now));
}

/// A node that reboots fast may lose its new key to the fence of its former self, so one failure is not
/// final.
membership::Started register_at_boot(const Call& call) {
    constexpr int attempts = 3;
    for (int attempt = 1;; ++attempt) {
        try {
            return start_once(call, true);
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

Report boot(const Call& call) {
    membership::Settings settings = call.settings;
    if (settings.locations.sysroot.exists("/proc/vmcore"))
        return messages({"not registering: this is a kdump kernel"}, call.json());
    const BootArguments arguments = read_boot_arguments(settings.locations.sysroot);
    if (!arguments.enabled) return messages({"not registering: rd.scsi_reserve=0"}, call.json());
    for (const std::string& warning : arguments.warnings) call.log.warn(warning);
    if (!settings.local_node) settings.local_node = arguments.node;
    if (!settings.devices) settings.devices = arguments.devices;

    const bool may_wait = time_waited(settings, call.context().store) < arguments.wait;
    try {
        return started(register_at_boot({call.line, settings, call.log, call.machine}), call);
    } catch (const NotYet& error) {
        if (!may_wait) throw;
        Report report = messages({std::string("waiting: ") + error.what()}, call.json());
        report.status = EX_TEMPFAIL;
        return report;
    }
}

Report validate(const Call& call) {
    // Not the facts of this boot, in which the record fills gaps.
    const bool for_initrd = call.line.has("boot");
    const membership::Locations& locations = call.settings.locations;
    const cluster::Files files =
        read_files(locations.files, for_initrd ? cluster::Cman::skip : cluster::Cman::ask, {});
    cluster::Configuration configuration = parse_files(files, nullptr);
    // An initrd has no CIB, and Pacemaker does without a cib.xml that is bad.
    if (locations.files.cib) configuration.cib = cluster::read_cib(*locations.files.cib);
    const auto nodes =
        cluster_of(configuration, configured_key_value(configuration).value_or(cluster::KeyValue::id));
    if (!nodes) throw Error(cluster::no_node_list);
    for (const std::string& warning : warnings_of(configuration)) call.log.warn(warning);

    devices::BlockTree tree(locations.sysroot);
    for (const devices::Entry& entry : devices::configured_entries(configuration))
        check_entry(entry, tree, for_initrd);
    return messages({formatted("{}: valid, with {}", nodes->file, counted(nodes->nodes.size(), "node"))},
                    call.json());
}

}  // namespace sharedroot::reserve
