#pragma once

#include "policy/model/cluster.h"

namespace sharedroot::policy {

/// The failures of a resource, or of all in a group or clone, on one node.
class FailCounter {
public:
    /// `operation` is such as "monitor_10000", or empty for all. Throws Error for a cluster.conf.
    FailCounter(const Cluster& cluster, std::string_view resource, std::string_view node,
                std::string operation);

    const std::string& id() const { return id_; }
    const Node& node() const { return node_; }
    const Dialect& dialect() const { return configuration_.dialect; }

    /// As crm_failcount prints it.
    std::string name() const;

    Score value() const;

    /// The CIB's text with value() made `count`, which a group's first member takes. Without a count, it
    /// is reset; in Pacemaker, as by its own tool, the failed operations go too.
    std::string written_into(std::string cib, std::optional<Score> count) const;

private:
    bool covers(std::string_view subject) const;
    bool counts(std::string_view attribute, bool with_times = false) const;
    std::string attribute_to_set() const;

    const Configuration& configuration_;
    int resource_;
    int number_;
    std::string id_;
    const Node& node_;
    std::string operation_;
};

}  // namespace sharedroot::policy
