#include "host/stop.h"

#include <algorithm>

#include "devices/usage.h"
#include "fencing/leave.h"
#include "support/text.h"

namespace sharedroot::host {
namespace {

using Lines = std::vector<std::string>;

/// Keeps out this node's other changes and its fences.
struct Exclusive {
    explicit Exclusive(Host& host) {
        if (host.settings().dry_run) return;
        // In the order in which a fence takes them.
        membership = host.store().lock_membership(state::Store::Role::stop, host.io().time_left());
        record = host.store().lock_record(host.io().time_left());
    }

    Descriptor membership, record;
};

/// With `left_cleanly`, a record that runs out of LUNs says "not started" again.
void drop_from_record(Host& host, const std::vector<std::string>& wwids, bool left_cleanly) {
    state::Record& record = host.record();
    std::vector<std::string> names;
    for (const std::string& wwid : wwids) {
        if (record.luns.contains(wwid)) names.push_back(record.luns[wwid]);
        record.drop_lun(wwid);
    }
    if (record.luns.empty() && left_cleanly) {
        record.key.reset();
        record.device_lists.clear();
        host.stock_files().remove_all();
    }
    host.store().save(record);
    host.stock_files().remove(names);
}

}  // namespace

Lines stop(Host& host) {
    const Exclusive lock(host);
    const auto key = host.record().key;
    if (!key) return {"not started in this boot: nothing to unregister"};
    Targets targets = host.settings().devices ? chosen_luns(host) : recorded_luns(host);
    std::erase_if(targets.luns, [&](const scsi::Lun& lun) { return !host.record().luns.contains(lun.wwid); });
    std::set<std::string> wwids;
    for (const scsi::Lun& lun : targets.luns) wwids.insert(lun.wwid);

    const fencing::Survey states = fencing::survey(host.io(), targets.list(), fencing::Reach::every_path);
    fencing::Kept kept = fencing::must_stay(states, *key, devices::luns_in_use(host.inventory(), wwids));
    const bool dry_run = host.settings().dry_run;
    if (!dry_run) kept = fencing::leave(host.io(), states, {*key, host.aptpl()}, std::move(kept));

    Lines lines;
    std::vector<std::string> left;
    for (const scsi::Lun& lun : targets.luns) {
        if (kept.contains(lun.wwid)) {
            lines.push_back(formatted("{}: kept key {}: {}", lun.label(), hex(*key), kept[lun.wwid]));
            continue;
        }
        lines.push_back(formatted("{}: {} key {}", lun.label(), dry_run ? "would unregister" : "unregistered",
                                  hex(*key)));
        left.push_back(lun.wwid);
    }
    if (dry_run) return lines;
    host.record().stopped_luns.insert(left.begin(), left.end());
    drop_from_record(host, left, !left.empty());
    host.settings().log(formatted("unregistered key {} from {} and kept it on {}", hex(*key),
                                  counted(left.size(), "LUN"), kept.size()));
    return lines;
}

Lines forget(Host& host, const std::string& wwid) {
    const Exclusive lock(host);
    const auto& luns = host.record().luns;
    const auto found =
        std::ranges::find_if(luns, [&](const auto& lun) { return equal_ignoring_case(lun.first, wwid); });
    if (found == luns.end())
        fail("this boot's record has no LUN '{}'; 'scsi_reserve status' lists the WWIDs", wwid);
    const scsi::Lun lun{found->first, found->second, {}};
    if (host.settings().dry_run) return {lun.label() + ": would be forgotten"};

    // Otherwise forgetting the one LUN that shows a fence would lift it.
    const scsi::Luns present{host.inventory().lun(lun.wwid)};
    const auto state = fencing::survey(host.io(), fencing::pointers_to(present), fencing::Reach::any_path,
                                       host.io().now() + std::chrono::seconds(2));
    if (state.front().unreadable.empty() && state.front().fences())
        fencing::require_not_fenced(state, host.record().key.value_or(Key{}));
    drop_from_record(host, {lun.wwid}, false);
    host.settings().log(lun.label() + " forgotten");
    return {lun.label() + ": forgotten"};
}

Lines clear(Host& host, const Targets& targets) {
    const Exclusive lock(host);
    host.tolerate_damaged_record();
    const fencing::Survey states = fencing::survey(host.io(), targets.list());
    fencing::require_readable(states);
    const bool dry_run = host.settings().dry_run;
    Lines lines;
    std::vector<std::string> wwids;
    for (const fencing::LunState& state : states) {
        const std::string keys =
            state.keys.empty() ? "none" : hex(KeySet(state.keys.begin(), state.keys.end()));
        lines.push_back(formatted("{}: {} (keys: {})", state.lun->label(),
                                  dry_run ? "would be cleared" : "cleared", keys));
        wwids.push_back(state.lun->wwid);
    }
    if (dry_run) return lines;
    // CLEAR needs a registration, which it removes with the rest, so any key will do.
    constexpr Key any_key{0xc1ea2};
    fencing::clear(host.io(), states, {host.record().key.value_or(any_key), host.aptpl()});
    drop_from_record(host, wwids, true);
    host.settings().log("removed every key and reservation from " + joined(wwids));
    return lines;
}

}  // namespace sharedroot::host
