#include "policy/transition/agenda.h"

#include "policy/transition/connections.h"

namespace sharedroot::policy {

using enum Verb;

Agenda::Agenda(const ClusterState& state, const Assignment& assignment)
    : state_(state),
      assignment_(assignment),
      instances_(state.instances),
      every_step_safe_(state.corrections.every_step_safe),
      nodes_(nodes_under(state, assignment)),
      unfencing_(nodes_.size()),
      tasks_(instances_.size()),
      migrates_(instances_.size()),
      orders_(list_task_orders(state, assignment)) {
    if (state.options.unfencing && state.options.fencing) decide_unfencing();
    for (int instance = 0; instance < std::ssize(instances_); ++instance) {
        if (!instances_[instance].is(Resource::Kind::primitive)) continue;
        list_tasks(instance);
        list_obstacles(instance);
    }
    settle();
}

std::vector<Presence> Agenda::stop_sites(int index) const {
    const Instance& instance = instances_[index];
    std::vector<Presence> sites = instance.active;
    const bool spared = instance.resource->multiple_active == MultipleActive::stop_unexpected &&
                        task(index, stop).motive.reason == Reason::multiple_active;
    if (migrates(index) || (spared && task(index, start).possible))
        std::erase_if(sites, [&](const Presence& site) { return site.node == assignment_[index].node; });
    return sites;
}

bool Agenda::awaits_fencing(int index) const {
    const Instance& instance = instances_[index];
    for (int node = 0; node < state_.node_count(); ++node)
        if (nodes_[node].unclean && (instance.resource->needs >= Requires::fencing ||
                                     (!instance.known[node] && !state_.cluster.nodes[node].is_remote())))
            return true;
    return false;
}

bool Agenda::awaits_unfencing(int index) const {
    const Resource& resource = *instances_[index].resource;
    const int node = assignment_[index].node;
    return node != none && !unfencing_[node].empty() &&
           (resource.needs == Requires::unfencing || resource.fence_device);
}

void Agenda::decide_unfencing() {
    for (int index = 0; index < std::ssize(instances_); ++index) {
        const Instance& instance = instances_[index];
        const int node = assignment_[index].node;
        if (node == none ||
            (instance.resource->needs != Requires::unfencing && !instance.resource->fence_device))
            continue;
        const Node& host = state_.cluster.nodes[node];
        const std::string_view since = host.attribute("#node-unfenced");
        if (host.kind == Node::Kind::guest) continue;
        if (since.empty() || since == "0") unfencing_[node] = "it has no access to the storage yet";
        if (host.unfencing_outdated) unfencing_[node] = "a fence device has changed";
        if (instance.resource->fence_device && instance.outdated)
            unfencing_[instance.home()] = "a fence device has changed";
    }
}

/// Wanting a stop or a start calls for the other, and for a demotion first.
void Agenda::want(int index, Verb verb, const Cause& motive) {
    const Instance& instance = instances_[index];
    Task& wanted = at(index, verb);
    if (!wanted.applies || (wanted.left_alone && every_step_safe_)) return;
    // A stronger reason ends the exemption of the node where it was expected, or outranks a start under way.
    if (wanted.wanted && motive.reason == Reason::order &&
        (wanted.motive.reason == Reason::multiple_active || wanted.motive.reason == Reason::pending_start))
        wanted.wanted = false;
    if (wanted.wanted) return;
    wanted.wanted = changed_ = true;
    wanted.motive = motive;
    if (wanted.left_alone) return;
    if (verb == stop && motive.reason == Reason::multiple_active &&
        instance.resource->multiple_active == MultipleActive::stop_unexpected &&
        instance.active_on(assignment_[index].node))
        return;
    if (verb == start || verb == stop)
        for (const Verb other : {demote, stop, start}) want(index, other, motive);
    if (verb == stop && !wanted.possible) forbid(index, start, wanted.obstacle);
    // The managers leave the promotion after such a restart to their next transition.
    if (every_step_safe_) want(index, verb == promote ? demote : promote, motive);
}

void Agenda::restart(int index, const Cause& motive) {
    want(index, stop, motive);
    if (task(index, start).wanted) want(index, promote, motive);
}

void Agenda::forbid(int index, Verb verb, const Cause& obstacle) {
    Task& forbidden = at(index, verb);
    if (!forbidden.possible) return;
    forbidden.possible = false;
    forbidden.obstacle = obstacle;
    changed_ = true;
    if (forbidden.left_alone) return;
    if (verb == start) {
        forgo_migration(index);
        forbid(index, promote, obstacle);
        want(index, stop, obstacle);
    }
    if (verb == stop && forbidden.wanted) forbid(index, start, obstacle);
    if (!every_step_safe_) return;
    if (verb == promote) want(index, demote, obstacle);
    if (verb == demote) forbid(index, stop, obstacle);
}

void Agenda::forgo_migration(int instance) {
    changed_ |= migrates_[instance];
    migrates_[instance] = false;
}

void Agenda::list_tasks(int index) {
    const Instance& instance = instances_[index];
    const Choice& choice = assignment_[index];
    at(index, start).applies = choice.node != none && !instance.blocked;
    at(index, stop).applies = !instance.active.empty();
    at(index, promote).applies = choice.promoted;
    at(index, demote).applies = instance.promoted();
    for (const Verb verb : verbs) at(index, verb).left_alone = !instance.managed;
    if (!instance.managed) return;

    const bool resumes =
        instance.migrating_to != none && instance.migrating_to == choice.node && instance.active.size() == 2;
    const bool moves = choice.node != none && instance.active.size() == 1 && instance.home() != choice.node;
    const bool sound = !instance.failed && !instance.needs_restart && !instance.start_pending &&
                       !instance.promoted() && !choice.promoted && instance.migrated_from.empty();
    const auto loses_storage = [&] {
        return instance.resource->needs == Requires::unfencing && !unfencing_[instance.home()].empty();
    };
    if ((moves || resumes) && sound && instance.resource->allow_migrate && !loses_storage())
        migrates_[index] = nodes_[instance.home()].online && !nodes_[instance.home()].unclean;

    if (instance.needs_restart) restart(index, {Reason::failure, instance.failure_line});
    if (instance.active.size() > 1 && !migrates_[index]) restart(index, {Reason::multiple_active});
    const bool expected_there = instance.resource->multiple_active == MultipleActive::stop_unexpected &&
                                instance.active_on(choice.node);
    if ((choice.node != instance.home() && !expected_there) || resumes) {
        restart(index, {Reason::placement});
        want(index, start, {Reason::placement});
    }
    if (instance.outdated) restart(index, {Reason::changed_definition, instance.resource->line});
    if (instance.needs_demotion)
        for (const Verb verb : {demote, promote}) want(index, verb, {Reason::failure, instance.failure_line});
    if (choice.promoted != instance.promoted())
        want(index, choice.promoted ? promote : demote, {Reason::placement});
    if (awaits_unfencing(index)) want(index, start, {Reason::unfencing});
    if (Task& pending = at(index, start); instance.start_pending && pending.applies && !pending.wanted) {
        pending.wanted = true;
        pending.motive = {Reason::pending_start};
    }
}

/// Fencing does the work of a stop. A guest is beyond reach only if its host is.
bool Agenda::can_reach(int node) const {
    const NodeState& host = nodes_[node];
    if (host.fenced) return true;
    if (state_.container_of(node) != none)
        return state_.can_fence(node) && (host.online || !host.needs_reset);
    return host.online && !host.joining && !(host.unclean && every_step_safe_);
}

/// The managers hold up a whole clone, even what runs of it, for the probe of a part that runs nowhere. Of an
/// anonymous clone they probe only the first replica.
bool Agenda::awaits_probe(int index, int node) const {
    const auto is_unknown = [&](int part) {
        return instances_[part].active.empty() && instances_[part].needs_probe(node);
    };
    if (is_unknown(index)) return true;
    const int clone = state_.clone_of(index);
    if (clone == none || every_step_safe_) return false;
    const int probed = state_.anonymous(index) ? instances_[clone].children.front() : clone;
    return std::ranges::any_of(instances_[probed].primitives, is_unknown);
}

void Agenda::list_obstacles(int index) {
    const Instance& instance = instances_[index];
    const Choice& choice = assignment_[index];
    const Cause unplaced{instance.managed ? Reason::placement : Reason::unmanaged};
    if (!task(index, start).applies || (!instance.managed && !nodes_[choice.node].online))
        forbid(index, start, unplaced);
    if (!choice.promoted) forbid(index, promote, unplaced);

    const NoQuorum policy = state_.quorum_policy();
    const bool may_stay =
        policy == NoQuorum::freeze || (policy == NoQuorum::demote && state_.promotable(index));
    if (policy != NoQuorum::ignore && instance.resource->needs != Requires::nothing &&
        !(may_stay && !instance.active.empty()))
        forbid(index, start, {Reason::quorum});

    for (const Presence& site : instance.active) {
        if (!instance.managed && !nodes_[site.node].fenced) forbid(index, stop, unplaced);
        if (!can_reach(site.node))
            for (const Verb verb : {demote, stop}) forbid(index, verb, {Reason::fencing});
    }

    for (int node = 0; state_.dialect.starts_await_joining_nodes && node < state_.node_count(); ++node)
        if (nodes_[node].joining && !nodes_[node].unclean && state_.options.startup_probes &&
            awaits_probe(index, node))
            forbid(index, start, {Reason::unprobed, state_.cluster.nodes[node].line});
    const auto beyond_reach = [&](const NodeState& node) { return node.unclean && !node.fenced; };
    if (every_step_safe_ && instance.resource->needs >= Requires::fencing &&
        std::ranges::any_of(nodes_, beyond_reach))
        for (const Verb verb : {start, promote})
            if (task(index, verb).wanted) forbid(index, verb, {Reason::fencing});
}

}  // namespace sharedroot::policy
