#include "devices/reservation_devices.h"

#include <algorithm>

#include "support/error.h"

namespace sharedroot::devices {
namespace {

void append(std::vector<Entry>& entries, const std::vector<cluster::DeviceList>& lists) {
    for (const cluster::DeviceList& list : lists)
        for (Entry& entry : parse_entries(list)) entries.push_back(std::move(entry));
}

void append_cluster_conf(std::vector<Entry>& entries, const cluster::Configuration& configuration) {
    if (!configuration.cluster) return;
    append(entries, configuration.cluster->devices);
    // Only lists of its own make it matter which node this is.
    if (std::ranges::any_of(configuration.cluster->nodes,
                            [](const auto& node) { return !node.devices.empty(); }))
        append(entries, configuration.local().devices);
}

}  // namespace

Source clustered_groups(const cluster::Sysconfig& sysconfig) {
    return {"lvm",
            {{.kind = Entry::Kind::clustered_groups, .text = "clustered volume groups", .origin = "LVM"}},
            sysconfig.volume_groups};
}

Source first_source(const DeviceQuery& query) {
    std::vector<Entry> entries;
    if (query.from_caller) append(entries, {{*query.from_caller, "devices"}});
    if (!entries.empty()) {
        if (query.called_by_fenced) append_cluster_conf(entries, query.configuration());
        return {"caller", entries};
    }
    const cluster::Configuration& configuration = query.configuration();
    append_cluster_conf(entries, configuration);
    if (!entries.empty()) return {"cluster.conf", entries};
    if (!configuration.why_no_sysconfig.empty()) throw Error(configuration.why_no_sysconfig);
    if (configuration.sysconfig.devices) append(entries, {*configuration.sysconfig.devices});
    if (!entries.empty()) return {"SCSI_RESERVATION_DEVICES", entries};
    return clustered_groups(configuration.sysconfig);
}

Selection scsi_reservation_devices(const DeviceQuery& query, const Matches& earlier, Inventory& inventory,
                                   scsi::Dispatcher& io) {
    return select(first_source(query), earlier, inventory, io);
}

}  // namespace sharedroot::devices
