#pragma once

#include "policy/model/failures.h"
#include "policy/plan.h"

/// Edits to a cluster that the questions try out. None of them touches a file.
namespace sharedroot::policy {

/// As they are written on the command line: each flag's name, and its value.
using WhatIfs = std::vector<std::pair<std::string, std::string>>;

/// Whether suppose() knows the flag.
bool is_what_if(std::string_view flag);

/// Applies them all, with nothing planned in between. Throws Error, naming the one that is wrong.
void suppose(Cluster& cluster, const WhatIfs& what_ifs);

/// The failures of a primitive on a node that still count.
Score failure_count(const ClusterState& state, int resource, int node);

/// Adds failures to `cluster`, which is the state's or a copy of it. A monitor fails in the role that the
/// resource has there, and is only counted if it has none.
void suppose_failure(Cluster& cluster, const ClusterState& state, Failure failure);

/// The node has booted and joined, running nothing.
void boot_node(Cluster& cluster, int node);

/// Gives the cluster a configuration of its own, for editing.
Configuration& own_configuration(Cluster& cluster);

}  // namespace sharedroot::policy
