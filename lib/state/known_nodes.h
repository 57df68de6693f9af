#pragma once

#include "state/record.h"

namespace sharedroot::state {

/// The positions in `cluster` of the members that `node` may be now: the one with its name, and the one with
/// its id.
std::set<std::size_t> heirs_of(const KnownNode& node, const cluster::Cluster& cluster);

/// Brings what is known up to date with the node list. The members come first, in the list's order, each with
/// all that was known of it under an earlier name or id. Those that were removed or split follow.
std::vector<KnownNode> with_members(std::vector<KnownNode> known, const cluster::Cluster& cluster);

/// The CIB follows the running cluster. Where it has a member's id under a name that the node list gives to
/// another, that is a former name of the member.
void note_names_in_cib(std::vector<KnownNode>& known, const cluster::Cib& cib);

}  // namespace sharedroot::state
