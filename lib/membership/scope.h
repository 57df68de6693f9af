#pragma once

#include "membership/attribution.h"

namespace sharedroot::membership {

/// The subject of a fence or of a question, as the caller gave it: by name, by key, or by both.
struct Victim {
    std::string name;
    std::optional<Key> key;
};

/// What a fence of one victim is about: whose keys, on which LUNs, with which doubts.
struct Scope {
    std::string label;  ///< Of the victim.
    Roster roster;
    PartyId victim = 0;
    std::optional<Key> given_key;

    /// The callers hand out keys that the files do not know, so the others cannot be told from strangers.
    bool key_alone = false;

    fencing::Survey states;  ///< Its LUNs as first read, in the order of their WWIDs.
    std::set<std::string> joined_luns, forgotten_luns;
    std::set<std::string> peers_luns;  ///< On the victim's lists, and not on ours.
    fencing::Problems doubts;
};

/// Reads every LUN that can be in a scope of the victims; of all nodes, if there are none.
fencing::Survey survey_for(Context& context, const Facts& facts, const std::vector<Victim>& victims,
                           Time until = Time::max());

/// Pure. Throws Error if the victim is unknown.
Scope scope_of(const Facts& facts, const fencing::Survey& states, const Victim& victim);

/// For removing one key, whatever the doubts.
Scope scope_of_key(const Facts& facts, const fencing::Survey& states, Key key);

/// The LUNs that this boot has joined, which the caller's list leaves out and no other fence device has.
std::vector<std::string> luns_left_uncovered(const Facts& facts);

}  // namespace sharedroot::membership
