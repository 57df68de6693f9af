#pragma once

#include "membership/this_node.h"

namespace sharedroot::membership {

/// The record with what this command has read and seen: the files, who holds which key on which initiator,
/// and which remembered keys have lapsed.
state::Record with_sightings(const Facts& facts, const std::vector<state::KnownNode>& known,
                             const fencing::Survey& states, const Self& self);

/// Saves with_sightings() if that is news and the record is free. No fence waits or fails for this.
void remember_sightings(Context& context, const Facts& facts, const fencing::Survey& states);

/// What is known, once a node has joined and found just the keys that the files give, each member's among
/// them: then a key that was a removed node's is its new owner's, unless its initiators say otherwise.
std::vector<state::KnownNode> settled_by_full_house(const Facts& facts, const fencing::Survey& states,
                                                    const Self& self);

}  // namespace sharedroot::membership
