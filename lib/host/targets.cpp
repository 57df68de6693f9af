#include "host/targets.h"

#include <algorithm>

#include "support/text.h"

namespace sharedroot::host {
namespace {

devices::DeviceQuery query_of(Host& host) {
    return {host.settings().devices, host.settings().called_by_fenced,
            [&host]() -> const cluster::Configuration& { return host.configuration(); }};
}

Targets with_paths(Host& host, devices::Selection selection) {
    Targets targets{std::move(selection)};
    for (const auto& [wwid, entry] : targets.selection.chosen) {
        scsi::Lun& lun = targets.luns.emplace_back(host.inventory().lun(wwid));
        if (lun.name.empty() && host.record().luns.contains(wwid)) lun.name = host.record().luns[wwid];
    }
    return targets;
}

Targets apply(Host& host, const devices::Source& source) {
    return with_paths(host, select(source, host.record().matches, host.inventory(), host.io()));
}

Targets stock_luns(Host& host) {
    devices::Source source{"the stock agent's state file"};
    for (const std::string& device : host.stock_state()->devices)
        source.entries.push_back({devices::Entry::Kind::path, device, device, source.name});
    return apply(host, source);
}

bool has_stock_luns(Host& host) {
    return host.stock_state() && !host.stock_state()->devices.empty();
}

}  // namespace

void merge(Targets& targets, const Targets& more) {
    devices::Selection& selection = targets.selection;
    if (selection.source.empty()) selection.source = more.selection.source;
    for (const scsi::Lun& lun : more.luns)
        if (selection.chosen.emplace(lun.wwid, more.selection.chosen.at(lun.wwid)).second)
            targets.luns.push_back(lun);
    for (const auto& [entry, wwids] : more.selection.matches)
        selection.matches[entry].insert(wwids.begin(), wwids.end());
    selection.stale.insert(selection.stale.end(), more.selection.stale.begin(), more.selection.stale.end());
    std::ranges::sort(targets.luns, {}, &scsi::Lun::wwid);
}

Targets chosen_luns(Host& host) {
    return with_paths(
        host, scsi_reservation_devices(query_of(host), host.record().matches, host.inventory(), host.io()));
}

Targets recorded_luns(Host& host) {
    if (has_stock_luns(host)) return stock_luns(host);
    devices::Selection selection{.source = "record"};
    for (const auto& [wwid, name] : host.record().luns)
        selection.chosen[wwid] = {.text = name, .origin = "this boot's record"};
    return with_paths(host, std::move(selection));
}

Targets luns_in_scope(Host& host) {
    devices::Source source = first_source(query_of(host));
    if (source.name == "caller") return apply(host, source);

    const state::Record& record = host.record();
    const bool named_by_callers =
        (!record.device_lists.empty() && !record.luns.empty()) || has_stock_luns(host);
    source.only_adds = source.is_fallback() && named_by_callers;
    Targets targets = apply(host, source);
    for (const std::string& list : record.device_lists)
        merge(targets, apply(host, {.name = "record",
                                    .entries = devices::parse_entries({list, "this boot's record"}),
                                    .only_adds = true}));
    if (!has_stock_luns(host) || source.is_fallback()) merge(targets, recorded_luns(host));
    return targets;
}

}  // namespace sharedroot::host
