#include "membership/stop.h"

#include <algorithm>

#include "devices/multipathd.h"
#include "devices/usage.h"
#include "fencing/leave.h"
#include "membership/disks.h"
#include "membership/verdict.h"
#include "support/text.h"

namespace sharedroot::membership {
namespace {

using Lines = std::vector<std::string>;

/// Keeps out this node's other changes and its fences.
struct Exclusive {
    explicit Exclusive(Context& context) {
        if (context.settings.dry_run) return;
        // In the order in which a fence takes them.
        membership = context.store.lock_membership(state::Store::Role::key_change, context.io.time_left());
        record = context.store.lock_record(context.io.time_left());
    }

    Descriptor membership, record;
};

/// Once it has left its last LUN, the record says "not started" again.
void record_leaving(Context& context, state::Record record, const Lines& wwids) {
    const state::StockFiles stock = stock_files(context.settings.locations);
    Lines names;
    for (const std::string& wwid : wwids) {
        if (record.luns.contains(wwid)) names.push_back(record.luns[wwid]);
        record.drop_lun(wwid);
    }
    if (record.luns.empty() && !wwids.empty()) {
        record.key = record.key_being_left = record.key_by_hand = std::nullopt;
        record.device_lists.clear();
        stock.remove_all();
    }
    context.store.save(record);
    stock.remove(names);
}

std::string lun_named(const state::Record& record, const std::string& name, devices::Inventory& inventory) {
    std::set<std::string> wwids;
    if (const devices::BlockDevice* device = inventory.tree().at_path(name))
        for (const auto* disk : disks_below(*device)) wwids.insert(inventory.wwid_of(*disk));
    if (wwids.size() > 1) fail("{} is on {} LUNs; name one", name, wwids.size());
    if (!wwids.empty() && !wwids.begin()->empty()) return *wwids.begin();
    const auto is_named = [&](const std::string& wwid) {
        return !wwid.empty() &&
               (equal_ignoring_case(wwid, name) || equal_ignoring_case(devices::multipath_wwid(wwid), name));
    };
    for (const auto& [wwid, device] : record.luns)
        if (is_named(wwid) || (wwids.empty() && device == name)) return wwid;
    for (const auto* disk : inventory.tree().scsi_disks())
        if (std::string wwid = inventory.wwid_of(*disk); is_named(wwid)) return wwid;
    fail("this node has no LUN '{}'; 'scsi_reserve status' lists the WWIDs", name);
}

}  // namespace

Lines stop(Context& context) {
    const Exclusive lock(context);
    Facts facts{.settings = context.settings, .record = context.store.load()};
    const auto key = facts.record.key;
    if (!key) return {"not started in this boot: nothing to unregister"};
    if (facts.record.key_being_left) throw Error(interrupted_change().text());
    devices::Inventory inventory(context.settings.locations.sysroot, context.io);
    facts.disks =
        read_disks(facts, context.settings.devices ? Luns::own : Luns::joined, inventory, context.io);
    const Choice& choice = context.settings.devices ? facts.disks.own : facts.disks.joined;
    choice.fault.throw_if_any();
    fencing::LunList luns = facts.disks.list(choice.selection);
    std::erase_if(luns, [&](const reservation::Lun* lun) { return !facts.record.luns.contains(lun->wwid); });
    std::set<std::string> wwids;
    for (const reservation::Lun* lun : luns) wwids.insert(lun->wwid);

    const fencing::Survey states = fencing::survey(context.io, luns, fencing::Reach::every_path);
    fencing::Kept kept =
        fencing::must_stay(states, *key, luns_in_use(inventory, wwids, devices::IdleVolumes::count));
    const bool dry_run = context.settings.dry_run;
    if (!dry_run) kept = fencing::leave(context.io, states, {*key, facts.aptpl()}, std::move(kept));

    Lines lines, left;
    for (const reservation::Lun* lun : luns) {
        if (kept.contains(lun->wwid)) {
            lines.push_back(formatted("{}: kept key {}: {}", lun->label(), hex(*key), kept[lun->wwid]));
            continue;
        }
        lines.push_back(formatted("{}: {} key {}", lun->label(),
                                  dry_run ? "would unregister" : "unregistered", hex(*key)));
        left.push_back(lun->wwid);
    }
    if (dry_run) return lines;
    facts.record.stopped_luns.insert(left.begin(), left.end());
    record_leaving(context, facts.record, left);
    context.log.change(formatted("unregistered key {} from {} and kept it on {}", hex(*key),
                                 counted(left.size(), "LUN"), kept.size()));
    return lines;
}

Lines forget(Context& context, const std::string& name) {
    const Exclusive lock(context);
    const Locations& locations = context.settings.locations;
    state::Record record = context.store.load();
    devices::Inventory inventory(locations.sysroot, context.io, locations.guard);
    reservation::Lun lun = inventory.lun(lun_named(record, name, inventory));
    const bool has_joined = record.luns.contains(lun.wwid);
    if (has_joined) lun.name = record.luns.at(lun.wwid);
    if (context.settings.dry_run) return {lun.label() + ": would be forgotten"};

    // Otherwise forgetting the one LUN that shows a fence would lift it.
    const auto state = fencing::survey(context.io, {&lun}, fencing::Reach::any_path,
                                       context.io.now() + std::chrono::seconds(2));
    if (has_joined && state.front().unreadable.empty() && state.front().fences())
        fencing::require_not_fenced(state, record.key.value_or(Key{}));
    // Its entries keep their match, so that they are no error while the files still have them.
    record.luns.erase(lun.wwid);
    record.forgotten_luns.insert(lun.wwid);
    context.store.save(record);
    if (const auto stock = stock_files(locations); stock.may_touch(locations.guard)) stock.remove({lun.name});
    context.log.change(lun.label() + " forgotten");
    return {lun.label() + ": forgotten"};
}

Lines clear(Context& context, const fencing::LunList& luns) {
    const Exclusive lock(context);
    const Facts facts = read_record(context);
    const fencing::Survey states = fencing::survey(context.io, luns, fencing::Reach::every_path);
    fencing::require_readable(states);
    const bool dry_run = context.settings.dry_run;
    Lines lines, wwids;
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
    fencing::clear(context.io, states, {facts.record.key.value_or(any_key), facts.aptpl()});
    record_leaving(context, facts.record, wwids);
    context.log.change("removed every key and reservation from " + joined(wwids));
    return lines;
}

}  // namespace sharedroot::membership
