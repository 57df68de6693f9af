#pragma once

#include "policy/model/cluster.h"

namespace sharedroot::policy {

/// Where a group should run, by four criteria in falling order of importance: not on a node where it has
/// failed `failures` times; on a node with ping; where it is, if that node has ping; on `preferred`.
struct Goal {
    int resource = none;
    int failures = 3;
    bool per_member = false;  ///< One member must fail that often; otherwise the members' failures add up.
    int preferred = none;
    std::string ping = "pingd";  ///< The node attribute that is above 0 where there is ping.
};

/// How many states were planned and found to meet the criteria.
struct Verdict {
    std::size_t states = 0;
    std::vector<std::string> nodes;  ///< Those that took part.
    bool every_split = true;         ///< Of the failures among the members; otherwise a sample.
};

struct Tuning {
    std::vector<std::string> edits;  ///< To what is there already, each with its line.
    std::string options;             ///< Markup for the inside of the group; empty if it has them all.
    std::string constraints;         ///< Markup for the inside of <constraints>.
    std::string cib;                 ///< The input with all that done.
    Verdict verdict;
};

/// `cib` is the text that `cluster` was read from. Throws Error unless the result meets the goal.
Tuning tune(const Cluster& cluster, const std::string& cib, const Goal& goal);

}  // namespace sharedroot::policy
