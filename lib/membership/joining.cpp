#include "membership/joining.h"

#include <algorithm>

#include "fencing/join.h"
#include "fencing/rekey.h"
#include "support/text.h"

namespace sharedroot::membership {
namespace {

using fencing::LunList;
using fencing::LunState;
using fencing::Reach;
using fencing::Survey;

/// A fence that is running acts under the old key. It may be waiting for the lock that we hold, so we give
/// way.
Descriptor exclude_fences(Context& context) {
    try {
        return context.store.lock_membership(state::Store::Role::key_change, std::chrono::seconds(1));
    } catch (const Error& error) {
        throw NotYet(error.what());
    }
}

/// So that a later command can finish the change, if this one is killed halfway.
void note_change_of_key(Context& context, const Facts& facts, const KeyPlan& plan) {
    if (!facts.record.key) return;
    state::Record record = facts.record;
    record.earlier_keys.insert(*plan.replaces);
    record.key_being_left = plan.replaces;
    record.key = plan.key;
    record.key_by_hand = plan.by_hand;
    context.store.save(record);
}

/// A key is removed only if no other node can be about to register it, and if it cannot be a peer's that
/// shares our initiator name: the files would know that peer's key, unless keys are given by hand.
KeySet keys_to_remove(const Facts& facts, const Survey& states, const KeyPlan& plan) {
    // A dead path is to find its entry when it returns.
    if (std::ranges::any_of(states, [](const LunState& state) { return !state.dead_paths.empty(); }))
        return {};
    KeySet keys = keys_left_behind(identify(facts, states), states, plan.key);
    std::erase_if(keys, [&](Key key) {
        const cluster::Node* owner = facts.cluster ? owner_of(*facts.cluster, key) : nullptr;
        const bool was_ours = key == plan.replaces || facts.record.earlier_keys.contains(key);
        return (owner && owner != facts.local()) || (!was_ours && (plan.by_hand || !facts.local())) ||
               facts.configuration.sysconfig.foreign_keys.contains(key);
    });
    return keys;
}

/// Just after we have registered, our key is on our initiators, unless the array calls them something else.
void drop_strange_holders(Survey& states, const Facts& facts, Key key) {
    for (LunState& state : states) {
        const auto is_ours = [&](const reservation::Registration& entry) {
            return entry.key == key && facts.disks.initiators.contains(entry.initiator);
        };
        if (std::ranges::none_of(state.holders, is_ours)) state.holders.clear();
    }
}

}  // namespace

std::string Started::summary() const {
    return formatted("registered key {} on {} of {}", hex(key), counted(paths, "path"), counted(luns, "LUN"));
}

void refuse_under_kdump(const Context& context) {
    if (context.settings.locations.sysroot.exists("/proc/vmcore"))
        fail("this is a kdump kernel, which never registers");
}

Descriptor lock_for_change(Context& context) {
    return context.settings.dry_run ? Descriptor() : context.store.lock_record(context.io.time_left());
}

fencing::Problems keys_lost(const Facts& facts, const Survey& states) {
    const Key key = facts.record.key ? *facts.record.key : facts.stock->key;
    const Self self = identify(facts, states);
    fencing::Problems missing;
    for (const LunState& state : states)
        if (state.unreadable.empty() && !self.holds(state, key) &&
            !self.holds(state, facts.record.key_being_left.value_or(key)))
            missing.add(*state.lun, missing_key(state, key));
    return missing;
}

void require_not_fenced(const Facts& facts, const Survey& witnesses) {
    const fencing::Problems missing = keys_lost(facts, witnesses);
    if (!missing.empty()) throw fencing::Fenced(missing.text(fencing::advice_when_fenced));
    fencing::require_readable(witnesses);
}

Survey survey_other_joined(Context& context, const Facts& facts, const Survey& surveyed, Reach reach) {
    LunList others = facts.disks.list(facts.disks.joined.selection);
    std::erase_if(others, [&](const reservation::Lun* lun) {
        return std::ranges::count(surveyed, lun, &LunState::lun) > 0;
    });
    return survey_holders(context, facts, others, reach);
}

LunList witnesses_for(Context& context, const Facts& facts, const Survey& surveyed) {
    if (!facts.record.key) return {};
    if (facts.record.luns.empty())
        fail(
            "every LUN of this boot has been forgotten, so none can tell whether this node was fenced; "
            "run 'scsi_reserve start --force'");
    const devices::Selection& joined = facts.disks.joined.selection;
    Survey states = survey_other_joined(context, facts, surveyed, Reach::any_path);
    std::ranges::copy_if(surveyed, std::back_inserter(states),
                         [&](const LunState& state) { return joined.chosen.contains(state.lun->wwid); });
    require_not_fenced(facts, states);
    return facts.disks.list(joined);
}

std::string multipathd_clash(const devices::MultipathKeys& multipathd, const LunState& state, Key key) {
    const auto theirs = multipathd.of(state.lun->wwid);
    // It registers nothing unless the LUN lists its key.
    if (!theirs || theirs->key == key || !state.lists(theirs->key)) return {};
    return formatted(
        "multipathd would register this node's paths with key {} ({}), which survives a fence of key {}",
        hex(theirs->key), theirs->origin, hex(key));
}

void require_joinable(const Survey& states, const devices::MultipathKeys& multipathd, Key key) {
    fencing::require_usable(states);
    fencing::Problems clashes;
    for (const LunState& state : states)
        if (const std::string clash = multipathd_clash(multipathd, state, key); !clash.empty())
            clashes.add(*state.lun, clash);
    clashes.throw_if_any("set reservation_key to " + hex(key) + ", this node's key");
}

Started rehearse_join(const Survey& states, const KeyPlan& plan) {
    Started started{plan.key, states.size()};
    for (const LunState& state : states) {
        std::vector<std::string> paths;
        paths.reserve(state.live_paths.size());
        for (const reservation::Path* path : state.live_paths) paths.push_back(path->device);
        started.plan.push_back(
            formatted("{}: would register key {}{} on {}{}", state.lun->label(), hex(plan.key),
                      plan.replaces ? " in place of " + hex(*plan.replaces) : "", joined(paths),
                      state.reservation ? "" : ", and reserve with type 5"));
    }
    return started;
}

Survey register_node(Context& context, const Facts& facts, Survey states, const LunList& witnesses,
                     const KeyPlan& plan) {
    const fencing::Registrant self{plan.key, facts.aptpl()};
    const bool careful = !witnesses.empty();
    const Key had = plan.replaces.value_or(plan.key);
    const Descriptor lock = plan.replaces || plan.takes_over ? exclude_fences(context) : Descriptor();
    if (const auto left = facts.record.key_being_left; left && careful)
        fencing::change_key(context.io, states, *left, {had, self.aptpl});
    // Only a registered path can change its key without the risk of undoing a fence.
    if (careful && (plan.replaces || plan.takes_over))
        states = fencing::join(context.io, std::move(states), witnesses, {had, self.aptpl});
    if (plan.replaces) note_change_of_key(context, facts, plan);
    if (plan.takes_over)
        fencing::take_over(context.io, states, careful ? std::optional(had) : std::nullopt, self);
    else if (careful && plan.replaces)
        fencing::change_key(context.io, states, had, self);
    const Survey before = states;
    states = fencing::join(context.io, std::move(states), witnesses, self);
    drop_strange_holders(states, facts, plan.key);
    // Our paths may have come from any key, so only a shorter table shows a loss.
    for (std::size_t i = 0; i < states.size() && !plan.takes_over; ++i)
        if (states[i].keys.size() < before[i].keys.size())
            context.log.warn(fencing::bystanders_lost({before[i]}, {states[i]}, {}).text());

    const KeySet stale = keys_to_remove(facts, states, plan);
    if (stale.empty()) return states;
    fencing::remove_keys(context.io, states, stale, self);
    const Survey after = fencing::survey_again(context.io, states);
    for (std::size_t i = 0; i < states.size(); ++i)
        if (after[i].unreadable.empty()) states[i].update(after[i]);
    return states;
}

state::Names luns_without_abort(Context& context, const Facts& facts, Survey joined, Key key) {
    state::Names wwids = facts.record.luns_without_abort;
    std::erase_if(joined, [&](const LunState& state) {
        return facts.record.luns.contains(state.lun->wwid) && !wwids.contains(state.lun->wwid);
    });
    for (const LunState& state : joined) wwids.erase(state.lun->wwid);
    for (const reservation::Lun* lun : fencing::luns_without_abort(context.io, joined, key))
        wwids.insert(lun->wwid);
    return wwids;
}

void tell_multipathd(Context& context, const devices::MultipathKeys& multipathd, const Survey& joined,
                     Key key) {
    for (const LunState& state : joined) {
        const auto theirs = multipathd.of(state.lun->wwid);
        const std::string& name = state.lun->name;
        if (theirs && theirs->key == key && name.starts_with("/dev/mapper/") &&
            !context.system.multipathd({"setprstatus", "map", std::string(base_name(name))},
                                       context.io.time_left() / 2))
            return context.log.warn(
                "multipathd was not told of this registration, so it may use a returning path too early");
    }
}

Started announce(const Context& context, const state::Record& record, const Survey& states,
                 const FreezeGuard& guard) {
    Started started{*record.key, states.size()};
    state::StockState stock{*record.key, {}, context.settings.as_fence_mpath};
    for (const LunState& state : states) {
        if (record.luns.contains(state.lun->wwid)) stock.devices.push_back(record.luns.at(state.lun->wwid));
        started.paths += state.live_paths.size();
        for (const std::string& path : state.dead_paths)
            context.log.warn(formatted("{}: a path is left unregistered: {}", state.lun->label(), path));
    }
    try {
        if (const auto files = stock_files(context.settings.locations); files.may_touch(guard))
            files.add(stock);
    } catch (const Error& error) {
        context.log.warn(error.what());
    }
    context.log.change(started.summary());
    return started;
}

}  // namespace sharedroot::membership
