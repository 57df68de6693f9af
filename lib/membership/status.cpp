#include "membership/status.h"

#include <algorithm>

#include "membership/joining.h"
#include "membership/learning.h"
#include "membership/reading.h"
#include "support/text.h"

namespace sharedroot::membership {
namespace {

using fencing::LunState;
using fencing::Survey;

/// Pacemaker asks while a fence is pending. But without a record, nothing could stand in for the files.
Root root_for_question(const Context& context) {
    return context.store.has_file() ? Root::may_be_frozen : Root::usable;
}

Facts read_checked(Context& context, Root root, bool has_keys) {
    Facts facts = read_facts(context, root, Luns::of_all_nodes);
    warn_of_damaged_record(context, facts);
    require_configuration(facts, has_keys);
    facts.disks.own.fault.throw_if_any();
    if (const auto left = luns_left_uncovered(facts); !left.empty())
        context.log.warn("no fence device covers these LUNs, which this node has joined: " + joined(left));
    return facts;
}

bool all_have_keys(const std::vector<Victim>& victims) {
    return std::ranges::all_of(victims, [](const Victim& victim) { return victim.key.has_value(); });
}

std::string access_of(const Scope& scope, const fencing::Verdict& verdict) {
    std::vector<std::string> registered;
    for (const LunState& state : scope.states)
        if (!state.listed(verdict.victim_keys).empty()) registered.push_back(state.lun->label());
    if (!registered.empty()) return "is still registered on " + joined(registered);
    if (verdict.is_cut_off()) return {};
    return "may still write: " + (verdict.doubts.empty() ? verdict.access : verdict.doubts).text();
}

/// A `stop` that is under way has changed the LUNs, but not yet the record. One that is slow is no fence.
Descriptor await_changes(Context& context) {
    try {
        return context.store.lock_membership(state::Store::Role::fence, context.io.time_left() / 2);
    } catch (const Error&) {
        return Descriptor();
    }
}

}  // namespace

Facts read_facts_about(Context& context, const std::vector<Victim>& victims) {
    return read_checked(context, Root::may_be_frozen, all_have_keys(victims));
}

void say_if_key_alone(const Context& context, const Scope& scope) {
    if (scope.key_alone)
        context.log.note(
            formatted("this is about key {} alone: the files do not say whose the other keys are",
                      hex(*scope.given_key)));
}

bool are_off(Context& context, const std::vector<Victim>& victims) {
    const Facts facts = read_checked(context, root_for_question(context), all_have_keys(victims));
    const Survey states = survey_for(context, facts, victims);
    fencing::require_readable(states);
    // Before anyone has registered, callers expect "off" of a node that they are about to unfence.
    if (fencing::keys_in(states).empty() && fencing::unusable_luns(states).empty()) return true;
    bool all_off = true;
    for (const Victim& victim : victims) {
        const Scope scope = scope_of(facts, states, victim);
        const fencing::Verdict verdict = verdict_on(scope, scope.states);
        if (verdict.is_cut_off())
            say_if_key_alone(context, scope);
        else if (verdict.victim_keys.empty())
            context.log.warn(access_of(scope, verdict));
        all_off &= verdict.is_cut_off();
    }
    return all_off;
}

std::vector<std::string> access_of_nodes(Context& context, const std::vector<std::string>& names) {
    const Facts facts = read_checked(context, root_for_question(context), false);
    const Survey states = survey_for(context, facts, {});
    std::vector<std::string> access;
    for (const std::string& name : names) {
        try {
            const Scope scope = scope_of(facts, states, {name});
            access.push_back(access_of(scope, verdict_on(scope, scope.states)));
        } catch (const Error& error) {
            access.push_back(formatted("may still write: {}", error.what()));
        }
    }
    return access;
}

void monitor(Context& context, bool victims_come_as_keys) {
    const Facts facts = read_checked(context, root_for_question(context), victims_come_as_keys);
    const Survey states = survey_for(context, facts, {});
    fencing::require_readable(states);
    fencing::Problems lesser = fencing::unusable_luns(states);
    for (const LunState& state : states) {
        for (const std::string& path : state.dead_paths) lesser.add(*state.lun, "a path is down: " + path);
        if (!state.reservation && facts.has_started()) lesser.add(*state.lun, reservation_fault(state));
    }
    if (!lesser.empty()) context.log.warn(lesser.text());
    if (!facts.has_started()) return;
    remember_sightings(context, facts, states);
    obstacles_to_fencing(facts, states).throw_if_any();
}

void require_still_registered(Context& context) {
    const Descriptor lock = await_changes(context);
    const Facts facts = read_record_and_luns(context);
    warn_of_damaged_record(context, facts);
    if (!facts.has_started()) return;
    facts.disks.joined.fault.throw_if_any();
    const Survey states = survey_holders(context, facts, facts.disks.list(facts.disks.joined.selection),
                                         fencing::Reach::any_path);
    fencing::require_readable(states);
    keys_lost(facts, states).throw_if_any();
}

}  // namespace sharedroot::membership
