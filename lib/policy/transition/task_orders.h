#pragma once

#include "policy/placement/assignment.h"

namespace sharedroot::policy {

/// One direction of an order, between tasks, after interleaved clones have been paired.
struct TaskOrder {
    enum class Force : std::uint8_t {
        optional,
        repeat,   ///< `then` is repeated when `first` is, but can do without it.
        gate,     ///< `then` cannot happen unless `first` can, but what runs is left alone.
        needs,    ///< `then` cannot run unless `first` can.
        forward,  ///< It needs `first`, and is repeated when `first` is.
        reverse,  ///< The way back down: what is ordered after a resource goes before it does.
        unwind,   ///< The same within a group, where a member that cannot stop holds up those before it.
    };

    std::vector<int> first;  ///< Any one of them is enough.
    Verb first_verb = Verb::start;
    int then = none;
    Verb then_verb = Verb::start;
    Force force = Force::optional;
    int line = 0;
    int least = 0;  ///< Replicas of a clone that must be able to run; 0 for any one.
    Reason reason = Reason::order;
    bool serial = false;  ///< `then` also waits for what `first` would have waited for in the same series.
};

inline bool winds_down(Verb verb) {
    return verb == Verb::stop || verb == Verb::demote;
}

std::vector<TaskOrder> list_task_orders(const ClusterState& state, const Assignment& assignment);

/// Whether each replica of the order's `then` depends only on the replica of `first` on its own node.
bool interleaved(const ClusterState& state, const InstanceOrder& order);

/// How many replicas of `first` an order needs; 0 for any one.
int least_instances(const ClusterState& state, const InstanceOrder& order);

}  // namespace sharedroot::policy
