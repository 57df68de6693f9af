#pragma once

#include <memory>

#include "policy/model/configuration.h"

namespace sharedroot::policy {

/// What a resource agent returns.
namespace result {
inline constexpr int ok = 0, error = 1, bad_parameters = 2, unimplemented = 3, no_permission = 4,
                     not_installed = 5, not_configured = 6, not_running = 7, promoted = 8,
                     failed_promoted = 9, degraded = 190, degraded_promoted = 191;
}

/// One entry of a node's operation history.
struct Operation {
    enum class Status : std::uint8_t { done, pending, cancelled, failed, unsupported, not_installed };

    Reference subject;
    Verb verb = Verb::monitor;
    Status status = Status::done;
    int code = result::ok;
    int expected = none;  ///< The code that was hoped for, if recorded.
    int call = 0;
    int transition = 0;
    int peer = none;  ///< The other node of a migration.
    int line = 0;
    std::int64_t interval = 0;  ///< Milliseconds.
    Time when = 0;
};

/// A resource that was stopped for its node's shutdown.
struct ShutdownLock {
    int resource = none;
    Time since = 0;
    int line = 0;
};

struct Node {
    enum class Join : std::uint8_t { down, pending, member, refused };

    std::string name;
    int line = 0;
    Attributes attributes;  ///< Permanent, transient (fail counts among them) and built in.
    std::map<std::string, int, std::less<>> attribute_lines;
    Amounts capacity;
    Score base_score = 0;  ///< What every resource starts from here, unless the cluster is opt-in.

    bool seen = false;  ///< The status says anything about it.
    bool member = false, controller_up = false, expected_up = false, shutting_down = false;
    bool votes_only = false;
    Join join = Join::down;
    int status_rank = 0;  ///< Its place in the status section.

    /// Each subject's entries are adjacent, oldest first.
    std::vector<Operation> history;
    std::vector<ShutdownLock> locks;

    /// Empty if unset.
    std::string_view attribute(std::string_view key) const;
    int line_of(std::string_view key) const;
    void set(const std::string& key, std::string_view value, int source_line = 0);
};

/// The whole input. A copy shares the configuration, so a what-if costs little: copy, edit, plan again.
struct Cluster {
    std::shared_ptr<const Configuration> configuration;
    std::vector<Node> nodes;
    bool quorum = true;
    bool had_quorum = false;  ///< Before losing it; only then is it a reason for suicide.
    Time now = 0;
};

/// Matches without regard to case; none if there is no such node.
int find_node(const std::vector<Node>& nodes, std::string_view name);

/// The node drops out without warning. Quorum holds while a majority remains, or one node of two.
void lose_node(Cluster& cluster, int node);

/// Counts `times` monitor failures, the last of them just now if `active` says that it runs there.
void add_failures(Cluster& cluster, int resource, int node, int times, bool active);

}  // namespace sharedroot::policy
