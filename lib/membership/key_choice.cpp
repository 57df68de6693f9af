#include "membership/key_choice.h"

#include <algorithm>

#include "cluster/keys.h"
#include "membership/attribution.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::membership {
namespace {

using cluster::Node;
using fencing::LunState;
using fencing::Problem;
using fencing::Survey;

/// Who has one key, seen by a node that wants it.
class Holders {
public:
    Holders(const Facts& facts, const Survey& states, Key key) : facts_(facts), key_(key) {
        const Entries entries = entries_in(states);
        const Self self = identify(facts, states);
        for (const reservation::Registration& entry : entries) {
            const bool is_ours = self.is_on_our_initiators(entry);
            has_other_key_ |= is_ours && entry.key != key && entry.key != trial_key(key);
            if (entry.key != key) continue;
            listed_ = true;
            array_tells_ |= !entry.initiator.empty();
            if (!is_ours && !entry.initiator.empty()) initiators_.insert(entry.initiator);
        }
        if (!may_be_elsewhere()) return;
        roster_ = roster_of(facts, facts.known_nodes, self);
        attribution_ = attribute(roster_, entries);
    }

    const std::set<std::string>& initiators() const { return initiators_; }

    bool may_be_elsewhere() const { return listed_ && (!array_tells_ || !initiators_.empty()); }

    /// Where the array cannot tell, a key that only we can have had is our earlier session's.
    bool is_free(const KeyRequest& request) const {
        if (!listed_ || request.take_over) return true;
        if (!array_tells_) return (only_we_can_have_it() && !may_have_shifted()) || request.path_has(key_);
        return initiators_.empty() || is_old_hardware();
    }

    Problem problem() const {
        const Parties owners = attribution_.owners_of(key_);
        const bool is_guess = owners.empty() || owners.contains(roster_.us);
        return {formatted("key {} is held by another host{}{}", hex(key_),
                          initiators_.empty() ? "" : ", on " + joined(initiators_),
                          is_guess ? "" : ", and may be " + roster_.describe(owners))};
    }

    /// The holder, if it waits for another node's key, and so on, until one waits for ours.
    std::optional<std::string> in_deadlock() const {
        for (const PartyId first : attribution_.owners_of(key_)) {
            Parties seen;
            for (std::vector<PartyId> ahead{first}; !ahead.empty() && first != roster_.us;) {
                const PartyId party = ahead.back();
                ahead.pop_back();
                if (party == roster_.us) return roster_.parties[first].name;
                if (!roster_.with_keys.contains(party) || !seen.insert(party).second) continue;
                for (const PartyId next : attribution_.owners_of(facts_.cluster->nodes[party].keys.front()))
                    ahead.push_back(next);
            }
        }
        return {};
    }

private:
    bool only_we_can_have_it() const { return attribution_.owners_of(key_) == Parties{roster_.us}; }

    /// Keys that go by position pass to the next node when one is removed, and the last of them goes. A
    /// fenced node that has not seen that edit would find its key listed again.
    bool may_have_shifted() const {
        const Node* local = facts_.local();
        if (!facts_.has_started() || !local || !facts_.cluster->from_corosync ||
            key_ != corosync_key(cluster::KeyValue::id, facts_.cluster->name, local->name, roster_.us))
            return false;
        return std::ranges::any_of(roster_.with_keys, [&](PartyId party) {
            return party > roster_.us && facts_.cluster->nodes[party].id &&
                   !attribution_.found.contains(party);
        });
    }

    /// Every other node is found elsewhere. A new adapter has no key yet, and a stranger's may be a shifted
    /// one.
    bool is_old_hardware() const {
        const Node* local = facts_.local();
        return local && local->has_key(key_) && only_we_can_have_it() && !has_other_key_ &&
               attribution_.strangers.empty();
    }

    const Facts& facts_;
    Key key_;
    bool listed_ = false, array_tells_ = false, has_other_key_ = false;
    std::set<std::string> initiators_;  ///< Other than ours.
    Roster roster_;
    Attribution attribution_;
};

/// Under another node's key this one would survive its own fence. Only Pacemaker may know better than
/// cib.xml.
void refuse_key_of_another_node(const Facts& facts, Key key) {
    if (!facts.local() || facts.local()->has_key(key)) return;
    for (const Node& node : facts.cluster->nodes) {
        const bool is_its = with_trial_keys(node.keys).contains(key) || node.other_keys.contains(key);
        const bool by_cib = node.key_source == cluster::KeySource::cib ||
                            node.key_source == cluster::KeySource::missing_from_cib;
        if (is_its && &node != facts.local() && !(by_cib && facts.settings.unfenced_node))
            fail("key {} is {}'s, and this is {}", hex(key), node.name, facts.local()->name);
    }
}

std::optional<Key> key_by_hand(const Facts& facts, const Self& self, std::optional<Key> current) {
    std::optional<Key> key = facts.settings.own_key;
    if (key && key != current) refuse_key_of_another_node(facts, *key);
    if (!key && !contradicts_record(facts)) {
        key = facts.record.key_by_hand;
        // There is no use in waiting for a key that the files leave with its holder.
        if (key && key != current && facts.cluster && owner_of(*facts.cluster, *key)) key.reset();
    }
    if (!key && facts.stock && self.key_is_by_hand && (current || !facts.local())) key = facts.stock->key;
    return key && facts.local() && facts.local()->has_key(*key) ? std::nullopt : key;
}

Key key_by_files(const Facts& facts, const Survey& states, std::optional<Key> current) {
    const Node* local = facts.local();
    const bool files_are_silent = !local || local->keys.empty() || facts.configuration_fault ||
                                  local->key_source == cluster::KeySource::missing_from_cib;
    if (current && (files_are_silent || local->has_key(*current))) return *current;
    facts.configuration_fault.throw_if_any();
    if (!local) throw NotYet(facts.why_no_local_node);
    return key_to_register(*facts.cluster, *local, fencing::keys_in(states));
}

/// The key that this node has registered in this boot, whether or not it has been fenced since.
std::optional<Key> current_key(const Facts& facts, const Self& self, const Survey& states,
                               const KeyRequest& request) {
    if (facts.record.key) return facts.record.key;
    const auto holds = [&](const LunState& state) { return self.holds(state, facts.stock->key); };
    if (!facts.stock || std::ranges::none_of(states, holds)) return {};
    // Where the array cannot tell, the stock agent's key may be listed for the node that has it now.
    const Key key = facts.stock->key;
    const Node* owner = facts.cluster ? owner_of(*facts.cluster, key) : nullptr;
    if (owner && owner != facts.local() && !fencing::names_holders(states) && !request.path_has(key))
        return {};
    return key;
}

Problem waiting_for(const Holders& holders, Key current, Key wanted) {
    Problem problem = holders.problem();
    problem.cause =
        formatted("this node keeps key {} for now, since its new {}", hex(current), problem.cause);
    problem.kind = "old-key";
    problem.fix = formatted(
        "that node must move first: follow 'scsi_reserve check' there, then run 'scsi_reserve reload' here; "
        "if "
        "no running node has it, or the two wait for each other, run 'scsi_reserve evict {} --force', which "
        "fences its holder",
        hex(wanted));
    if (const auto name = holders.in_deadlock()) {
        problem.kind = "key-deadlock";
        problem.fix = formatted(
            "the nodes wait for each other, so one must be fenced: stop the cluster on {0}, run "
            "'scsi_reserve evict "
            "{1} --force' and 'scsi_reserve reload' here, and reboot {0} once the others have moved",
            *name, hex(wanted));
    }
    return problem;
}

std::optional<Problem> obstacle_to_change(const Facts& facts, const Survey& states, const KeyRequest& request,
                                          Key current, Key wanted) {
    if (const Holders holders(facts, states, wanted);
        !holders.is_free({request.take_over, [](Key) { return false; }}))
        return waiting_for(holders, current, wanted);
    // A dead path would keep the old key, and pass for the node that is to have that.
    const Node* heir = facts.cluster ? owner_of(*facts.cluster, current) : nullptr;
    for (const LunState& state : states)
        if (heir && heir != facts.local() && state.lists(current) && !state.dead_paths.empty())
            return Problem{formatted("this node keeps key {} for now, since a path is down: {}", hex(current),
                                     state.dead_paths.front()),
                           "old-key", "repair the path, then run 'scsi_reserve reload'"};
    return {};
}

}  // namespace

std::string advice_on_shared_key(const Facts& facts, Key key) {
    return formatted(
        "if 'scsi_reserve key' shows it on another running node, give each its own name and key, and follow "
        "'scsi_reserve check' there; otherwise run 'scsi_reserve start --take-over{}', which fences the "
        "other holder",
        facts.local() && facts.local()->has_key(key) ? "" : " --key " + hex(key));
}

std::optional<Problem> other_host_with(const Facts& facts, const Survey& states, Key key,
                                       const KeyRequest& request) {
    const Holders holders(facts, states, key);
    if (holders.is_free(request)) return {};
    Problem problem = holders.problem();
    problem.cause = "this node's " + problem.cause;
    problem.kind = "shared-key";
    problem.fix = advice_on_shared_key(facts, key);
    return problem;
}

void refuse_key_of_another_host(const Facts& facts, const Survey& states, Key key,
                                const KeyRequest& request) {
    if (const auto problem = other_host_with(facts, states, key, request)) throw NotYet(problem->text());
}

KeyPlan plan_key(const Facts& facts, const Survey& states, const KeyRequest& request) {
    const Self self = identify(facts, states);
    const std::optional<Key> current = current_key(facts, self, states, request);
    KeyPlan plan{.by_hand = key_by_hand(facts, self, current)};
    if (plan.by_hand || facts.settings.own_key)
        plan.key = plan.by_hand ? *plan.by_hand : *facts.settings.own_key;
    else
        plan.key = key_by_files(facts, states, contradicts_record(facts) ? std::nullopt : current);

    if (current && plan.key != *current) {
        plan.waiting = obstacle_to_change(facts, states, request, *current, plan.key);
        if (plan.waiting && plan.by_hand)
            plan.waiting->fix +=
                formatted("; or, if {} is its right key after all, give it that again", hex(*current));
        if (plan.waiting && contradicts_record(facts)) throw NotYet(plan.waiting->text());
        if (plan.waiting)
            plan.key = *current;
        else
            plan.replaces = current;
    }
    const Holders holders(facts, states, plan.key);
    plan.takes_over = request.take_over && holders.may_be_elsewhere();
    if (!plan.takes_over) plan.old_hardware = holders.initiators();
    return plan;
}

KeySet keys_left_behind(const Self& self, const Survey& states, Key key) {
    KeySet ours, others{key, trial_key(key)};
    for (const reservation::Registration& entry : entries_in(states))
        (self.initiators.contains(entry.initiator) ? ours : others).insert(entry.key);
    std::erase_if(ours, [&](Key each) { return others.contains(each); });
    return ours;
}

}  // namespace sharedroot::membership
