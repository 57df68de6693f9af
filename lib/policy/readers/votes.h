#pragma once

#include "policy/readers/reading.h"

/// The files that say how quorum is counted.
namespace sharedroot::policy {

/// Each node's votes, <cman> and <quorumd>.
void read_cman_votes(Reading& reading, const Element& root);

/// The node list and the quorum section. Throws Error unless it lists the CIB's members.
void read_corosync_votes(Reading& reading, std::string_view text, const std::string& file);

}  // namespace sharedroot::policy
