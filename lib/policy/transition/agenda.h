#pragma once

#include <array>

#include "policy/transition/transition.h"

namespace sharedroot::policy {

/// Why a task is wanted, or is not possible.
struct Motive {
    enum class Kind : std::uint8_t {
        placement,
        failure,
        multiple_active,
        pending,
        order,
        colocation,
        rival,
        capacity,
        quorum,
        fencing,
        unmanaged,
        cycle
    };
    Kind kind = Kind::placement;
    int other = none;  ///< The instance at the other end of an order or colocation.
    int line = 0;
};

/// One of start, stop, promote and demote, for one primitive.
struct Task {
    bool wanted = false, possible = true;
    Motive motive, obstacle;

    bool happens() const { return wanted && possible; }
};

/// One direction of an order, between instances, after interleaved clones have been paired.
struct TaskOrder {
    std::vector<int> first;
    Verb first_verb = Verb::start;
    int then = none;
    Verb then_verb = Verb::start;
    enum class Force : std::uint8_t {
        optional,
        repeat,   ///< `then` is repeated when `first` is, but can do without it.
        gate,     ///< `then` cannot happen unless `first` can, but what runs is left alone.
        forward,  ///< `then` cannot run unless `first` can, and is repeated when `first` is.
        reverse,  ///< `first` must happen if `then` does.
    } force = Force::optional;
    int least = 0;  ///< Instances of a clone that must be able to run; 0 for any one.
    int line = 0;
};

/// Which tasks an assignment calls for, and which of them can be done.
class Agenda {
public:
    Agenda(const ClusterState& state, const Assignment& assignment);

    const Task& task(int instance, Verb verb) const { return tasks_[instance][static_cast<int>(verb)]; }
    const std::vector<TaskOrder>& orders() const { return orders_; }
    bool migrates(int instance) const { return migrates_[instance] && task(instance, Verb::start).happens(); }

    /// Where an instance is stopped, if its stop happens; an unclean node among them is fenced instead.
    std::vector<Presence> stop_sites(int instance) const;
    bool awaits_fencing(int instance) const;

    /// For breaking cycles; call settle() afterwards.
    void forgo_migration(int instance) { migrates_[instance] = false; }
    void forbid(int instance, Verb verb, const Motive& obstacle);

    /// Spreads consequences along orders and colocations until nothing changes.
    void settle();

private:
    Task& at(int instance, Verb verb) { return tasks_[instance][static_cast<int>(verb)]; }
    void want(int instance, Verb verb, const Motive& motive);
    void list_tasks(int instance);
    void list_obstacles(int instance);
    void apply(const TaskOrder& order);
    void apply(const InstanceColocation& colocation);
    void keep_apart(int staying, int arriving, const InstanceColocation& colocation);
    void keep_within_capacity();
    bool holds_up(int later, int earlier) const;
    bool overstays(int instance, int node) const;
    bool arrives(int instance) const {
        return task(instance, Verb::start).happens() &&
               !instances_[instance].active_on(assignment_[instance].node);
    }
    bool can(int instance, Verb verb) const;
    int cause_on(int instance, Verb verb, int dependant, bool where_active) const;

    const ClusterState& state_;
    const Assignment& assignment_;
    const std::vector<Instance>& instances_;
    std::vector<std::array<Task, 4>> tasks_;
    std::vector<bool> migrates_;
    std::vector<TaskOrder> orders_;
    bool changed_ = false;
};

std::vector<TaskOrder> list_task_orders(const ClusterState& state, const Assignment& assignment);

/// Whether each instance of the link's `then` clone depends only on the `first` instance on its own node.
bool interleaved(const ClusterState& state, const InstanceOrder& link);

/// How many instances of `first` a link needs; 0 for any one.
int least_instances(const ClusterState& state, const InstanceOrder& link);

/// In words, for a step that happens or for one that cannot.
std::string reason_for(const ClusterState& state, const Assignment& assignment, int instance, Verb verb,
                       const Motive& motive);

}  // namespace sharedroot::policy
