#include "policy/transition/task_orders.h"

#include "policy/transition/connections.h"

namespace sharedroot::policy {
namespace {

using Force = TaskOrder::Force;
using Kind = Resource::Kind;
using enum Verb;

Verb opposite(Verb verb) {
    switch (verb) {
        case start: return stop;
        case stop: return start;
        case promote: return demote;
        default: return promote;
    }
}

bool changes_role(Verb verb) {
    return verb == promote || verb == demote;
}

bool pairs_up(const ClusterState& state, int first, int then, Verb then_verb) {
    const Resource &earlier = *state.instances[first].resource, &later = *state.instances[then].resource;
    return first != then && earlier.has_replicas() && later.has_replicas() &&
           (winds_down(then_verb) ? earlier : later).interleave;
}

class Lister {
public:
    Lister(const ClusterState& state, const Assignment& assignment)
        : state_(state), instances_(state.instances), assignment_(assignment) {}

    std::vector<TaskOrder> run() {
        for (const InstanceOrder& order : state_.orders)
            order.source == InstanceOrder::Source::group ? add_members(order) : add_constraint(order);
        for (const int top : state_.tops)
            if (instances_[top].is(Kind::clone)) add_within_clone(top);
        add_connection_orders(state_, assignment_, orders_);
        return std::move(orders_);
    }

private:
    void add_members(const InstanceOrder& link) {
        const int earlier = link.first.front(), later = link.then, line = link.order->line;
        orders_.push_back({{earlier}, start, later, start, Force::forward, line});
        orders_.push_back({{later}, stop, earlier, stop, Force::unwind, line});
        if (state_.dialect.starts_await_later_members && !instances_[later].active.empty() &&
            instances_[earlier].active.empty())
            orders_.push_back({{later}, stop, earlier, start, Force::needs, line});
        if (!state_.promotable(later)) return;
        orders_.push_back({{earlier}, promote, later, promote, Force::forward, line});
        orders_.push_back({{later}, demote, earlier, demote, Force::optional, line});
    }

    void add_constraint(const InstanceOrder& link) {
        const Order& order = *link.order;
        const bool mandatory = order.kind == Order::Kind::mandatory,
                   serial = order.kind == Order::Kind::serialize;
        const int least = least_instances(state_, link);
        const bool by_count = link.first.size() > 1 || least > 0;
        // A bundle's container cannot do without its address, though it does not restart with it.
        const Force one_way = instances_[link.then].resource->implicit ? Force::needs : Force::gate;
        Force force = mandatory && !order.symmetrical ? one_way : by_count ? Force::needs : Force::forward;
        if (!mandatory && !by_count)
            force = !serial && instances_[link.then].resource->repeats_optional_orders ? Force::repeat
                                                                                       : Force::optional;
        add({link.first, order.first_verb, link.then, order.then_verb, force, order.line, least,
             Reason::order, serial});
        if (serial)
            for (const Verb verb : {stop, start})
                orders_.push_back(
                    {link.first, stop, link.then, verb, force, order.line, 0, Reason::order, true});
        if (!order.symmetrical) return;
        // Where one of several is enough, `then` need not stop just because one of them does.
        const bool binding = mandatory && !(by_count && state_.corrections.every_step_safe);
        for (const int first : link.first)
            add({{link.then},
                 opposite(order.then_verb),
                 first,
                 opposite(order.first_verb),
                 binding ? Force::reverse : Force::optional,
                 order.line});
    }

    int node_for(int replica, bool at_present) const {
        return at_present ? instances_[replica].home() : assigned_node(state_, assignment_, replica);
    }

    /// Only the primitive in a bundle has roles. Others wait for it to start, but for the containers to stop.
    void add(TaskOrder order) {
        const int first_holder = order.first.front(), then_holder = order.then;
        if (order.first.size() > 1 || order.least > 0 ||
            !pairs_up(state_, first_holder, then_holder, order.then_verb)) {
            if (changes_role(order.then_verb)) order.then = state_.role_holder(order.then);
            const int inside = state_.role_holder(first_holder);
            if (inside != first_holder && order.first_verb == start)
                orders_.push_back(
                    {{inside}, start, order.then, order.then_verb, Force::optional, order.line});
            if (changes_role(order.first_verb))
                for (int& first : order.first) first = state_.role_holder(first);
            return orders_.push_back(std::move(order));
        }
        const bool at_present = winds_down(order.first_verb);
        std::multimap<int, int> firsts_by_node;
        for (const int first : instances_[first_holder].children)
            firsts_by_node.emplace(node_for(first, at_present), first);
        for (const int then : instances_[then_holder].children) {
            const int node = node_for(then, at_present);
            if (node == none) continue;
            order.then = changes_role(order.then_verb) ? state_.role_holder(then) : then;
            order.first.clear();
            if (const auto partner = firsts_by_node.lower_bound(node);
                partner != firsts_by_node.end() && partner->first == node)
                order.first = {order.first_verb == stop ? partner->second
                                                        : state_.role_holder(partner->second)};
            if (order.first.empty() && (at_present || order.force == Force::gate)) continue;
            orders_.push_back(order);
            // The managers do not even start a replica that has no partner.
            if (order.first.empty() && order.then_verb == promote && !state_.corrections.every_step_safe)
                orders_.back().then_verb = start;
        }
    }

    void add_within_clone(int clone) {
        const Resource& resource = *instances_[clone].resource;
        // The old holder gives the role up before the new one takes it.
        if (resource.promotable)
            orders_.push_back({{clone},
                               demote,
                               clone,
                               promote,
                               state_.corrections.every_step_safe ? Force::gate : Force::optional,
                               resource.line});
        const std::vector<int>& replicas = instances_[clone].children;
        for (std::size_t i = 1; resource.ordered && i < replicas.size(); ++i) {
            const std::size_t back = replicas.size() - i;
            orders_.push_back({{replicas[i - 1]},
                               start,
                               replicas[i],
                               start,
                               Force::optional,
                               resource.line,
                               0,
                               Reason::order,
                               true});
            orders_.push_back({{replicas[back]},
                               stop,
                               replicas[back - 1],
                               stop,
                               Force::optional,
                               resource.line,
                               0,
                               Reason::order,
                               true});
        }
    }

    const ClusterState& state_;
    const std::vector<Instance>& instances_;
    const Assignment& assignment_;
    std::vector<TaskOrder> orders_;
};

}  // namespace

int least_instances(const ClusterState& state, const InstanceOrder& order) {
    const Instance& first = state.instances[order.first.front()];
    if (order.order->from_sets || order.first.size() > 1 || !first.is(Kind::clone)) return 0;
    return first.resource->clone_min > 0 ? first.resource->clone_min : order.order->least_instances;
}

bool interleaved(const ClusterState& state, const InstanceOrder& order) {
    return order.first.size() == 1 && least_instances(state, order) == 0 &&
           pairs_up(state, order.first.front(), order.then, order.order->then_verb);
}

std::vector<TaskOrder> list_task_orders(const ClusterState& state, const Assignment& assignment) {
    return Lister(state, assignment).run();
}

}  // namespace sharedroot::policy
