#include "membership/start.h"

#include <algorithm>

#include "devices/reservation_devices.h"
#include "devices/usage.h"
#include "fencing/registration.h"
#include "membership/disks.h"
#include "membership/joining.h"
#include "membership/learning.h"
#include "state/known_nodes.h"
#include "support/text.h"

namespace sharedroot::membership {
namespace {

using fencing::LunList;
using fencing::LunState;
using fencing::Reach;
using fencing::Survey;

/// This machine's paths would carry the other node's key, and survive this node's own fence.
void refuse_other_node(const Facts& facts) {
    const auto& name = facts.settings.unfenced_node;
    if (!name || !facts.cluster) return;
    const cluster::Node* named =
        facts.settings.own_key ? find_node(*facts.cluster, *name) : &node_named(*facts.cluster, *name);
    if (named && named != facts.local())
        fail("on must run on the node that it names, and this is {}, not '{}'", facts.local()->name, *name);
}

/// Reads all but the disks, and takes out of the record what the operator and the files have taken back.
Facts read_for_start(Context& context, const Sources& sources, StartMode mode, Assurances assurances) {
    Facts facts = read_facts(context, sources);
    if (mode == StartMode::careful) facts.record_fault.throw_if_any();
    warn_of_damaged_record(context, facts);
    require_configuration(facts, facts.settings.own_key || facts.has_started());
    refuse_other_node(facts);
    if (mode == StartMode::careful && contradicts_record(facts))
        fail("this boot registered key {} as {}; to be another node, run 'scsi_reserve start --force'",
             hex(*facts.record.key), facts.record.node_name);
    for (const std::string& warning : warnings_of(facts.configuration)) context.log.warn(warning);

    // Some LUN must be left to show that this node was not fenced.
    if (state::Record kept = without_retired_luns(facts); !kept.luns.empty() || mode != StartMode::careful)
        facts.record = std::move(kept);
    if (assurances.trust_files && facts.cluster) {
        facts.known_nodes = state::with_members({}, *facts.cluster);
        facts.record.earlier_keys.clear();
    }
    return facts;
}

void require_known_key(const Facts& facts) {
    if (!facts.settings.own_key && !facts.has_started() && !facts.local())
        throw NotYet(facts.why_no_local_node);
}

/// Our LUNs, through every path. Unfencing takes back a forgotten LUN that answers.
Survey survey_own(Context& context, const Facts& facts, StartMode mode) {
    const Choice& own = facts.disks.own;
    own.fault.throw_if_any();
    for (const devices::UnreadDisk& disk : own.selection.unread)
        context.log.warn("cannot read " + disk.trouble);
    Survey states =
        survey_holders(context, facts, facts.disks.list(own.selection), Reach::every_path_patiently);
    if (mode == StartMode::unfence)
        std::ranges::move(survey_forgotten(context, facts, own.forgotten, Reach::every_path),
                          std::back_inserter(states));
    return states;
}

/// Where the array cannot tell, a path that kept another key through the reboot shows that keys have shifted.
void refuse_shifted_key(Context& context, const Facts& facts, Survey states, Key key) {
    std::erase_if(states, [&](const LunState& state) {
        return !state.holders.empty() || !state.lists(key) || state.lists(trial_key(key));
    });
    if (states.empty() || path_prober(context, facts, states)(key)) return;
    for (const reservation::Result& probe :
         on_live_paths(context.io, states, fencing::Registrant{key, facts.aptpl()}.change({}, {})))
        if (probe.status == reservation::Status::conflict)
            throw NotYet(formatted("this node's key {} is held by another host, since {} has another key; {}",
                                   hex(key), probe.path->device, advice_on_shared_key(facts, key)));
}

KeyPlan choose_key(Context& context, const Facts& facts, Survey& states, Assurances assurances) {
    fencing::require_usable(states);
    const KeyRequest request{assurances.take_over, path_prober(context, facts, states)};
    KeyPlan plan = plan_key(facts, states, request);
    if ((plan.replaces || facts.record.key_being_left) && facts.settings.devices) {
        // A node has one key, so a new one goes on all its LUNs, also on those that the caller left out.
        std::ranges::move(survey_other_joined(context, facts, states, Reach::every_path_patiently),
                          std::back_inserter(states));
        fencing::require_usable(states);
        plan = plan_key(facts, states, request);
    }
    if (auto taken = plan.replaces ? std::nullopt : other_host_with(facts, states, plan.key, request))
        throw NotYet(taken->text() + (plan.waiting ? "; and " + plan.waiting->text() : ""));
    if (!facts.has_started() && !assurances.take_over && !context.settings.dry_run)
        refuse_shifted_key(context, facts, states, plan.key);
    return plan;
}

/// Where the array cannot tell, our old key may be listed because its next owner has taken it since we were
/// fenced.
void require_old_key_ours(Context& context, const Facts& facts, const Survey& states) {
    const Key key = *facts.record.key;
    if (!fencing::names_holders(states) &&
        other_host_with(facts, states, key, {.path_has = path_prober(context, facts, states)}))
        throw fencing::Fenced(formatted("no path has key {}; {}", hex(key), fencing::advice_when_fenced));
}

void require_operator_if_asked(const Facts& facts, const Survey& states, Key key) {
    if (!facts.configuration.sysconfig.rejoin_needs_operator) return;
    Survey held = states;
    std::erase_if(held, [](const LunState& state) { return !state.reservation; });
    std::set<std::string> holders;
    for (const LunState& state : held)
        if (!state.lists(key) && state.reservation->holder != Key{})
            holders.insert(facts.describe(state.reservation->holder));
    missing_key(held, key).throw_if_any(
        formatted("{}SCSI_RESERVATION_REJOIN is manual, so an operator must run 'scsi_reserve start --force'",
                  holders.empty() ? "" : "reserved by " + joined(holders) + "; "));
}

/// A disk without reservations cannot be shared safely, so a later LVM scan that cannot read it misses
/// nothing.
state::Names luns_without_reservations(Context& context, const Facts& facts, devices::Inventory& inventory) {
    state::Names wwids = facts.record.luns_without_reservations, asked{""};
    if (facts.record.key || facts.disks.own.selection.source != devices::lvm_source) return wwids;
    reservation::Luns others;
    for (const auto* disk : inventory.tree().scsi_disks())
        if (const std::string wwid = inventory.wwid_of(*disk);
            !facts.disks.luns.contains(wwid) && asked.insert(wwid).second)
            others.push_back(inventory.lun(wwid));
    const Time briefly = context.io.now() + reservation::time_to_give_up_a_path;
    for (const LunState& state :
         fencing::survey(context.io, fencing::pointers_to(others), Reach::any_path, briefly))
        if (!state.supports_reservations) wwids.insert(state.lun->wwid);
    return wwids;
}

state::Record record_after(Context& context, const Facts& before, const KeyPlan& plan, const Survey& states,
                           devices::Inventory& inventory) {
    Facts facts = before;
    facts.record = with_join(before, plan, before.disks.own.selection, states, inventory.tree());
    facts.record.luns_without_reservations = luns_without_reservations(context, before, inventory);
    facts.record = without_retired_luns(facts);
    facts.stock.reset();
    facts.settings.local_node.reset();
    const Self self = identify(facts, states);
    return with_sightings(facts, settled_by_full_house(facts, states, self), states, self);
}

/// What is in use that a fence must keep this node from; empty if nothing is.
std::string shared_use(Context& context) {
    const Locations& locations = context.settings.locations;
    for (const Mount& mount : locations.sysroot.mounts())
        if (!locations.guard.may_touch(mount.point)) return mount.point + " is mounted already";
    // Only a node that has joined in this boot can have been fenced in it.
    if (const Facts past = read_record(context); !past.has_started() && !past.record_fault) return {};
    const Facts facts = read_facts(context, read_sources(context, Root::usable));
    devices::Inventory inventory(locations.sysroot, context.io);
    std::set<std::string> wwids;
    for (const auto& [wwid, lun] : read_disks(facts, Luns::own, inventory, context.io).luns)
        wwids.insert(wwid);
    // An initrd activates volumes before it verifies for the last time.
    const auto uses = luns_in_use(inventory, wwids, devices::IdleVolumes::ignore);
    return uses.empty() ? "" : uses.begin()->second + " already";
}

}  // namespace

Started start(Context& context, StartMode mode, Assurances assurances) {
    refuse_under_kdump(context);
    const Sysroot& sysroot = context.settings.locations.sysroot;
    // A fence may need the lock, so files that it has frozen are read before that is taken.
    const Sources sources = read_sources(context, Root::usable);
    const devices::MultipathKeys multipathd(sysroot, {});
    const Descriptor lock = lock_for_change(context);
    Facts facts = read_for_start(context, sources, mode, assurances);
    require_known_key(facts);
    devices::Inventory inventory(sysroot, context.io, context.settings.locations.guard);
    facts.disks = read_disks(facts, Luns::own_thoroughly, inventory, context.io);

    Survey states = survey_own(context, facts, mode);
    const LunList witnesses = mode == StartMode::careful ? witnesses_for(context, facts, states) : LunList{};
    if (states.empty())
        fail(
            "No devices found: all have been forgotten; 'scsi_reserve start --force' takes back those that "
            "answer");
    const bool has_joined = !witnesses.empty();
    if (has_joined && !assurances.take_over) require_old_key_ours(context, facts, states);
    const KeyPlan plan = choose_key(context, facts, states, assurances);
    // --take-over speaks of the new key, not of the one that is being left.
    if (has_joined && assurances.take_over && plan.replaces) require_old_key_ours(context, facts, states);
    if (mode != StartMode::unfence && !has_joined) require_operator_if_asked(facts, states, plan.key);
    require_joinable(states, multipathd, plan.key);
    if (context.settings.dry_run) return rehearse_join(states, plan);

    // A key that is free now is no longer anyone else's, which cannot be seen once we have it.
    if (plan.replaces)
        facts.known_nodes =
            with_sightings(facts, facts.known_nodes, states, identify(facts, states)).known_nodes;
    states = register_node(context, facts, std::move(states), witnesses, plan);
    state::Record record = record_after(context, facts, plan, states, inventory);
    record.luns_without_abort = luns_without_abort(context, facts, states, plan.key);
    context.store.save(record);
    tell_multipathd(context, multipathd, states, plan.key);
    Started started = announce(context, record, states, context.settings.locations.guard);
    if (plan.waiting) started.waiting = plan.waiting->text();
    return started;
}

StartMode mode_at_boot(Context& context) {
    const std::string use = shared_use(context);
    if (use.empty()) return StartMode::boot;
    context.log.warn(use + ", so a fence will not be undone");
    return StartMode::careful;
}

}  // namespace sharedroot::membership
