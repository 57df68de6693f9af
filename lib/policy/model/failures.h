#pragma once

#include "policy/model/cluster.h"

/// How a cluster records failures: as entries in a node's history, and as counts among its attributes.
namespace sharedroot::policy {

/// A node attribute such as "fail-count-db:1#monitor_10000" or "last-failure-db".
struct FailureAttribute {
    bool is_count = true;        ///< Otherwise the time of the last failure.
    std::string_view subject;    ///< "db:1"
    std::string_view operation;  ///< "monitor_10000", or empty.

    static std::optional<FailureAttribute> parse(std::string_view name);
    std::string name() const;
};

/// "monitor_10000"
std::string operation_key(Verb verb, std::int64_t interval);

/// The keys of a primitive's recurring monitors; a usual one if it has none.
std::vector<std::string> monitors_of(const Resource& resource);

/// The attribute that counts the failures of one operation, or of all where they are not told apart.
std::string count_attribute(const Dialect& dialect, std::string_view subject, std::string_view operation);

struct Failure {
    int resource = none;  ///< A primitive.
    int node = none;
    Verb verb = Verb::monitor;
    int times = 1;
    bool promoted = false;  ///< The role in which it is monitored.
    bool just_now = true;   ///< Otherwise it is only counted.
};

/// Records it as the cluster would: a failed stop, or a fatal start, makes the count infinite.
void add_failure(Cluster& cluster, const Failure& failure);

/// Whether the node's latest word on a resource is that it runs.
bool last_seen_running(const Node& node, int resource);

/// Resets the counts, as the cluster does when they lapse.
void forget_counts(Cluster& cluster, int resource, int node);

/// Resets the counts and drops the failed operations, as a clean-up does.
void clean_up(Cluster& cluster, int resource, int node);

}  // namespace sharedroot::policy
