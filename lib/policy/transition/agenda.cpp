#include "policy/transition/agenda.h"

namespace sharedroot::policy {
namespace {

using Force = TaskOrder::Force;
using Kind = Resource::Kind;
using Why = Motive::Kind;
using enum Verb;

}  // namespace

Agenda::Agenda(const ClusterState& state, const Assignment& assignment)
    : state_(state),
      assignment_(assignment),
      instances_(state.instances),
      tasks_(instances_.size()),
      migrates_(instances_.size()),
      orders_(list_task_orders(state, assignment)) {
    for (int instance = 0; instance < std::ssize(instances_); ++instance) {
        if (!instances_[instance].is(Kind::primitive)) continue;
        list_tasks(instance);
        list_obstacles(instance);
    }
    settle();
}

std::vector<Presence> Agenda::stop_sites(int index) const {
    const Instance& instance = instances_[index];
    std::vector<Presence> sites = instance.active;
    const bool spared = instance.resource->multiple_active == MultipleActive::stop_unexpected &&
                        task(index, stop).motive.kind == Why::multiple_active;
    if (migrates(index) || (spared && task(index, start).possible))
        std::erase_if(sites, [&](const Presence& site) { return site.node == assignment_[index].node; });
    return sites;
}

bool Agenda::awaits_fencing(int index) const {
    const Instance& instance = instances_[index];
    for (int node = 0; node < state_.node_count(); ++node)
        if (state_.nodes[node].unclean &&
            (instance.resource->needs >= Requires::fencing || !instance.known[node]))
            return true;
    return false;
}

/// Wanting one task may call for others: a restart is a demotion, a stop, a start and a promotion.
void Agenda::want(int index, Verb verb, const Motive& motive) {
    const Instance& instance = instances_[index];
    const Choice& choice = assignment_[index];
    const bool applies = verb == start     ? choice.node != none
                         : verb == stop    ? !instance.active.empty()
                         : verb == promote ? choice.promoted
                                           : instance.promoted();
    Task& wanted = at(index, verb);
    if (!applies || !instance.managed) return;
    // A stronger reason to stop ends the exemption of the node where it was expected.
    if (wanted.wanted && wanted.motive.kind == Why::multiple_active && motive.kind == Why::order)
        wanted.wanted = false;
    if (wanted.wanted) return;
    wanted.wanted = changed_ = true;
    wanted.motive = motive;
    if (verb == stop && motive.kind == Why::multiple_active &&
        instance.resource->multiple_active == MultipleActive::stop_unexpected &&
        instance.active_on(choice.node))
        return;
    if (verb == start || verb == stop)
        for (const Verb other : {demote, stop, start, promote}) want(index, other, motive);
    else
        want(index, verb == promote ? demote : promote, motive);
}

void Agenda::forbid(int index, Verb verb, const Motive& obstacle) {
    Task& forbidden = at(index, verb);
    if (!forbidden.possible) return;
    forbidden.possible = false;
    forbidden.obstacle = obstacle;
    changed_ = true;
    if (verb == start) forbid(index, promote, obstacle);
    if (verb == start || verb == promote) want(index, verb == start ? stop : demote, obstacle);
    if (verb == stop || verb == demote) forbid(index, verb == stop ? start : promote, obstacle);
    if (verb == demote) forbid(index, stop, obstacle);
}

void Agenda::list_tasks(int index) {
    const Instance& instance = instances_[index];
    const Choice& choice = assignment_[index];
    const bool resumes =
        instance.migrating_to != none && instance.migrating_to == choice.node && instance.active.size() == 2;
    const bool moves = choice.node != none && instance.active.size() == 1 && instance.home() != choice.node;
    const bool sound = !instance.failed && !instance.needs_restart && !instance.start_pending &&
                       !instance.promoted() && !choice.promoted && instance.migrated_from.empty();
    if ((moves || resumes) && sound && instance.resource->allow_migrate)
        migrates_[index] = state_.nodes[instance.home()].online && !state_.nodes[instance.home()].unclean;

    if (instance.needs_restart) want(index, stop, {Why::failure});
    if (instance.active.size() > 1 && !migrates_[index]) want(index, stop, {Why::multiple_active});
    if (choice.node != instance.home() || resumes) want(index, instance.active.empty() ? start : stop, {});
    if (instance.needs_demotion) want(index, demote, {Why::failure});
    if (choice.promoted != instance.promoted()) want(index, choice.promoted ? promote : demote, {});
    if (instance.start_pending && instance.managed && choice.node != none && !task(index, start).wanted)
        at(index, start) = {.wanted = true, .motive = {Why::pending}};
}

void Agenda::list_obstacles(int index) {
    const Instance& instance = instances_[index];
    const Choice& choice = assignment_[index];
    if (!instance.managed) {
        if (choice.node == none || state_.nodes[choice.node].fenced) forbid(index, start, {Why::unmanaged});
        if (!instance.promoted()) forbid(index, promote, {Why::unmanaged});
        if (instance.blocked && !instance.active.empty()) forbid(index, stop, {Why::unmanaged});
        return;
    }
    if (choice.node == none) forbid(index, start, {});
    if (!choice.promoted) forbid(index, promote, {});

    const NoQuorum policy = state_.quorum_policy();
    const bool may_stay =
        policy == NoQuorum::freeze || (policy == NoQuorum::demote && state_.promotable(index));
    const bool running = std::ranges::any_of(
        instance.active, [&](const Presence& site) { return state_.nodes[site.node].online; });
    if (policy != NoQuorum::ignore && instance.resource->needs != Requires::nothing && !(may_stay && running))
        forbid(index, start, {Why::quorum});

    const auto beyond_reach = [&](const NodeState& node) { return node.unclean && !node.fenced; };
    for (const Presence& site : instance.active)
        if (beyond_reach(state_.nodes[site.node])) forbid(index, stop, {Why::fencing});
    if (instance.resource->needs >= Requires::fencing && std::ranges::any_of(state_.nodes, beyond_reach))
        for (const Verb verb : {start, promote})
            if (task(index, verb).wanted) forbid(index, verb, {Why::fencing});
}

/// A group can do what all of its members can; a clone can start or promote if any instance can.
bool Agenda::can(int index, Verb verb) const {
    const Instance& instance = instances_[index];
    if (instance.is(Kind::primitive)) return task(index, verb).possible;
    const auto child_can = [&](int child) { return can(child, verb); };
    if (instance.is(Kind::clone) && (verb == start || verb == promote))
        return std::ranges::any_of(instance.children, child_can);
    return std::ranges::all_of(instance.children, child_can);
}

/// A primitive of `index` whose task concerns `dependant`, or none. A lone resource is concerned only with
/// the instance of a clone that shares its node, as long as some instance runs throughout.
int Agenda::cause_on(int index, Verb verb, int dependant, bool where_active) const {
    const auto stays = [&](int member) {
        return !instances_[member].active.empty() && !task(member, stop).wanted;
    };
    const bool local = instances_[index].is(Kind::clone) && instances_[dependant].number == none &&
                       std::ranges::any_of(instances_[index].primitives, stays);
    for (const int primitive : instances_[index].primitives) {
        // A live migration interrupts nothing.
        if (!task(primitive, verb).wanted || task(primitive, verb).motive.kind == Why::pending ||
            migrates(primitive))
            continue;
        if (!local) return primitive;
        if (where_active ? instances_[primitive].active_on(instances_[dependant].home())
                         : assignment_[primitive].node == assignment_[dependant].node)
            return primitive;
    }
    return none;
}

/// An unmanaged member of a group cannot be stopped, so neither can the member that it rests on.
bool Agenda::holds_up(int later, int earlier) const {
    const Instance& instance = instances_[later];
    return !instance.managed && instance.parent != none && instance.parent == instances_[earlier].parent &&
           instances_[instance.parent].is(Kind::group) && !instance.active.empty() &&
           !state_.nodes[instance.home()].fenced;
}

void Agenda::apply(const TaskOrder& order) {
    if (order.force == Force::optional) return;
    const bool repeats = order.force == Force::forward || order.force == Force::repeat;
    const Verb first_verb = order.first_verb, then_verb = order.then_verb;
    const auto first_can = [&](int first) { return can(first, first_verb); };
    const int leader = order.first.empty() ? none : order.first.front();
    const bool open = order.least > 0
                          ? std::ranges::count_if(instances_[leader].children, first_can) >= order.least
                          : std::ranges::any_of(order.first, first_can);
    const bool restrains = order.force == Force::forward && (first_verb == start || first_verb == promote);
    const bool sole = order.first.size() == 1 && order.least == 0;

    for (const int then : instances_[order.then].primitives) {
        const Motive motive{Why::order, leader, order.line};
        if (!open && order.force != Force::repeat && (restrains || task(then, then_verb).wanted) &&
            (order.force != Force::reverse || first_verb == stop || first_verb == demote))
            forbid(then, then_verb, motive);
        if (!repeats || !sole) continue;
        const int cause = cause_on(leader, first_verb, then, first_verb == stop || first_verb == demote);
        if (cause == none || !task(cause, first_verb).possible) continue;
        want(then, then_verb, motive);
        // A guest cannot be handed over while what it needs is stopped and started.
        if (instances_[cause].number == none && task(cause, stop).wanted && migrates_[then]) {
            migrates_[then] = false;
            changed_ = true;
        }
    }
    if (order.force != Force::reverse) return;
    if (leader != none && then_verb == stop && holds_up(leader, order.then) && task(order.then, stop).wanted)
        forbid(order.then, stop, {Why::order, leader, order.line});
    for (const int holder : order.first)
        for (const int first : instances_[holder].primitives)
            if (cause_on(order.then, then_verb, first, then_verb == stop || then_verb == demote) != none)
                want(first, first_verb, {Why::order, order.then, order.line});
}

/// Whether an instance will still be on a node that the assignment counts on it leaving.
bool Agenda::overstays(int instance, int node) const {
    return node != assignment_[instance].node && !task(instance, stop).happens() &&
           !state_.nodes[node].fenced;
}

void Agenda::keep_apart(int staying, int arriving, const InstanceColocation& colocation) {
    const auto& sites = state_.sites[colocation.sites];
    for (const int rival : instances_[staying].primitives)
        for (const Presence& site : instances_[rival].active) {
            if (instances_[rival].managed && !overstays(rival, site.node)) continue;
            for (const int instance : instances_[arriving].primitives)
                if (arrives(instance) && sites[assignment_[instance].node] == sites[site.node] &&
                    !state_.nodes[site.node].fenced)
                    forbid(instance, start, {Why::rival, rival, colocation.line});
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
            forbid(instance, start, {Why::capacity});
    }
}

/// What must run with a resource cannot start if that resource, though it has a node, cannot start there.
void Agenda::apply(const InstanceColocation& colocation) {
    if (colocation.score <= -infinity && colocation.dependant_role == Role::any &&
        colocation.primary_role == Role::any) {
        keep_apart(colocation.primary, colocation.dependant, colocation);
        keep_apart(colocation.dependant, colocation.primary, colocation);
    }
    if (colocation.score < infinity || colocation.dependant_role == Role::unpromoted) return;
    const Verb needed =
        colocation.primary_role == Role::promoted && state_.promotable(colocation.primary) ? promote : start;
    const auto& sites = state_.sites[colocation.sites];
    for (const int primary : instances_[colocation.primary].primitives) {
        const Choice& choice = assignment_[primary];
        if (choice.node == none || task(primary, needed).possible ||
            (!instances_[primary].managed && !instances_[primary].blocked) ||
            (needed == promote && !choice.promoted))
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
                       {Why::colocation, colocation.primary, colocation.line});
    }
}

void Agenda::settle() {
    do {
        changed_ = false;
        // Starts spread one way along a chain and stops the other, so sweep both ways.
        for (const TaskOrder& order : orders_) apply(order);
        std::for_each(orders_.rbegin(), orders_.rend(), [&](const TaskOrder& order) { apply(order); });
        for (const InstanceColocation& colocation : state_.colocations) apply(colocation);
        if (!changed_) keep_within_capacity();
    } while (changed_);
}

}  // namespace sharedroot::policy
