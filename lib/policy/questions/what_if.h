#pragma once

#include "policy/plan.h"

/// Edits to a cluster that the questions try out. None of them touches a file.
namespace sharedroot::policy {

/// As they are written on the command line.
struct WhatIfs {
    std::vector<std::string> lose, standby;  ///< NODE
    std::vector<std::string> attributes;     ///< NODE:NAME=VALUE
    std::vector<std::string> failures;       ///< RESOURCE@NODE[:TIMES]

    bool empty() const { return lose.empty() && standby.empty() && attributes.empty() && failures.empty(); }
};

/// Applies them all, with nothing planned in between. Throws Error, naming the one that is wrong.
void suppose(Cluster& cluster, const WhatIfs& what_ifs);

/// The failures of a primitive on a node that still count.
Score failure_count(const ClusterState& state, int resource, int node);

/// Adds monitor failures to `cluster`, which is the situation's or a copy of it.
void suppose_failures(Cluster& cluster, const ClusterState& state, int resource, int node, int times);

/// Resets the counts, as the cluster does when they lapse.
void forget_counts(Cluster& cluster, int resource, int node);

/// Resets the counts and drops the failed operations, as a clean-up does.
void clean_up(Cluster& cluster, int resource, int node);

/// The node has been fenced, and the cluster knows it.
void confirm_fenced(Cluster& cluster, int node);

/// The node has booted and joined, running nothing.
void boot_node(Cluster& cluster, int node);

/// Gives the cluster a configuration of its own, for editing.
Configuration& own_configuration(Cluster& cluster);

/// The cluster once its plans have been carried out and no more follow.
Cluster settled(Cluster cluster, Mode mode);

/// What a node attribute such as "fail-count-db:1#monitor_10000" is about.
struct FailureAttribute {
    bool is_count = false;       ///< Otherwise the time of the last failure.
    std::string_view subject;    ///< "db:1"
    std::string_view operation;  ///< "monitor_10000", or empty.
};

std::optional<FailureAttribute> parse_failure_attribute(std::string_view name);

/// A primitive's recurring monitors, such as "monitor_10000"; that one if it has none.
std::vector<std::string> monitors_of(const Resource& resource);

/// The attribute that counts the failures of one operation, or of all where they are not told apart.
std::string count_attribute(const Configuration& configuration, std::string_view id,
                            std::string_view operation);

/// Whether an operation has ended in failure; a probe may find a resource stopped.
bool is_failure(const Operation& entry);

}  // namespace sharedroot::policy
