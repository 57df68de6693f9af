#pragma once

#include <vector>

#include "policy/model/configuration.h"

namespace sharedroot::policy {

enum class Reason : std::uint8_t {
    location,
    stickiness,
    failures,          ///< `count` failures at the failure stickiness.
    threshold,         ///< `count` failures have reached the limit.
    fatal_start,       ///< start-failure-is-fatal overrides the threshold.
    failed_operation,  ///< The agent's result rules the node out.
    health,
    not_listed,  ///< The cluster is opt-in and no location names the node.
    node_unavailable,
    target_role,
    stop_all,
    orphan,
    multiple_active,
    unmanaged,
    primary,    ///< Where `resource`, which this one follows or avoids, has gone.
    dependant,  ///< What `resource`, which follows or avoids this one, would like.
    pooled,     ///< Scores that `resource` holds for all that must run with it.
    order,      ///< `resource`, which must start first, does not run.
    capacity,
    clone_limit,
    clone_banned,
    promotion_score,
    no_promotion_score,
    exclusive_location,  ///< It names other nodes.
    shutdown_lock,
    base_score,
    ticket,     ///< A ticket is not granted. `count` is the index of the constraint.
    host_only,  ///< Connections and fence devices run only on full members.
    inside,     ///< It runs inside `resource`, and so only on that one's node.

    // Why an action is taken, or cannot be.
    placement,  ///< The scores have decided.
    failure,
    changed_definition,
    pending_start,
    primary_blocked,  ///< `resource`, which this one must run with, cannot run.
    rival_stays,      ///< `resource`, which this one must avoid, cannot leave.
    room_not_freed,
    connection,  ///< The node is reached through `resource`.
    unfencing,
    unprobed,  ///< It may be running on a node that has not joined yet.

    quorum,
    fencing,
    cycle,
};

struct Cause {
    Reason reason = Reason::location;
    int line = 0;
    int resource = none;  ///< Whose setting it is, where that helps.
    int count = 0;
    int location = none;  ///< Index in Configuration::locations.
};

inline Cause cause_of_location(const Configuration& configuration, const Location& location, int resource) {
    return {Reason::location, location.line, resource, 0,
            static_cast<int>(&location - configuration.locations.data())};
}

struct Term {
    int node = none;
    Score points = 0;
    Cause cause;
    bool replaces = false;  ///< Earlier terms for the node no longer count.
};

/// One resource's score on each node. A score changes only by a term, so the two cannot drift apart.
/// Terms are kept for one node, which is enough to give a reason for a move, or for all of them.
class Scores {
public:
    static constexpr int every_node = -2;

    struct Mark {
        std::vector<Score> values;
        std::size_t terms;
    };

    Scores() = default;
    Scores(std::size_t nodes, int recorded) : values_(nodes), recorded_(recorded) {}

    Score operator[](int node) const { return values_[node]; }
    int size() const { return static_cast<int>(values_.size()); }
    int allowed_count() const;
    bool any_allowed() const { return allowed_count() > 0; }
    bool records(int node) const { return recorded_ == every_node || recorded_ == node; }

    void add(int node, Score points, const Cause& cause) {
        if (points == 0) return;
        values_[node] = add_scores(values_[node], points);
        if (records(node)) terms_.push_back({node, points, cause});
    }
    void ban(int node, const Cause& cause) { add(node, -infinity, cause); }
    void ban_everywhere(const Cause& cause);
    void replace(int node, Score points, const Cause& cause);

    Mark mark() const { return {values_, terms_.size()}; }
    void roll_back(Mark mark);

    /// Summed in order with add_scores(), they give the node's score. Empty unless the node is recorded.
    std::vector<Term> terms(int node) const;

private:
    std::vector<Score> values_;
    std::vector<Term> terms_;
    int recorded_ = none;
};

}  // namespace sharedroot::policy
