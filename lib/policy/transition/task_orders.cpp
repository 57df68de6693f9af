#include "policy/model/limits.h"
#include "policy/transition/agenda.h"

namespace sharedroot::policy {
namespace {

using Force = TaskOrder::Force;
using Kind = Resource::Kind;

Verb opposite(Verb verb) {
    switch (verb) {
        case Verb::start: return Verb::stop;
        case Verb::stop: return Verb::start;
        case Verb::promote: return Verb::demote;
        default: return Verb::promote;
    }
}

bool winds_down(Verb verb) {
    return verb == Verb::stop || verb == Verb::demote;
}

class Lister {
public:
    Lister(const ClusterState& state, const Assignment& assignment)
        : state_(state), instances_(state.instances), assignment_(assignment) {}

    std::vector<TaskOrder> run() {
        for (const InstanceOrder& link : state_.orders) add(link);
        for (const int top : state_.tops) {
            if (!instances_[top].is(Kind::clone)) continue;
            // The old holder gives the role up before the new one takes it.
            const int line = instances_[top].resource->line;
            if (instances_[top].resource->promotable)
                orders_.push_back({{top}, Verb::demote, top, Verb::promote, Force::gate, 0, line});
            if (instances_[top].resource->ordered) add_one_by_one(instances_[top].children, line);
        }
        return std::move(orders_);
    }

private:
    int node_for(int replica, Verb verb) const {
        if (winds_down(verb)) return instances_[replica].home();
        return instances_[replica].primitives.empty()
                   ? none
                   : assignment_[instances_[replica].primitives.front()].node;
    }

    void add(const InstanceOrder& link) {
        const Order& order = *link.order;
        const bool mandatory = order.kind == Order::Kind::mandatory;
        const bool by_count = link.first.size() > 1 || least_instances(state_, link) > 0;
        Force force = order.symmetrical || by_count ? Force::forward : Force::gate;
        if (!mandatory)
            force =
                order.kind == Order::Kind::optional && instances_[link.then].resource->repeats_optional_orders
                    ? Force::repeat
                    : Force::optional;
        const bool paired = interleaved(state_, link);
        add({link.first, order.first_verb, link.then, order.then_verb, force, least_instances(state_, link),
             order.line},
            paired);
        if (order.kind == Order::Kind::serialize)
            for (const Verb verb : {Verb::stop, Verb::start})
                add({link.first, Verb::stop, link.then, verb, force, 0, order.line}, false);
        if (!order.symmetrical) return;
        // Where one of several is enough, `then` need not stop just because one of them does.
        const bool binding = mandatory && !by_count;
        for (const int first : link.first)
            add({{link.then},
                 opposite(order.then_verb),
                 first,
                 opposite(order.first_verb),
                 binding ? Force::reverse : Force::optional,
                 0,
                 order.line},
                paired);
    }

    void add(TaskOrder task_order, bool paired) {
        if (!paired) return orders_.push_back(std::move(task_order));
        const int first_clone = task_order.first.front();
        for (const int then : instances_[task_order.then].children) {
            const int node = node_for(then, task_order.then_verb);
            if (node == none) continue;
            task_order.first.clear();
            task_order.then = then;
            for (const int first : instances_[first_clone].children)
                if (node_for(first, task_order.first_verb) == node) task_order.first.push_back(first);
            if (!task_order.first.empty() || !winds_down(task_order.first_verb))
                orders_.push_back(task_order);
        }
    }

    void add_one_by_one(const std::vector<int>& replicas, int line) {
        pairs_ += replicas.size() * replicas.size();
        state_.configuration.check_limit(line, pairs_, limits::graph_edges, "orderings between actions");
        for (auto later = replicas.begin(); later != replicas.end(); ++later) {
            orders_.push_back(
                {{replicas.begin(), later}, Verb::start, *later, Verb::start, Force::optional, 0, line});
            orders_.push_back(
                {{later + 1, replicas.end()}, Verb::stop, *later, Verb::stop, Force::optional, 0, line});
        }
    }

    const ClusterState& state_;
    const std::vector<Instance>& instances_;
    const Assignment& assignment_;
    std::vector<TaskOrder> orders_;
    std::size_t pairs_ = 0;  ///< Of instances of ordered clones.
};

}  // namespace

int least_instances(const ClusterState& state, const InstanceOrder& link) {
    const Instance& first = state.instances[link.first.front()];
    if (link.first.size() > 1 || !first.is(Kind::clone)) return 0;
    return first.resource->clone_min > 0 ? first.resource->clone_min : link.order->least_instances;
}

bool interleaved(const ClusterState& state, const InstanceOrder& link) {
    const Instance &first = state.instances[link.first.front()], &then = state.instances[link.then];
    if (link.first.size() > 1 || !first.is(Kind::clone) || !then.is(Kind::clone) || &first == &then)
        return false;
    return least_instances(state, link) == 0 &&
           (winds_down(link.order->then_verb) ? first : then).resource->interleave;
}

std::vector<TaskOrder> list_task_orders(const ClusterState& state, const Assignment& assignment) {
    return Lister(state, assignment).run();
}

}  // namespace sharedroot::policy
