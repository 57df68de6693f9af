// What one resource's tasks mean for others, by way of orders, colocations and capacity.
#include "policy/transition/agenda.h"

namespace sharedroot::policy {
namespace {

using Force = TaskOrder::Force;
using Kind = Resource::Kind;
using enum Verb;

}  // namespace

/// A group can do what all of its members can; a clone can start or promote if any replica can.
bool Agenda::can(int holder, Verb verb) const {
    const Instance& instance = instances_[holder];
    if (instance.is(Kind::primitive)) return task(holder, verb).possible;
    const auto child_can = [&](int child) { return can(child, verb); };
    if (instance.resource->has_replicas() && !winds_down(verb))
        return std::ranges::any_of(instance.children, child_can);
    // To the managers, a clone that runs nowhere cannot be demoted, nor stopped unless it holds a group.
    if (instance.is(Kind::clone) && instance.active.empty() && !every_step_safe_ &&
        (verb == demote || instance.primitives == instance.children))
        return false;
    return std::ranges::all_of(instance.children, child_can);
}

/// Where a primitive's task takes place, or a group starts; none for all else.
int Agenda::node_for(int holder, Verb verb) const {
    const Instance& instance = instances_[holder];
    if (instance.is(Kind::primitive)) return winds_down(verb) ? instance.home() : assignment_[holder].node;
    return instance.is(Kind::group) && verb == start && !instance.children.empty()
               ? assignment_[instance.children.front()].node
               : none;
}

/// Of a clone, only the replica on `node` counts, unless that is none.
bool Agenda::is_wanted(int holder, Verb verb, int node) const {
    const bool local = node != none && instances_[holder].is(Kind::clone);
    return std::ranges::any_of(instances_[holder].primitives, [&](int primitive) {
        const Task& called_for = task(primitive, verb);
        if (!called_for.wanted || called_for.motive.reason == Reason::pending_start) return false;
        return !local || (winds_down(verb) ? instances_[primitive].active_on(node)
                                           : assignment_[primitive].node == node);
    });
}

void Agenda::apply_forward(const TaskOrder& order) {
    const int leader = order.first.empty() ? none : order.first.front();
    const Cause cause{order.reason, order.line, leader == none ? none : instances_[leader].resource_index};
    const auto first_can = [&](int first) { return can(first, order.first_verb); };
    const bool open = order.least > 0
                          ? std::ranges::count_if(instances_[leader].children, first_can) >= order.least
                          : std::ranges::any_of(order.first, first_can);
    const bool repeats = (order.force == Force::forward || order.force == Force::repeat) && leader != none &&
                         !migrates_[leader] &&  // A live migration interrupts nothing.
                         is_wanted(leader, order.first_verb, node_for(order.then, order.then_verb));
    for (const int then : instances_[order.then].primitives) {
        const bool spares_what_runs = order.force == Force::gate || winds_down(order.first_verb);
        if (!open && order.force != Force::repeat &&
            (!spares_what_runs || task(then, order.then_verb).wanted))
            forbid(then, order.then_verb, cause);
        if (repeats) want(then, order.then_verb, cause);
    }
}

/// `first` is the stop or demotion of what depends on `then`.
void Agenda::apply_reverse(const TaskOrder& order) {
    if (order.first.empty() || !is_wanted(order.then, order.then_verb, none)) return;
    const int leader = order.first.front();
    const bool in_group = order.force == Force::unwind;
    const Instance& base = instances_[order.then];
    // Outside a group, what has to stop with its base already has to, for want of that base's start.
    if (in_group) want(leader, stop, {Reason::order, order.line, base.resource_index});

    // A guest cannot be handed over while what it needs is stopped and started. A clone's replica may just
    // go.
    const auto restarts = [&](int member) { return task(member, stop).wanted && task(member, start).wanted; };
    if (order.first_verb == stop && !migrates_[order.then] &&
        (!base.is(Kind::clone) || order.then_verb != stop || std::ranges::any_of(base.primitives, restarts)))
        forgo_migration(leader);

    const auto holds_up = [&](int first) {
        const Task& undone = task(first, order.first_verb);
        return !undone.possible &&
               (in_group || (instances_[first].blocked && (first == leader || every_step_safe_)) ||
                (every_step_safe_ && instances_[first].managed));
    };
    if (winds_down(order.first_verb) && std::ranges::any_of(instances_[leader].primitives, holds_up))
        for (const int then : base.primitives)
            if (task(then, order.then_verb).wanted)
                forbid(then, order.then_verb, {Reason::order, order.line, instances_[leader].resource_index});
}

/// A clone that only gains replicas does not count as changing.
void Agenda::migrate_only_if_settled(int base, int dependant) {
    if (!state_.dialect.migrates_only_on_settled_base) return;
    const auto changes = [&](int member) {
        return task(member, start).wanted && !migrates_[member] &&
               (instances_[member].number == none || task(member, stop).wanted);
    };
    if (std::ranges::any_of(instances_[base].primitives, changes))
        for (const int member : instances_[dependant].primitives) forgo_migration(member);
}

void Agenda::apply(const TaskOrder& order) {
    if (order.first_verb == start && order.then_verb == start)
        for (const int first : order.first) migrate_only_if_settled(first, order.then);
    if (order.force == Force::reverse || order.force == Force::unwind)
        apply_reverse(order);
    else if (order.force != Force::optional)
        apply_forward(order);
}

bool Agenda::arrives(int instance) const {
    return task(instance, start).happens() && !instances_[instance].active_on(assignment_[instance].node);
}

/// Whether an instance will still be on a node that the assignment counts on it leaving.
bool Agenda::overstays(int instance, int node) const {
    return node != assignment_[instance].node && !task(instance, stop).happens() && !nodes_[node].fenced;
}

void Agenda::keep_apart(int staying, int arriving, const InstanceColocation& colocation) {
    const auto& sites = state_.sites[colocation.sites];
    for (const int rival : instances_[staying].primitives)
        for (const Presence& site : instances_[rival].active) {
            if (instances_[rival].managed && !overstays(rival, site.node)) continue;
            for (const int instance : instances_[arriving].primitives)
                if (arrives(instance) && sites[assignment_[instance].node] == sites[site.node] &&
                    !nodes_[site.node].fenced)
                    forbid(instance, start,
                           {Reason::rival_stays, colocation.line, instances_[rival].resource_index});
        }
}

/// Room that is not freed after all cannot be used.
void Agenda::keep_within_capacity() {
    if (state_.configuration.capacity_kinds.empty()) return;
    std::vector<Amounts> room = capacities(state_);
    for (int instance = 0; instance < std::ssize(instances_); ++instance)
        for (const Presence& site : instances_[instance].active)
            if (overstays(instance, site.node) || site.node == assignment_[instance].node)
                add_amounts(room[site.node], instances_[instance].resource->utilization, -1);
    for (int instance = 0; instance < std::ssize(instances_); ++instance) {
        if (!arrives(instance)) continue;
        const Amounts& size = instances_[instance].resource->utilization;
        if (fits(size, room[assignment_[instance].node]))
            add_amounts(room[assignment_[instance].node], size, -1);
        else
            forbid(instance, start, {Reason::room_not_freed});
    }
}

/// What must run with a resource cannot start where that resource, though it has the node, cannot.
void Agenda::keep_together(const InstanceColocation& colocation, Verb needed) {
    const auto& sites = state_.sites[colocation.sites];
    for (const int primary : instances_[colocation.primary].primitives) {
        const Choice& choice = assignment_[primary];
        if (choice.node == none || task(primary, needed).possible ||
            (needed == promote && !choice.promoted) ||
            (!instances_[primary].managed && !instances_[primary].blocked))
            continue;
        const auto stands_in = [&](int twin) {
            return assignment_[twin].node != none && sites[assignment_[twin].node] == sites[choice.node] &&
                   task(twin, needed).possible;
        };
        if (instances_[colocation.primary].is(Kind::clone) &&
            std::ranges::any_of(state_.instances_of[instances_[primary].resource_index], stands_in))
            continue;
        for (const int dependant : instances_[colocation.dependant].primitives)
            if (const int node = assignment_[dependant].node;
                node != none && sites[node] == sites[choice.node] && instances_[dependant].managed &&
                (!instances_[primary].blocked || task(dependant, start).wanted))
                forbid(dependant, colocation.dependant_role == Role::promoted ? promote : start,
                       {Reason::primary_blocked, colocation.line,
                        instances_[colocation.primary].resource_index});
    }
}

void Agenda::apply(const InstanceColocation& colocation) {
    if (every_step_safe_ && colocation.score <= -infinity && colocation.dependant_role == Role::any &&
        colocation.primary_role == Role::any) {
        keep_apart(colocation.primary, colocation.dependant, colocation);
        keep_apart(colocation.dependant, colocation.primary, colocation);
    }
    if (colocation.score < infinity || colocation.dependant_role == Role::unpromoted) return;
    migrate_only_if_settled(colocation.primary, colocation.dependant);
    const bool by_role = colocation.primary_role == Role::promoted && state_.promotable(colocation.primary);
    const Verb needed = by_role ? promote : start;
    if (every_step_safe_) return keep_together(colocation, needed);

    // The managers look only at a whole primary of which no part can run.
    const Instance& primary = instances_[colocation.primary];
    const auto can_run = [&](int member) {
        return task(member, needed).possible && !instances_[member].blocked;
    };
    // A blocked primitive has no start that could be found impossible, unless an order speaks of one.
    const auto names_primary = [&](const TaskOrder& order) {
        return order.then == colocation.primary || std::ranges::count(order.first, colocation.primary) > 0;
    };
    if (primary.blocked && std::ranges::none_of(orders_, names_primary)) return;
    if (primary.is(Kind::group) && state_.dialect.groups_hide_dependants) return;
    if (primary.parent != none || primary.primitives.empty() ||
        std::ranges::any_of(primary.primitives, can_run))
        return;
    for (const int dependant : instances_[colocation.dependant].primitives)
        forbid(dependant, colocation.dependant_role == Role::promoted ? promote : start,
               {Reason::primary_blocked, colocation.line, primary.resource_index});
}

void Agenda::settle() {
    do {
        changed_ = false;
        // Starts spread one way along a chain and stops the other, so sweep both ways.
        for (const TaskOrder& order : orders_) apply(order);
        std::for_each(orders_.rbegin(), orders_.rend(), [&](const TaskOrder& order) { apply(order); });
        for (const InstanceColocation& colocation : state_.colocations) apply(colocation);
        if (!changed_ && every_step_safe_) keep_within_capacity();
    } while (changed_);
}

}  // namespace sharedroot::policy
