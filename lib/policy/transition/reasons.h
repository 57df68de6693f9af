#pragma once

#include "policy/placement/assignment.h"

namespace sharedroot::policy {

/// "text (line 12)", or the text alone for line 0.
std::string with_line(std::string text, int line);

/// A term's name, such as "stickiness (line 12)" or "11 failures (line 80)".
std::string describe(const ClusterState& state, const Term& term);

/// What won a tie, such as "fewest resources".
std::string_view describe(TieBreak tie_break);

/// Why the assignment gives an instance no node, or not the one that it is on.
std::string why_not_here(const ClusterState& state, const Assignment& assignment, int instance);

}  // namespace sharedroot::policy
