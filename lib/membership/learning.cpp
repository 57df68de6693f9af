#include "membership/learning.h"

#include <algorithm>

#include "membership/attribution.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::membership {
namespace {

using fencing::LunState;
using fencing::Survey;
using state::KnownNode;
using Standing = KnownNode::Standing;

bool covers_every_joined_lun(const Facts& facts, const Survey& states) {
    std::set<std::string_view> read;
    for (const LunState& state : states)
        if (state.unreadable.empty()) read.insert(state.lun->wwid);
    return !read.empty() &&
           std::ranges::all_of(facts.record.luns, [&](const auto& lun) { return read.contains(lun.first); });
}

/// A stranger, or a key on the wrong initiator, is what an edit looks like to a node that has not seen it.
/// Then the other keys may not be whose they seem either.
bool is_trustworthy(const Attribution& attribution) {
    return attribution.strangers.empty() && std::ranges::none_of(attribution.entries, [](const auto& entry) {
               return entry.second.contested;
           });
}

/// Those that hold keys of two nodes, by the files: the machine has changed from one to the other.
std::set<std::string> initiators_of_two_nodes(const Roster& roster, const Attribution& attribution) {
    std::map<std::string, PartyId> first;
    std::set<std::string> mixed;
    for (const auto& [entry, ownership] : attribution.entries)
        if (const auto filed = roster.by_files.find(entry.key);
            filed != roster.by_files.end() &&
            first.emplace(entry.initiator, filed->second).first->second != filed->second)
            mixed.insert(entry.initiator);
    return mixed;
}

void note_initiators(std::vector<KnownNode>& known, const Roster& roster, const Attribution& attribution) {
    const std::set<std::string> mixed = initiators_of_two_nodes(roster, attribution);
    for (const auto& [entry, ownership] : attribution.entries) {
        const auto owner = ownership.sole_owner();
        if (entry.initiator.empty() || !owner || owner == roster.us || *owner >= known.size()) continue;
        if (roster.parties[*owner].was_renamed && mixed.contains(entry.initiator)) continue;
        for (PartyId earlier = 0; earlier < known.size(); ++earlier) {
            KnownNode& node = known[earlier];
            const bool was_on_it = node.initiators.erase(entry.initiator) > 0;
            // By moving to a new key, a split node has shown which of the two it is.
            if (was_on_it && node.standing == Standing::split && !node.keys.contains(entry.key))
                for (const PartyId heir : roster.heirs[earlier])
                    known[heir].former_names.erase(lower_case(node.name));
        }
        known[*owner].initiators.insert(entry.initiator);
    }
}

void drop_lapsed_keys(std::vector<KnownNode>& known, const Facts& facts, const Roster& roster,
                      const Attribution& attribution) {
    for (PartyId position = 0; position < known.size(); ++position) {
        const cluster::Node* member =
            known[position].standing == Standing::member ? &facts.cluster->nodes[position] : nullptr;
        const auto may_hold = [&](Key key) {
            return std::ranges::any_of(attribution.owners_of(key),
                                       [&](PartyId owner) { return roster.heirs[position].contains(owner); });
        };
        std::erase_if(known[position].keys, [&](Key key) {
            const bool current = member && (member->has_key(key) || member->other_keys.contains(key));
            return !current && !may_hold(key) && !may_hold(trial_key(key));
        });
    }
    std::erase_if(known, [](const KnownNode& node) {
        return node.standing == Standing::split && node.keys.empty() && node.initiators.empty();
    });
}

/// Files that the caller names in place of this boot's may be a draft, or another cluster's.
bool reads_other_files(const Facts& facts) {
    const auto& past = facts.record.configuration;
    if (!past) return false;
    const cluster::NamedFiles& named = facts.settings.locations.files;
    const auto& list = named.cluster_conf ? named.cluster_conf : named.corosync_conf;
    return (list && past->node_list && list != past->node_list->file) ||
           (named.sysconfig && named.sysconfig != past->sysconfig.file) ||
           (named.cib && named.cib != past->cib.file);
}

}  // namespace

state::Record with_sightings(const Facts& facts, const std::vector<KnownNode>& known, const Survey& states,
                             const Self& self) {
    state::Record record = facts.record;
    record.seen_keys.merge(fencing::keys_in(states));
    if (facts.configuration_fault) return record;
    record.configuration = facts.configuration;
    if (!facts.cluster) return record;
    const cluster::Node* local = facts.local();
    if (local && (record.key || !record.node_name.empty())) record.node_name = local->name;
    // The files have caught up with the caller, so the key follows them from now on.
    if (local && record.key_by_hand && local->has_key(*record.key_by_hand)) record.key_by_hand.reset();
    // Once this node has left the list, its id is free for any other.
    record.node_id = local && !record.node_name.empty() ? local->id : std::nullopt;

    record.known_nodes = known;
    const Roster roster = roster_of(facts, known, self);
    const Attribution attribution = attribute(roster, entries_in(states));
    if (is_trustworthy(attribution)) note_initiators(record.known_nodes, roster, attribution);
    if (covers_every_joined_lun(facts, states))
        drop_lapsed_keys(record.known_nodes, facts, roster, attribution);
    return record;
}

void remember_sightings(Context& context, const Facts& facts, const Survey& states) {
    const Self self = identify(facts, states);
    const auto is_joined = [&](const LunState& state) { return self.key && self.holds(state, *self.key); };
    // Without our key there, these may be another cluster's files or LUNs.
    if (facts.settings.dry_run || facts.record_fault || contradicts_record(facts) ||
        reads_other_files(facts) || std::ranges::none_of(states, is_joined))
        return;
    const state::Record record = with_sightings(facts, facts.known_nodes, states, self);
    if (record == facts.record) return;
    try {
        const Descriptor lock = context.store.lock_record({});
        if (context.store.load() == facts.record) context.store.save(record);
    } catch (const Error& error) {
        if (context.log.trace) context.log.trace(error.what());
    }
}

std::vector<KnownNode> settled_by_full_house(const Facts& facts, const Survey& states, const Self& self) {
    std::vector<KnownNode> known = facts.known_nodes;
    if (!facts.local() || !self.key || !facts.local()->has_key(*self.key)) return known;
    KeySet unexplained = fencing::keys_in(states);
    for (const cluster::Node& node : facts.cluster->nodes)
        if (std::erase_if(unexplained, [&](Key key) { return node.has_key(key); }) == 0 && !node.keys.empty())
            return known;
    if (!std::ranges::includes(facts.configuration.sysconfig.foreign_keys, unexplained)) return known;
    const Entries entries = entries_in(states);
    for (KnownNode& node : known) {
        const auto is_on_its_initiator = [&](const reservation::Registration& entry) {
            return node.initiators.contains(entry.initiator);
        };
        // It may only have been renamed, as another node was given its name.
        const auto took_its_id = [&](const KnownNode& member) {
            return member.standing == Standing::member && member.id == node.id &&
                   !member.former_names.empty();
        };
        if (node.standing == Standing::removed && std::ranges::none_of(entries, is_on_its_initiator) &&
            std::ranges::none_of(known, took_its_id))
            node.keys.clear();
    }
    return known;
}

}  // namespace sharedroot::membership
