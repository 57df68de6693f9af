#include "membership/verdict.h"

#include <algorithm>

#include "support/text.h"

namespace sharedroot::membership {
namespace {

using fencing::LunState;
using fencing::Problem;
using fencing::Survey;
using fencing::Verdict;

/// What one listed key means for the victim. Neither: it is somebody else's.
struct Meaning {
    bool is_victims = false;
    std::optional<Problem> doubt;
};

Problem unknown_key(const Attribution& attribution, Key key) {
    std::vector<std::string> initiators;
    for (const reservation::Registration& entry : attribution.strangers)
        if (entry.key == key && !entry.initiator.empty()) initiators.push_back(entry.initiator);
    return {formatted("key {}{} belongs to no known node, so it may be a victim's", hex(key),
                      initiators.empty() ? "" : " on " + joined(initiators)),
            "unknown-key",
            formatted(
                "if 'scsi_reserve key' shows it on a node, follow 'scsi_reserve check' there; otherwise run "
                "'scsi_reserve evict {}{}', which fences any host that has it; or, for a host that is never "
                "fenced, declare it in SCSI_RESERVATION_FOREIGN_KEYS",
                hex(key), attribution.owners_of(key).empty() ? "" : " --force")};
}

Problem ambiguous_key(const Scope& scope, const Attribution& attribution, Key key) {
    Parties owners = attribution.owners_of(key);
    owners.insert(scope.victim);
    return {formatted("key {}{} may be {}", hex(key), attribution.where(key), scope.roster.describe(owners)),
            "ambiguous-key",
            formatted(
                "give all nodes the same files, and follow 'scsi_reserve check' on each; if this stays, run "
                "'scsi_reserve evict {} --force', which fences any node that has it, or else, if each node "
                "has its right key, "
                "'scsi_reserve reload --trust-files' here",
                hex(key))};
}

/// Whether removing `key` could cost a member other than the victim its disks. A removed node has no such
/// claim.
bool has_rival(const Scope& scope, const Attribution& attribution, Key key) {
    const auto is_rival = [&](PartyId party) {
        return party != scope.victim && scope.roster.parties[party].is_member;
    };
    if (key == scope.roster.self.key && is_rival(scope.roster.us)) return true;
    return std::ranges::any_of(attribution.entries, [&](const auto& item) {
        const auto& [entry, ownership] = item;
        // We have no use for a key that we have left.
        const auto would_lose = [&, is_blind = entry.initiator.empty()](PartyId party) {
            return is_rival(party) &&
                   !(is_blind && party == scope.roster.us && scope.roster.self.keys_left.contains(key));
        };
        return entry.key == key && ownership.sole_owner() != scope.victim &&
               std::ranges::any_of(ownership.owners, would_lose);
    });
}

Meaning meaning_of(const Scope& scope, const Attribution& attribution, Key key) {
    const auto is_stranger = [&](const reservation::Registration& entry) { return entry.key == key; };
    if (std::ranges::any_of(attribution.strangers, is_stranger))
        return {.doubt = unknown_key(attribution, key)};
    if (!attribution.owners_of(key).contains(scope.victim)) {
        if (key != scope.given_key) return {};
        return {.doubt = ambiguous_key(scope, attribution, key)};
    }
    if (scope.victim == scope.roster.us && scope.roster.self.keys_left.contains(key)) return {};
    if (has_rival(scope, attribution, key)) return {.doubt = ambiguous_key(scope, attribution, key)};
    return {.is_victims = true};
}

Meaning meaning_for_key_alone(const Scope& scope, const Attribution& attribution, Key key) {
    const Key given = *scope.given_key;
    if (key == given || key == trial_key(given)) return {.is_victims = true};
    const auto is_given = [&](const auto& entry) { return entry.first.key == given; };
    const auto filed = scope.roster.by_files.find(given);
    const bool is_anothers = filed != scope.roster.by_files.end() && filed->second != scope.victim;
    if (attribution.owners_of(key) != Parties{scope.victim} ||
        (std::ranges::any_of(attribution.entries, is_given) && !is_anothers))
        return {};
    return {.doubt = Problem{formatted("key {} is the named node's, and the key given for it is {}", hex(key),
                                       is_anothers ? scope.roster.describe({filed->second}) : "not listed"),
                             "ambiguous-key", "correct the key, or leave it out"}};
}

Problem without_our_key(const Scope& scope, const LunState& state, Key key) {
    std::string cause = fencing::missing_key(state, key);
    const Self& self = scope.roster.self;
    if (std::ranges::any_of(self.keys_in_change, [&](Key other) { return self.holds(state, other); }))
        return interrupted_change();
    const std::string join = formatted("run 'scsi_reserve start'{}",
                                       scope.key_alone ? ", or run this on a node that has joined" : "");
    if (scope.peers_luns.contains(state.lun->wwid))
        return {cause + ", as only other nodes' lists have this LUN", "devices-differ",
                "add it to this node's devices, and " + join};
    if (scope.forgotten_luns.contains(state.lun->wwid))
        return {cause + ", on a LUN that was forgotten but is still in use", "forgotten-lun",
                "take it out of the device list; or on a healthy member run 'scsi_reserve start --force', "
                "which undoes a fence"};
    if (scope.joined_luns.contains(state.lun->wwid)) return {cause, "fenced", fencing::advice_when_fenced};
    return {cause + ": this node has been fenced, or has not run 'fence_scsi -o on'", "not-registered", join};
}

fencing::Problems unfitness(const Scope& scope, const Survey& states) {
    const Self& self = scope.roster.self;
    fencing::Problems problems;
    if (!self.key)
        problems.add({"this node's own key is unknown", "local-node",
                      "run 'fence_scsi -o on' or 'scsi_reserve start' first"});
    for (const LunState& state : states)
        if (self.key && state.unreadable.empty() && !self.holds(state, *self.key))
            problems.add(*state.lun, without_our_key(scope, state, *self.key));
    return problems;
}

}  // namespace

Problem interrupted_change() {
    return {"a change of this node's key was interrupted", "old-key", "run 'scsi_reserve reload'"};
}

Verdict verdict_on(const Scope& scope, const Survey& states) {
    Verdict verdict{.doubts = scope.doubts, .unfit = unfitness(scope, states)};
    if (states.empty() && scope.doubts.empty())
        verdict.doubts.add({"No devices found", "devices", "name the LUNs"});
    verdict.doubts.add(fencing::unusable_luns(states));

    // The victim's own entries tell the others apart, and go on doing so once they are removed.
    Entries entries = entries_in(scope.states);
    if (&states != &scope.states) entries.merge(entries_in(states));
    const Attribution attribution = attribute(scope.roster, entries);
    std::map<Key, Meaning> meanings;
    for (const Key key : fencing::keys_in(states))
        meanings[key] = (scope.key_alone ? meaning_for_key_alone : meaning_of)(scope, attribution, key);

    for (const LunState& state : states) {
        if (!state.unreadable.empty()) continue;
        for (const auto& [key, meaning] : meanings) {
            if (meaning.doubt && state.lists(key)) verdict.doubts.add(*state.lun, *meaning.doubt);
            if (!meaning.is_victims || !state.lists(key)) continue;
            verdict.victim_keys.insert(key);
            verdict.access.add(*state.lun, "the victim's key " + hex(key) + " is still registered");
        }
        if (!state.reservation) verdict.access.add(*state.lun, fencing::reservation_fault(state));
    }
    return verdict;
}

bool callers_give_keys(const Facts& facts, const Survey& states) {
    if (!facts.cluster) return true;
    const auto& list = facts.configuration.node_list;
    // cluster.conf is all that fenced has to go by.
    if (!identify(facts, states).key_is_by_hand || (list && !list->from_corosync)) return false;
    const KeySet listed = fencing::keys_in(states);
    for (std::size_t i = 0; i < facts.cluster->nodes.size(); ++i)
        if (facts.cluster->nodes[i].key_source == cluster::KeySource::derived &&
            std::ranges::any_of(facts.known_nodes[i].keys, [&](Key key) { return listed.contains(key); }))
            return false;
    return facts.record.agent_gave_key || facts.stock || !facts.configuration.cib.has_device;
}

fencing::Problems obstacles_to_fencing(const Facts& facts, const Survey& states) {
    std::vector<Victim> victims;
    if (callers_give_keys(facts, states)) {
        victims.push_back({.key = Key{}});
    } else {
        const bool key_is_by_hand = identify(facts, states).key_is_by_hand;
        for (const cluster::Node& node : facts.cluster->nodes) {
            // A key that is written in the files comes with the call.
            const bool is_written = node.key_source == cluster::KeySource::cluster_conf ||
                                    node.key_source == cluster::KeySource::cib;
            victims.push_back(
                {node.name, is_written && !key_is_by_hand ? std::optional(node.keys.front()) : std::nullopt});
            if (node.id && &node != facts.local()) victims.push_back({std::to_string(*node.id)});
        }
    }
    fencing::Problems obstacles;
    std::set<PartyId> judged;
    for (const Victim& victim : victims) {
        const Scope scope = scope_of(facts, states, victim);
        // By its id a node has the same keys as by its name.
        obstacles.add(judged.insert(scope.victim).second ? verdict_on(scope, scope.states).obstacles()
                                                         : scope.doubts);
    }
    return obstacles;
}

}  // namespace sharedroot::membership
