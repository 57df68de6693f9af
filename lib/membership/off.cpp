#include "membership/off.h"

#include <algorithm>

#include "membership/key_choice.h"
#include "membership/learning.h"
#include "membership/reading.h"
#include "membership/status.h"
#include "membership/verdict.h"
#include "support/text.h"

namespace sharedroot::membership {
namespace {

using fencing::LunState;

/// Keeps this node's key in place for as long as we act under it.
Descriptor hold_key(Context& context) {
    if (context.settings.dry_run) return Descriptor();
    return context.store.lock_membership(state::Store::Role::fence, context.io.time_left());
}

void refuse_self(const Scope& scope) {
    const auto& own = scope.roster.self.key;
    if (scope.victim == scope.roster.us ||
        (own && (scope.given_key == own || scope.given_key == trial_key(*own))))
        fail("keys cannot be same. You can not fence yourself.");
}

fencing::FenceOrder order_for(Context& context, const Facts& facts, const Scope& scope) {
    const Self& self = scope.roster.self;
    const bool array_tells = fencing::names_holders(scope.states);
    const auto lacks_abort = [&](const LunState& state) {
        return facts.record.luns_without_abort.contains(state.lun->wwid);
    };
    return {
        .self = {self.key.value_or(Key{}), facts.aptpl()},
        .judge = [&scope](const fencing::Survey& states) { return verdict_on(scope, states); },
        .key_is_ours = array_tells,
        .drain_wait = facts.settings.drain_wait,
        .lacks_abort = std::ranges::any_of(scope.states, lacks_abort),
        .alone =
            [&context, &facts, &scope, array_tells](const std::function<void()>& register_paths) {
                if (!array_tells && !facts.has_started())
                    fail("key {} is listed, but none of this node's paths has it; run 'scsi_reserve start'",
                         hex(*scope.roster.self.key));
                refuse_key_of_another_host(facts, scope.states, *scope.roster.self.key,
                                           {.path_has = path_prober(context, facts, scope.states)});
                const Descriptor lock = context.store.lock_record_if_possible(context.io.time_left());
                register_paths();
            }};
}

void log_fence(Context& context, const Facts& facts, const Scope& scope, bool changed) {
    std::vector<std::string> wwids;
    wwids.reserve(scope.states.size());
    for (const LunState& state : scope.states) wwids.push_back(state.lun->wwid);
    context.log.change(formatted("{} {} {} in {} ms on {}: {}", facts.describe(*scope.roster.self.key),
                                 changed ? "fenced" : "verified the fence of", scope.label,
                                 std::chrono::ceil<std::chrono::milliseconds>(context.io.time_used()).count(),
                                 counted(wwids.size(), "LUN"), joined(wwids)));
}

/// Runs the protocol on one scope, and adds to `outcome`.
void fence(Context& context, const Facts& facts, const Scope& scope, FenceOutcome& outcome) {
    refuse_self(scope);
    fencing::Fence protocol(context.io, order_for(context, facts, scope));
    if (context.settings.dry_run) {
        for (const reservation::Request& step : protocol.rehearse(scope.states))
            outcome.plan.push_back(step.lun->label() + ": would send " + describe(step.command));
        return;
    }
    if (const fencing::Problems lost = protocol.run(scope.states); !lost.empty())
        context.log.warn(lost.text());
    outcome.changed |= protocol.changed_anything();
    log_fence(context, facts, scope, protocol.changed_anything());
}

void refuse_members_key(const Facts& facts, const Scope& scope) {
    const Key key = *scope.given_key;
    Parties owners = attribute(scope.roster, entries_in(scope.states)).owners_of(key);
    if (const cluster::Node* node = facts.cluster ? owner_of(*facts.cluster, key) : nullptr;
        node && owners.empty())
        owners.insert(node - facts.cluster->nodes.data());
    std::erase_if(owners, [&](PartyId party) {
        return party == scope.roster.us || !scope.roster.parties[party].is_member;
    });
    if (!owners.empty())
        fail("key {} may be {}, so removing it can fence that node; use fence_scsi, or add --force", hex(key),
             scope.roster.describe(owners));
}

}  // namespace

FenceOutcome off(Context& context, const std::vector<Victim>& victims) {
    const Descriptor lock = hold_key(context);
    const Facts facts = read_facts_about(context, victims);
    FenceOutcome outcome;
    for (const Victim& victim : victims) {
        const fencing::Survey states = survey_for(context, facts, {victim});
        const Scope scope = scope_of(facts, states, victim);
        fence(context, facts, scope, outcome);
        say_if_key_alone(context, scope);
        remember_sightings(context, facts, states);
    }
    return outcome;
}

FenceOutcome evict(Context& context, Key key, Members members) {
    const Descriptor lock = hold_key(context);
    const Facts facts = read_facts(context, Root::may_be_frozen, Luns::of_all_nodes);
    warn_of_damaged_record(context, facts);
    if (facts.configuration_fault) context.log.warn(facts.configuration_fault.text);
    // A list that was typed for this command is not to be replaced by the joined LUNs.
    if (context.settings.devices) facts.disks.own.fault.throw_if_any();
    if (facts.disks.own.fault) context.log.warn(facts.disks.own.fault.text);
    const Scope scope = scope_of_key(facts, survey_for(context, facts, {}), key);
    refuse_self(scope);
    if (members == Members::spared) refuse_members_key(facts, scope);
    FenceOutcome outcome;
    fence(context, facts, scope, outcome);
    return outcome;
}

}  // namespace sharedroot::membership
