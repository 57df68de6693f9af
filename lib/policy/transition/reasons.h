#pragma once

#include "policy/placement/assignment.h"

namespace sharedroot::policy {

/// "text (line 12)", or the text alone for line 0.
std::string with_line(std::string text, int line);

/// A term's name, such as "stickiness (line 12)" or "11 failures (line 80)".
std::string describe(const ClusterState& state, const Term& term);

/// What won a tie, such as "fewest resources".
std::string_view describe(TieBreak tie_break);

/// In words, for a step that happens or for one that cannot.
std::string reason_for(const ClusterState& state, const Assignment& assignment, int instance, Verb verb,
                       const Cause& cause);

/// The term that is the root of a negative score: the node's own state, or else the first of the worst.
Term root_of_ban(const Scores& scores, int node);

/// "barred from n1, n2: WHY", or for a finite score "its score on n1 is -50: WHY".
std::string ruled_out(const ClusterState& state, const Scores& scores, const std::vector<int>& nodes,
                      std::string_view why);

/// "n1, n2", or "n1, n2, n3 and 29 more".
std::string name_list(const Cluster& cluster, const std::vector<int>& nodes);

/// Why the assignment gives an instance no node. Without Mode::explain, it speaks of one node only.
std::string why_nowhere(const ClusterState& state, const Assignment& assignment, int instance);

/// Why an instance leaves the node that it is on.
std::string why_not_here(const ClusterState& state, const Assignment& assignment, int instance);

/// Why an instance that has a node is promoted, or is not.
std::string why_role(const ClusterState& state, const Assignment& assignment, int instance);

}  // namespace sharedroot::policy
