#pragma once

#include "membership/this_node.h"

namespace sharedroot::membership {

/// A position in Roster::parties.
using PartyId = std::size_t;
using Parties = std::set<PartyId>;

/// Whoever may own a key.
struct Party {
    std::string name;
    bool is_member = true;     ///< A fence must spare it. False for a node that has been removed.
    bool was_renamed = false;  ///< Or renumbered, in this boot: which machine it is was only inferred.
};

/// Who could have put which key on the LUNs, by the files and by all that this boot has seen.
struct Roster {
    /// First one for each of Facts::known_nodes, so a member's position is the same as in the node list.
    std::vector<Party> parties;

    /// The parties that each of those known nodes may be today: itself, unless it was removed or split.
    std::vector<Parties> heirs;

    std::map<Key, Parties> claims;  ///< Trial keys included.
    std::map<std::string, Parties> by_initiator;
    std::map<Key, PartyId> by_files;  ///< The member that the files give each key to now.
    Parties with_keys;                ///< The members that the files give a key.
    Parties with_unknown_keys;        ///< New members, which a cib.xml that gives the keys has yet to list.
    KeySet foreign_keys;

    Self self;
    PartyId us = 0;

    PartyId add(Party party);
    void claim(Key key, const Parties& claimants);

    /// For a node that the files do not have: it may be any removed one, back under a new name.
    void add_heir_of_removed(PartyId heir);

    /// "node1's or node2's"
    std::string describe(const Parties& owners) const;
};

Roster roster_of(const Facts& facts, const std::vector<state::KnownNode>& known, Self self);

}  // namespace sharedroot::membership
