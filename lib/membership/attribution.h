#pragma once

#include "membership/roster.h"

/// Whose is each entry on the LUNs? A key does not say, and an edit can hand it from one node to another, so
/// the answer is every party that it could be. Three things narrow that: who has ever been given the key, who
/// was seen on the initiator, and that a node which is found under one key is not also under another.
namespace sharedroot::membership {

using Entries = std::set<reservation::Registration>;

Entries entries_in(const fencing::Survey& states);

struct Ownership {
    Parties owners;  ///< None for a stranger's key, or a declared foreign one.

    /// The key is one node's by the files but its initiator is another's, or the files do not have the key.
    bool contested = false;

    /// In a contest, the initiator's node, if the other is known to be a different machine and is away.
    std::optional<PartyId> presumed;

    /// Whom it can be counted on to be, if anyone.
    std::optional<PartyId> sole_owner() const;
};

struct Attribution {
    std::map<reservation::Registration, Ownership> entries;
    Entries strangers;
    std::map<PartyId, KeySet> found;  ///< The keys that can only be this party's.

    Parties owners_of(Key key) const;
    bool is_found_under_another_key(PartyId party, Key key) const;

    /// " on INITIATOR, INITIATOR", for messages; empty where the array cannot tell.
    std::string where(Key key) const;
};

Attribution attribute(const Roster& roster, const Entries& entries);

}  // namespace sharedroot::membership
