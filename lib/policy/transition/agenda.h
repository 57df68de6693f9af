#pragma once

#include <array>

#include "policy/transition/task_orders.h"

namespace sharedroot::policy {

/// One of start, stop, promote and demote, for one primitive.
struct Task {
    bool applies = false;  ///< There is something to stop, say, or a node to start on.
    bool wanted = false, possible = true;
    bool left_alone = false;  ///< Its resource is unmanaged. What is wanted of it still spreads along orders.
    Cause motive{Reason::placement}, obstacle{Reason::placement};

    bool happens() const { return wanted && possible && !left_alone; }
};

/// Which tasks an assignment calls for, and which of them can be done.
class Agenda {
public:
    static constexpr std::array verbs{Verb::start, Verb::stop, Verb::promote, Verb::demote};
    static int slot_of(Verb verb) { return static_cast<int>(std::ranges::find(verbs, verb) - verbs.begin()); }

    Agenda(const ClusterState& state, const Assignment& assignment);

    const Task& task(int instance, Verb verb) const { return tasks_[instance][slot_of(verb)]; }
    const std::vector<TaskOrder>& orders() const { return orders_; }
    bool migrates(int instance) const { return migrates_[instance] && task(instance, Verb::start).happens(); }

    /// As the assignment leaves them: remote nodes are connected, dropped or fenced.
    const std::vector<NodeState>& nodes() const { return nodes_; }

    /// Why the node is to be unfenced; empty if it is not.
    std::string_view unfencing(int node) const { return unfencing_[node]; }
    bool awaits_unfencing(int instance) const;
    bool awaits_fencing(int instance) const;

    /// Where an instance is stopped, if its stop happens; an unclean node among them is fenced instead.
    std::vector<Presence> stop_sites(int instance) const;

    /// For breaking cycles; call settle() afterwards.
    void forgo_migration(int instance);
    void forbid(int instance, Verb verb, const Cause& obstacle);

    /// Spreads consequences along orders and colocations until nothing changes.
    void settle();

private:
    // agenda.cpp: each primitive by itself.
    Task& at(int instance, Verb verb) { return tasks_[instance][slot_of(verb)]; }
    void want(int instance, Verb verb, const Cause& motive);
    void restart(int instance, const Cause& motive);
    void decide_unfencing();
    void list_tasks(int instance);
    void list_obstacles(int instance);
    bool can_reach(int node) const;
    bool awaits_probe(int instance, int node) const;

    // consequences.cpp: what follows for others.
    void apply(const TaskOrder& order);
    void apply_forward(const TaskOrder& order);
    void apply_reverse(const TaskOrder& order);
    void apply(const InstanceColocation& colocation);
    void keep_together(const InstanceColocation& colocation, Verb needed);
    void keep_apart(int staying, int arriving, const InstanceColocation& colocation);
    void keep_within_capacity();
    void migrate_only_if_settled(int base, int dependant);
    bool overstays(int instance, int node) const;
    bool arrives(int instance) const;
    bool can(int holder, Verb verb) const;
    bool is_wanted(int holder, Verb verb, int node) const;
    int node_for(int holder, Verb verb) const;

    const ClusterState& state_;
    const Assignment& assignment_;
    const std::vector<Instance>& instances_;
    const bool every_step_safe_;
    std::vector<NodeState> nodes_;
    std::vector<std::string_view> unfencing_;
    std::vector<std::array<Task, verbs.size()>> tasks_;
    std::vector<bool> migrates_;
    std::vector<TaskOrder> orders_;
    bool changed_ = false;
};

}  // namespace sharedroot::policy
