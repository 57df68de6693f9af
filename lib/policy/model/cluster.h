#pragma once

#include <array>
#include <memory>
#include <set>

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
    bool outdated =
        false;  ///< It ran under a definition that has since changed in a way that needs a restart.

    bool is_probe() const { return verb == Verb::monitor && interval == 0; }

    /// Whether it may have started the resource, or found it running, and so records a definition.
    bool leaves_it_running() const {
        return interval == 0 && code != result::not_running && verb != Verb::stop && verb != Verb::demote &&
               verb != Verb::migrate_to && verb != Verb::other;
    }

    /// Whether it has ended other than as hoped. A probe may find a resource in any role.
    bool failed() const;
};

/// A resource that was stopped for its node's shutdown.
struct ShutdownLock {
    int resource = none;
    Time since = 0;
    int line = 0;
};

struct Node {
    enum class Join : std::uint8_t { down, pending, member, refused };

    /// Remote and guest nodes are no members: they are up while a resource, their connection, runs.
    enum class Kind : std::uint8_t { member, remote, guest };

    std::string name;
    int line = 0;
    Kind kind = Kind::member;
    int connection = none;
    int votes = 1;
    Attributes attributes;  ///< Permanent, transient (fail counts among them) and built in.
    std::map<std::string, int, std::less<>> attribute_lines;
    std::set<std::string, std::less<>> configured;  ///< The attributes that are not from the status.
    Amounts capacity;
    Score base_score = 0;  ///< What every resource starts from here, unless the cluster is opt-in.

    bool seen = false;  ///< The status says anything about it.
    bool member = false, controller_up = false, expected_up = false, shutting_down = false;
    bool votes_only = false;
    bool was_fenced = false;          ///< A remote node, since its connection last failed.
    bool unfencing_outdated = false;  ///< A device has changed since it was unfenced.
    Time member_since = 0;
    Join join = Join::down;
    int status_rank = 0;  ///< Its place in the status section.

    /// Each subject's entries are adjacent, oldest first.
    std::vector<Operation> history;
    std::vector<ShutdownLock> locks;

    bool is_remote() const { return kind != Kind::member; }

    /// Empty if unset.
    std::string_view attribute(std::string_view key) const;
    int line_of(std::string_view key) const;
    void set(const std::string& key, std::string_view value, int source_line = 0);
};

struct Ticket {
    bool granted = false, standby = false;
    int line = 0;
};

/// How quorum is counted, besides each node's votes.
struct Voting {
    bool known =
        false;  ///< From cluster.conf or corosync.conf. Otherwise two nodes are taken to have two_node.
    int expected = 0;  ///< As stated. Never less than all the votes together.
    int arbiter = 0;   ///< The votes of a quorum disk or device, which sides with those that are left.
    bool two_node = false;
    std::vector<int> tie_breakers;  ///< Exactly half has quorum if it holds the first of these that was up.
};

/// Which version of a CIB it is.
struct Revision {
    std::array<std::int64_t, 3>
        numbers{};       ///< admin_epoch, epoch and num_updates; the last counts status changes.
    std::string client;  ///< The program that last changed the configuration.
    bool dated = false;  ///< The file says when the scheduler read it.
};

/// The whole input. A copy shares the configuration, so a what-if costs little: copy, edit, plan again.
struct Cluster {
    std::shared_ptr<const Configuration> configuration;
    std::vector<Node> nodes;
    std::map<std::string, Ticket, std::less<>> tickets;
    Voting voting;
    Revision revision;
    bool status_assumed = false;  ///< The input has no status, so every node is taken to be up and idle.
    bool quorum = true;
    bool had_quorum = false;  ///< Before losing it; only then is it a reason for suicide.
    Time now = 0;
};

/// Matches without regard to case; none if there is no such node.
int find_node(const std::vector<Node>& nodes, std::string_view name);

/// Makes a node a full member.
void bring_up(Node& node);

/// The node has been fenced, and the cluster knows it.
void confirm_fenced(Node& node);

/// Agents set promotion scores once they run. This stands in for those of clones that run nowhere yet.
void assume_promotion_scores(Cluster& cluster);

/// Whether the members have the votes for quorum. `before` are the nodes as they were before any was lost.
bool has_quorum(const Cluster& cluster, const std::vector<Node>& before);

/// The nodes drop out together and without warning, and quorum is counted again.
void lose_nodes(Cluster& cluster, const std::vector<int>& lost);

}  // namespace sharedroot::policy
