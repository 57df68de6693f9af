#include "membership/roster.h"

#include <algorithm>

#include "state/known_nodes.h"
#include "support/text.h"

namespace sharedroot::membership {
namespace {

using state::KnownNode;
using Standing = KnownNode::Standing;

Parties heirs_at(const Facts& facts, const std::vector<KnownNode>& known, PartyId position) {
    const KnownNode& node = known[position];
    if (node.standing == Standing::split && facts.cluster) return heirs_of(node, *facts.cluster);
    Parties heirs{position};
    // A machine can be given a new name and a new id at once.
    for (PartyId other = 0; node.standing == Standing::removed && other < known.size(); ++other)
        if (known[other].standing == Standing::member && known[other].added_at >= node.removed_at)
            heirs.insert(other);
    return heirs;
}

bool is_in_cib(const Facts& facts, const cluster::Node& node) {
    return std::ranges::any_of(facts.configuration.cib.nodes, [&](const cluster::CibNode& named) {
        return equal_ignoring_case(named.name, node.name) || std::ranges::count(node.aliases, named.name) > 0;
    });
}

}  // namespace

PartyId Roster::add(Party party) {
    parties.push_back(std::move(party));
    return parties.size() - 1;
}

void Roster::claim(Key key, const Parties& claimants) {
    for (const Key each : {key, trial_key(key)}) claims[each].insert(claimants.begin(), claimants.end());
}

void Roster::add_heir_of_removed(PartyId heir) {
    const auto extend = [&](Parties& owners) {
        if (std::ranges::any_of(owners, [&](PartyId owner) { return !parties[owner].is_member; }))
            owners.insert(heir);
    };
    for (auto& [key, owners] : claims) extend(owners);
    for (auto& [initiator, owners] : by_initiator) extend(owners);
}

std::string Roster::describe(const Parties& owners) const {
    std::vector<std::string> names;
    for (const PartyId owner : owners) names.push_back(parties[owner].name + "'s");
    return joined(names, " or ");
}

Roster roster_of(const Facts& facts, const std::vector<KnownNode>& known, Self self) {
    Roster roster{.foreign_keys = facts.configuration.sysconfig.foreign_keys, .self = std::move(self)};
    for (const KnownNode& node : known)
        roster.add({node.name, node.standing == Standing::member, !node.former_names.empty()});
    roster.us = facts.local_position ? *facts.local_position : roster.add({"this node"});

    for (PartyId position = 0; position < known.size(); ++position) {
        Parties heirs = roster.heirs.emplace_back(heirs_at(facts, known, position));
        // Of our own keys and initiators we know better than by hearsay.
        heirs.erase(roster.us);
        if (heirs.empty()) continue;
        for (const Key key : known[position].keys) roster.claim(key, heirs);
        for (const std::string& initiator : known[position].initiators)
            roster.by_initiator[initiator].insert(heirs.begin(), heirs.end());
    }
    for (const Key key : roster.self.keys) roster.claims[key].insert(roster.us);
    // Under a key given by hand we do not know what an earlier boot left under the files' key for us.
    if (roster.self.key_is_by_hand && facts.local())
        for (const Key key : known[roster.us].keys)
            if (roster.claims.contains(key) && !facts.local()->has_key(key))
                roster.claims[key].insert(roster.us);

    for (PartyId position = 0; facts.cluster && position < facts.cluster->nodes.size(); ++position) {
        const cluster::Node& node = facts.cluster->nodes[position];
        if (position == roster.us) continue;
        for (const Key key : node.keys) roster.by_files.emplace(key, position);
        if (!node.keys.empty()) roster.with_keys.insert(position);
        if (node.key_source == cluster::KeySource::missing_from_cib && !is_in_cib(facts, node))
            roster.with_unknown_keys.insert(position);
    }
    return roster;
}

}  // namespace sharedroot::membership
