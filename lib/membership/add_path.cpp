#include <algorithm>

#include "membership/disks.h"
#include "membership/joining.h"
#include "support/error.h"

namespace sharedroot::membership {
namespace {

using fencing::LunState;

/// Those below the device, but for the ones that this node has left on purpose.
std::set<std::string> luns_below(const devices::BlockDevice& device, const devices::Inventory& inventory,
                                 const state::Record& record) {
    std::set<std::string> wwids;
    for (const auto* disk : disks_below(device)) wwids.insert(inventory.wwid_of(*disk));
    std::erase_if(wwids, [&](const std::string& wwid) {
        return wwid.empty() || record.stopped_luns.contains(wwid) || record.forgotten_luns.contains(wwid);
    });
    return wwids;
}

void require_answer_from(const devices::BlockDevice& device, const fencing::Survey& states) {
    for (const LunState& state : states)
        for (const std::string& dead : state.dead_paths)
            if (dead.starts_with(device.node() + ':')) fail("{} [{}]", dead, state.lun->label());
}

}  // namespace

// Paths come and go at any time, also while a fence is pending and may need the record's lock.
AddedPath add_path(Context& context, const std::string& device) {
    refuse_under_kdump(context);
    const Locations& locations = context.settings.locations;
    const Sources sources = read_sources(context, Root::may_be_frozen);
    const devices::MultipathKeys multipathd(locations.sysroot, locations.guard);
    const Descriptor lock = lock_for_change(context);
    Facts facts = read_facts(context, sources);
    facts.record_fault.throw_if_any();
    if (!facts.record.key) return {.why_not = "this node has not started"};

    devices::Inventory inventory(locations.sysroot, context.io, locations.guard);
    const auto* named = inventory.tree().at_path(device.starts_with('/') ? device : "/dev/" + device);
    if (!named) fail("{}: no such block device", device);
    const std::set<std::string> wwids = luns_below(*named, inventory, facts.record);
    const bool known =
        std::ranges::all_of(wwids, [&](const auto& wwid) { return facts.record.luns.contains(wwid); });
    facts.disks = read_disks(facts, known ? Luns::joined : Luns::own, inventory, context.io);
    const Choice& choice = known ? facts.disks.joined : facts.disks.own;
    choice.fault.throw_if_any();
    fencing::LunList luns = facts.disks.list(choice.selection);
    const auto is_other = [&](const reservation::Lun* lun) { return !wwids.contains(lun->wwid); };
    if (std::ranges::all_of(luns, is_other)) return {.why_not = "it is not one of the reserved LUNs"};
    // An interrupted change of key is finished on every LUN, since a fence needs one key on all.
    if (!facts.record.key_being_left) std::erase_if(luns, is_other);

    fencing::Survey states = survey_holders(context, facts, luns, fencing::Reach::every_path_patiently);
    // A LUN that we have joined is its own witness, so that trouble elsewhere does not hold up its path.
    if (known) require_not_fenced(facts, states);
    require_answer_from(*named, states);
    const fencing::LunList witnesses = known ? luns : witnesses_for(context, facts, states);
    const KeyPlan plan{.key = *facts.record.key, .by_hand = facts.record.key_by_hand};
    require_joinable(states, multipathd, plan.key);
    refuse_key_of_another_host(facts, states, plan.key, {.path_has = path_prober(context, facts, states)});
    if (context.settings.dry_run) return {rehearse_join(states, plan)};

    states = register_node(context, facts, std::move(states), witnesses, plan);
    state::Record record = with_join(facts, plan, choice.selection, states, inventory.tree());
    // The other LUNs were not looked at, and may still have an earlier key.
    record.earlier_keys = facts.record.earlier_keys;
    record.luns_without_abort = luns_without_abort(context, facts, states, plan.key);
    context.store.save(record);
    if (!known) tell_multipathd(context, multipathd, states, plan.key);
    return {announce(context, record, states, locations.guard)};
}

}  // namespace sharedroot::membership
