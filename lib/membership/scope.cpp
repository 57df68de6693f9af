#include "membership/scope.h"

#include <algorithm>

#include "cluster/keys.h"
#include "devices/reservation_devices.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::membership {
namespace {

using fencing::LunState;
using fencing::Survey;
using Wwids = std::set<std::string>;

/// The members that have had this name or id in this boot, and have another now.
Parties formerly_called(const Facts& facts, const std::string& name) {
    Parties parties;
    for (PartyId position = 0; position < facts.cluster->nodes.size(); ++position)
        if (facts.known_nodes[position].former_names.contains(lower_case(trimmed(name))))
            parties.insert(position);
    return parties;
}

/// Whom a name or an id may mean: the running cluster can be behind the files.
Parties parties_named(const Facts& facts, const std::string& name) {
    if (!facts.cluster || name.empty()) return {};
    Parties parties = formerly_called(facts, name);
    if (const cluster::Node* node = find_node(*facts.cluster, name)) {
        parties.merge(parse_integer<std::uint32_t>(name) ? Parties{} : formerly_called(facts, node->name));
        parties.insert(node - facts.cluster->nodes.data());
        return parties;
    }
    for (PartyId position = facts.known_nodes.size(); position-- > 0;) {
        const state::KnownNode& node = facts.known_nodes[position];
        const cluster::Cluster former{
            .nodes = {
                {.name = node.name, .id = node.id, .aliases = {node.aliases.begin(), node.aliases.end()}}}};
        if (node.standing != state::KnownNode::Standing::removed || !find_node(former, name)) continue;
        parties.insert(position);
        break;
    }
    return parties;
}

/// The member that the name, or else the key, stands for by the files.
std::optional<PartyId> party_of(const Facts& facts, const Victim& victim) {
    if (const Parties named = parties_named(facts, victim.name); !named.empty()) return *named.begin();
    const cluster::Node* owner =
        facts.cluster && victim.key ? owner_of(*facts.cluster, *victim.key) : nullptr;
    return owner ? std::optional<PartyId>(owner - facts.cluster->nodes.data()) : std::nullopt;
}

/// Under key_value=hash any name gives a key. So a remote node that cib.xml does not have yet can be fenced,
/// if that key is listed; if not, the name is more likely mistyped. Throws Error then.
Victim identified(const Facts& facts, const Survey& states, const Victim& victim) {
    if (victim.key || party_of(facts, victim)) return victim;
    if (!facts.cluster) fail("cannot derive the key of '{}': {}", victim.name, facts.why_no_local_node);
    const Key hashed = corosync_key(cluster::KeyValue::hash, facts.cluster->name, victim.name, 0);
    if (!facts.cluster->from_corosync || !fencing::keys_in(states).contains(hashed))
        node_named(*facts.cluster, victim.name);
    return {victim.name, hashed};
}

/// Ours first, then the victim's if they differ.
std::vector<const Choice*> choices_for(const Facts& facts, std::optional<PartyId> victim) {
    std::vector<const Choice*> choices{&facts.disks.own};
    if (!victim) return choices;
    if (const auto found = facts.disks.of_peers.find(facts.known_nodes[*victim].name);
        found != facts.disks.of_peers.end())
        choices.push_back(&found->second);
    return choices;
}

std::vector<const Choice*> choices_of_all(const Facts& facts) {
    std::vector<const Choice*> choices{&facts.disks.own};
    for (const auto& [name, choice] : facts.disks.of_peers) choices.push_back(&choice);
    return choices;
}

void add_luns(Scope& scope, const Facts& facts, const Survey& states,
              const std::vector<const Choice*>& choices) {
    for (const LunState& state : states) {
        const std::string& wwid = state.lun->wwid;
        const auto has_it = [&](const Choice* choice) {
            return choice->selection.chosen.contains(wwid) || choice->forgotten.contains(wwid);
        };
        if (std::ranges::none_of(choices, has_it)) continue;
        scope.states.push_back(state);
        if (!has_it(choices.front())) scope.peers_luns.insert(wwid);
        if (facts.record.forgotten_luns.contains(wwid)) scope.forgotten_luns.insert(wwid);
        if (facts.record.luns.contains(wwid)) scope.joined_luns.insert(wwid);
    }
}

void add_doubts(Scope& scope, const Choice& choice) {
    if (choice.fault)
        scope.doubts.add({choice.fault.text, "devices", "correct the entry, or bring the device back"});
    for (const devices::UnreadDisk& disk : choice.selection.unread)
        scope.doubts.add({"a clustered volume group may be hidden: cannot read " + disk.trouble,
                          "unread-disk", "restore that disk, or name the devices or set LVM_VGS"});
}

/// A name that only the CIB has, and does not call remote, may be that of any member whose name is unknown.
void doubt_nameless_members(Scope& scope, const Facts& facts) {
    const cluster::Configuration& files = facts.configuration;
    const auto& nodes = facts.cluster->nodes;
    const std::size_t listed = files.node_list ? files.node_list->nodes.size() : 0;
    if (scope.victim < listed || scope.victim >= nodes.size()) return;
    const auto named = std::ranges::find(files.cib.nodes, nodes[scope.victim].name, &cluster::CibNode::name);
    if (named == files.cib.nodes.end() || named->is_remote) return;
    for (const Key key : fencing::keys_in(scope.states))
        for (PartyId member = 0; member < listed; ++member)
            if (member != scope.roster.us && !host_name_of(nodes[member]) && nodes[member].has_key(key))
                scope.doubts.add({formatted("'{}' may be the node that {} lists as {}", named->name,
                                            files.node_list->file, nodes[member].name),
                                  "ambiguous-name", "give each node its name there"});
}

/// The node list lacks the victim's name, so the key stands for it. But cib.xml may know that name by
/// another.
void doubt_key_against_cib(Scope& scope, const Facts& facts, const Victim& victim) {
    const cluster::Cib& cib = facts.configuration.cib;
    const auto named = std::ranges::find(cib.nodes, victim.name, &cluster::CibNode::name);
    if (named == cib.nodes.end() || std::ranges::count(named->keys, *victim.key) > 0) return;
    for (const Key key : named->keys)
        if (fencing::keys_in(scope.states).contains(key))
            scope.doubts.add({formatted("{} gives '{}' key {}, which is listed, and the caller gives it {}",
                                        cib.file, victim.name, hex(key), hex(*victim.key)),
                              "ambiguous-name", "give all nodes the same files"});
}

}  // namespace

Survey survey_for(Context& context, const Facts& facts, const std::vector<Victim>& victims, Time until) {
    const auto reach = fencing::Reach::every_path;
    std::vector<const Choice*> choices{&facts.disks.own};
    for (const Victim& victim : victims)
        choices.push_back(choices_for(facts, party_of(facts, victim)).back());
    if (victims.empty()) choices = choices_of_all(facts);
    devices::Selection all;
    Wwids forgotten;
    for (const Choice* choice : choices) {
        all.chosen.insert(choice->selection.chosen.begin(), choice->selection.chosen.end());
        forgotten.insert(choice->forgotten.begin(), choice->forgotten.end());
    }
    Survey states = survey_holders(context, facts, facts.disks.list(all), reach, until);
    if (forgotten.empty()) return states;

    // `forget` is for a LUN that has gone. One that is still configured, answers and has a node's key has
    // not.
    const Roster roster = roster_of(facts, facts.known_nodes, identify(facts, states));
    for (LunState& state : survey_forgotten(context, facts, forgotten, reach))
        if (std::ranges::any_of(state.keys, [&](Key key) { return roster.claims.contains(key); }))
            states.push_back(std::move(state));
    std::ranges::sort(states, {}, [](const LunState& state) { return state.lun->wwid; });
    return states;
}

Scope scope_of(const Facts& facts, const Survey& states, const Victim& as_given) {
    const Victim victim = identified(facts, states, as_given);
    Scope scope{.roster = roster_of(facts, facts.known_nodes, identify(facts, states)),
                .given_key = victim.key};
    Roster& roster = scope.roster;
    std::optional<PartyId> party = party_of(facts, victim);
    const std::vector<const Choice*> choices = choices_for(facts, party);
    add_luns(scope, facts, states, choices);
    for (const Choice* choice : choices) add_doubts(scope, *choice);

    scope.key_alone = as_given.key && (!facts.cluster || roster.self.key_is_by_hand);
    Parties named = parties_named(facts, victim.name);
    if (scope.key_alone && named.empty()) party.reset();
    if (!party && !scope.key_alone && victim.name.empty()) {
        // The files give the key to nobody, but this boot may know whose it was.
        const Parties owners = attribute(roster, entries_in(scope.states)).owners_of(*victim.key);
        if (owners.size() == 1 && !owners.contains(roster.us)) party = *owners.begin();
    }
    scope.victim = party ? *party : roster.add({"key " + hex(*victim.key)});
    scope.label = roster.parties[scope.victim].name;
    if (victim.key && party) scope.label += " (key " + hex(*victim.key) + ')';
    if (scope.key_alone) return scope;

    if (victim.key) {
        roster.claim(*victim.key, {scope.victim});
        roster.with_unknown_keys.erase(scope.victim);
    }
    if (party) doubt_nameless_members(scope, facts);
    if (named.empty() && victim.key) doubt_key_against_cib(scope, facts, victim);
    // A victim that is not found may be one of those new members, under a key that is not the given one.
    if (!party && !fencing::keys_in(scope.states).contains(*victim.key)) roster.with_unknown_keys.clear();
    if (party ? !roster.parties[*party].is_member : !victim.name.empty())
        roster.add_heir_of_removed(scope.victim);
    // A node that was removed as another was added may be that one, still running under its old name.
    if (!named.empty() && !roster.parties[*party].is_member) named = roster.heirs[*party];
    if (named.size() > 1)
        scope.doubts.add({formatted("the node list has changed, so the name or id '{}' may be {}",
                                    victim.name, roster.describe(named)),
                          "ambiguous-name",
                          "once those nodes have restarted and the CIB agrees, run 'scsi_reserve reload "
                          "--trust-files' here"});
    return scope;
}

Scope scope_of_key(const Facts& facts, const Survey& states, Key key) {
    Scope scope{.label = facts.describe(key),
                .roster = roster_of(facts, facts.known_nodes, identify(facts, states)),
                .given_key = key,
                .key_alone = true};
    scope.victim = scope.roster.add({scope.label});
    add_luns(scope, facts, states, choices_of_all(facts));
    // A LUN that we have yet to join is no obstacle, unless the key is there.
    const Self& self = scope.roster.self;
    const auto is_beside_the_point = [&](const LunState& state) {
        if (scope.peers_luns.contains(state.lun->wwid) && !state.lists(key)) return true;
        return state.unreadable.empty() && !state.lists(key) && self.key && !self.holds(state, *self.key);
    };
    if (!std::ranges::all_of(scope.states, is_beside_the_point))
        std::erase_if(scope.states, is_beside_the_point);
    if (scope.states.empty()) add_doubts(scope, facts.disks.own);
    return scope;
}

std::vector<std::string> luns_left_uncovered(const Facts& facts) {
    Wwids left;
    for (const auto& [wwid, entry] : facts.disks.joined.selection.chosen)
        if (!facts.disks.own.selection.chosen.contains(wwid)) left.insert(wwid);
    if (left.empty()) return {};
    const cluster::Cib running{.devices = facts.configuration.cib.devices};
    for (const devices::Entry& entry :
         devices::configured_entries({facts.configuration.node_list, {}, {}, running}))
        if (const auto matched = facts.record.matches.find(entry.text); matched != facts.record.matches.end())
            for (const std::string& wwid : matched->second) left.erase(wwid);
    std::vector<std::string> labels;
    for (const std::string& wwid : left) labels.push_back(facts.disks.luns.at(wwid).label());
    return labels;
}

}  // namespace sharedroot::membership
