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

/// Each entry of such a list stands for what the record says, so it may match nothing now.
void merge_if_complete(Host& host, Targets& targets, const devices::Source& source) {
    try {
        merge(targets, apply(host, source));
    } catch (const NotYet& error) {
        if (host.settings().trace) host.settings().trace(error.what());
    }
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

Targets luns_in_scope(Host& host, bool for_joining) {
    const devices::Source source = first_source(query_of(host));
    if (source.name == "caller") return apply(host, source);

    const state::Record& record = host.record();
    const bool named_by_callers =
        (!record.device_lists.empty() && !record.luns.empty()) || has_stock_luns(host);
    Targets targets;
    if (!source.is_fallback() || !named_by_callers || record.matches.contains(source.entries.front().text))
        targets = apply(host, source);
    else if (for_joining)
        merge_if_complete(host, targets, source);
    for (const std::string& list : record.device_lists)
        merge_if_complete(host, targets, {"record", devices::parse_entries({list, "this boot's record"})});
    if (!has_stock_luns(host) || source.is_fallback()) merge(targets, recorded_luns(host));
    return targets;
}

}  // namespace sharedroot::host
