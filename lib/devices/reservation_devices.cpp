#include "devices/reservation_devices.h"

#include "support/error.h"

namespace sharedroot::devices {
namespace {

void append(std::vector<Entry>& entries, const std::vector<cluster::DeviceList>& lists) {
    for (const cluster::DeviceList& list : lists)
        for (Entry& entry : parse_entries(list)) entries.push_back(std::move(entry));
}

void append_cluster_conf(std::vector<Entry>& entries, const DeviceQuery& query) {
    if (query.configuration.node_list) append(entries, query.configuration.node_list->devices);
    if (query.node) append(entries, query.node->devices);
}

}  // namespace

Source clustered_groups(const cluster::Sysconfig& sysconfig) {
    return {lvm_source,
            {{.kind = Entry::Kind::clustered_groups, .text = "clustered volume groups", .origin = "LVM"}},
            sysconfig.volume_groups};
}

Source first_source(const DeviceQuery& query) {
    std::vector<Entry> entries;
    if (query.from_caller) append(entries, {{*query.from_caller, "devices"}});
    if (!entries.empty()) {
        if (query.called_by_fenced) append_cluster_conf(entries, query);
        return {callers_source, entries};
    }
    append_cluster_conf(entries, query);
    if (!entries.empty()) return {"cluster.conf", entries};

    const cluster::Configuration& configuration = query.configuration;
    if (!configuration.why_no_sysconfig.empty()) throw Error(configuration.why_no_sysconfig);
    // The CIB comes first, so that a rejecting filter in sysconfig cannot hide a LUN that Pacemaker fences.
    append(entries, configuration.cib.devices);
    const auto& variable = configuration.sysconfig.devices;
    if (variable) append(entries, {*variable});
    if (entries.empty()) append(entries, configuration.cib.stopped_devices);
    if (!entries.empty()) return {variable ? "SCSI_RESERVATION_DEVICES" : "CIB", entries};
    return clustered_groups(configuration.sysconfig);
}

Selection scsi_reservation_devices(const DeviceQuery& query, const Earlier& earlier, Inventory& inventory,
                                   reservation::Dispatcher& io) {
    return select(first_source(query), earlier, inventory, io);
}

std::vector<Entry> configured_entries(const cluster::Configuration& configuration) {
    std::vector<Entry> entries;
    if (configuration.node_list) {
        append(entries, configuration.node_list->devices);
        for (const cluster::Node& node : configuration.node_list->nodes) append(entries, node.devices);
    }
    if (configuration.sysconfig.devices) append(entries, {*configuration.sysconfig.devices});
    append(entries, configuration.cib.devices);
    append(entries, configuration.cib.stopped_devices);
    return entries;
}

}  // namespace sharedroot::devices
