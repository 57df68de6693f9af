#include "policy/transition/agenda.h"

namespace sharedroot::policy {
namespace {

using Force = Sequence::Force;
using Kind = Resource::Kind;
using Why = Motive::Kind;
using enum Verb;

}  // namespace

Agenda::Agenda(const Situation& situation, const Assignment& assignment)
    : situation_(situation),
      assignment_(assignment),
      items_(situation.items),
      tasks_(items_.size()),
      migrates_(items_.size()),
      sequences_(list_sequences(situation, assignment)) {
    for (int item = 0; item < std::ssize(items_); ++item) {
        if (!items_[item].is(Kind::primitive)) continue;
        list_tasks(item);
        list_obstacles(item);
    }
    settle();
}

std::vector<Presence> Agenda::stop_sites(int index) const {
    const Item& item = items_[index];
    std::vector<Presence> sites = item.active;
    const bool spared = item.resource->multiple_active == MultipleActive::stop_unexpected &&
                        task(index, stop).motive.kind == Why::multiple_active;
    if (migrates(index) || (spared && task(index, start).possible))
        std::erase_if(sites, [&](const Presence& site) { return site.node == assignment_[index].node; });
    return sites;
}

bool Agenda::awaits_fencing(int index) const {
    const Item& item = items_[index];
    for (int node = 0; node < situation_.node_count(); ++node)
        if (situation_.nodes[node].unclean &&
            (item.resource->needs >= Requires::fencing || !item.known[node]))
            return true;
    return false;
}

/// Wanting one task may call for others: a restart is a demotion, a stop, a start and a promotion.
void Agenda::want(int index, Verb verb, const Motive& motive) {
    const Item& item = items_[index];
    const Choice& choice = assignment_[index];
    const bool applies = verb == start     ? choice.node != none
                         : verb == stop    ? !item.active.empty()
                         : verb == promote ? choice.promoted
                                           : item.promoted();
    Task& wanted = at(index, verb);
    if (!applies || !item.managed) return;
    // A stronger reason to stop ends the exemption of the node where it was expected.
    if (wanted.wanted && wanted.motive.kind == Why::multiple_active && motive.kind == Why::order)
        wanted.wanted = false;
    if (wanted.wanted) return;
    wanted.wanted = changed_ = true;
    wanted.motive = motive;
    if (verb == stop && motive.kind == Why::multiple_active &&
        item.resource->multiple_active == MultipleActive::stop_unexpected && item.active_on(choice.node))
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
    const Item& item = items_[index];
    const Choice& choice = assignment_[index];
    const bool resumes =
        item.migrating_to != none && item.migrating_to == choice.node && item.active.size() == 2;
    const bool moves = choice.node != none && item.active.size() == 1 && item.home() != choice.node;
    const bool sound = !item.failed && !item.needs_restart && !item.start_pending && !item.promoted() &&
                       !choice.promoted && item.migrated_from.empty();
    if ((moves || resumes) && sound && item.resource->allow_migrate)
        migrates_[index] = situation_.nodes[item.home()].online && !situation_.nodes[item.home()].unclean;

    if (item.needs_restart) want(index, stop, {Why::failure});
    if (item.active.size() > 1 && !migrates_[index]) want(index, stop, {Why::multiple_active});
    if (choice.node != item.home() || resumes) want(index, item.active.empty() ? start : stop, {});
    if (item.needs_demotion) want(index, demote, {Why::failure});
    if (choice.promoted != item.promoted()) want(index, choice.promoted ? promote : demote, {});
    if (item.start_pending && item.managed && choice.node != none && !task(index, start).wanted)
        at(index, start) = {.wanted = true, .motive = {Why::pending}};
}

void Agenda::list_obstacles(int index) {
    const Item& item = items_[index];
    const Choice& choice = assignment_[index];
    if (!item.managed) {
        if (choice.node == none || situation_.nodes[choice.node].fenced)
            forbid(index, start, {Why::unmanaged});
        if (!item.promoted()) forbid(index, promote, {Why::unmanaged});
        if (item.blocked && !item.active.empty()) forbid(index, stop, {Why::unmanaged});
        return;
    }
    if (choice.node == none) forbid(index, start, {});
    if (!choice.promoted) forbid(index, promote, {});

    const NoQuorum policy = situation_.quorum_policy();
    const bool may_stay =
        policy == NoQuorum::freeze || (policy == NoQuorum::demote && situation_.promotable(index));
    const bool running = std::ranges::any_of(
        item.active, [&](const Presence& site) { return situation_.nodes[site.node].online; });
    if (policy != NoQuorum::ignore && item.resource->needs != Requires::nothing && !(may_stay && running))
        forbid(index, start, {Why::quorum});

    const auto beyond_reach = [&](const NodeState& node) { return node.unclean && !node.fenced; };
    for (const Presence& site : item.active)
        if (beyond_reach(situation_.nodes[site.node])) forbid(index, stop, {Why::fencing});
    if (item.resource->needs >= Requires::fencing && std::ranges::any_of(situation_.nodes, beyond_reach))
        for (const Verb verb : {start, promote})
            if (task(index, verb).wanted) forbid(index, verb, {Why::fencing});
}

/// A group can do what all of its members can; a clone can start or promote if any instance can.
bool Agenda::can(int index, Verb verb) const {
    const Item& item = items_[index];
    if (item.is(Kind::primitive)) return task(index, verb).possible;
    const auto child_can = [&](int child) { return can(child, verb); };
    if (item.is(Kind::clone) && (verb == start || verb == promote))
        return std::ranges::any_of(item.children, child_can);
    return std::ranges::all_of(item.children, child_can);
}

/// A primitive of `index` whose task concerns `dependant`, or none. A lone resource is concerned only with
/// the instance of a clone that shares its node, as long as some instance runs throughout.
int Agenda::cause_on(int index, Verb verb, int dependant, bool where_active) const {
    const auto stays = [&](int member) {
        return !items_[member].active.empty() && !task(member, stop).wanted;
    };
    const bool local = items_[index].is(Kind::clone) && items_[dependant].instance == none &&
                       std::ranges::any_of(items_[index].primitives, stays);
    for (const int primitive : items_[index].primitives) {
        // A live migration interrupts nothing.
        if (!task(primitive, verb).wanted || task(primitive, verb).motive.kind == Why::pending ||
            migrates(primitive))
            continue;
        if (!local) return primitive;
        if (where_active ? items_[primitive].active_on(items_[dependant].home())
                         : assignment_[primitive].node == assignment_[dependant].node)
            return primitive;
    }
    return none;
}

/// An unmanaged member of a group cannot be stopped, so neither can the member that it rests on.
bool Agenda::holds_up(int later, int earlier) const {
    const Item& item = items_[later];
    return !item.managed && item.parent != none && item.parent == items_[earlier].parent &&
           items_[item.parent].is(Kind::group) && !item.active.empty() &&
           !situation_.nodes[item.home()].fenced;
}

void Agenda::apply(const Sequence& sequence) {
    if (sequence.force == Force::optional) return;
    const bool repeats = sequence.force == Force::forward || sequence.force == Force::repeat;
    const Verb first_verb = sequence.first_verb, then_verb = sequence.then_verb;
    const auto first_can = [&](int first) { return can(first, first_verb); };
    const int leader = sequence.first.empty() ? none : sequence.first.front();
    const bool open = sequence.least > 0
                          ? std::ranges::count_if(items_[leader].children, first_can) >= sequence.least
                          : std::ranges::any_of(sequence.first, first_can);
    const bool restrains = sequence.force == Force::forward && (first_verb == start || first_verb == promote);
    const bool sole = sequence.first.size() == 1 && sequence.least == 0;

    for (const int then : items_[sequence.then].primitives) {
        const Motive motive{Why::order, leader, sequence.line};
        if (!open && sequence.force != Force::repeat && (restrains || task(then, then_verb).wanted) &&
            (sequence.force != Force::reverse || first_verb == stop || first_verb == demote))
            forbid(then, then_verb, motive);
        if (!repeats || !sole) continue;
        const int cause = cause_on(leader, first_verb, then, first_verb == stop || first_verb == demote);
        if (cause == none || !task(cause, first_verb).possible) continue;
        want(then, then_verb, motive);
        // A guest cannot be handed over while what it needs is stopped and started.
        if (items_[cause].instance == none && task(cause, stop).wanted && migrates_[then]) {
            migrates_[then] = false;
            changed_ = true;
        }
    }
    if (sequence.force != Force::reverse) return;
    if (leader != none && then_verb == stop && holds_up(leader, sequence.then) &&
        task(sequence.then, stop).wanted)
        forbid(sequence.then, stop, {Why::order, leader, sequence.line});
    for (const int holder : sequence.first)
        for (const int first : items_[holder].primitives)
            if (cause_on(sequence.then, then_verb, first, then_verb == stop || then_verb == demote) != none)
                want(first, first_verb, {Why::order, sequence.then, sequence.line});
}

/// Whether an item will still be on a node that the assignment counts on it leaving.
bool Agenda::overstays(int item, int node) const {
    return node != assignment_[item].node && !task(item, stop).happens() && !situation_.nodes[node].fenced;
}

void Agenda::keep_apart(int staying, int arriving, const Tie& tie) {
    const auto& sites = situation_.sites[tie.sites];
    for (const int rival : items_[staying].primitives)
        for (const Presence& site : items_[rival].active) {
            if (items_[rival].managed && !overstays(rival, site.node)) continue;
            for (const int item : items_[arriving].primitives)
                if (arrives(item) && sites[assignment_[item].node] == sites[site.node] &&
                    !situation_.nodes[site.node].fenced)
                    forbid(item, start, {Why::rival, rival, tie.line});
        }
}

/// Room that is not freed after all cannot be used.
void Agenda::keep_within_capacity() {
    if (situation_.configuration.capacity_kinds.empty()) return;
    std::vector<Amounts> room = capacities(situation_);
    for (int item = 0; item < std::ssize(items_); ++item)
        for (const Presence& site : items_[item].active)
            if (overstays(item, site.node) || site.node == assignment_[item].node)
                add_amounts(room[site.node], items_[item].resource->utilization, -1);
    for (int item = 0; item < std::ssize(items_); ++item) {
        if (!arrives(item)) continue;
        const Amounts& size = items_[item].resource->utilization;
        if (fits(size, room[assignment_[item].node]))
            add_amounts(room[assignment_[item].node], size, -1);
        else
            forbid(item, start, {Why::capacity});
    }
}

/// What must run with a resource cannot start if that resource, though it has a node, cannot start there.
void Agenda::apply(const Tie& tie) {
    if (tie.score <= -infinity && tie.dependant_role == Role::any && tie.primary_role == Role::any) {
        keep_apart(tie.primary, tie.dependant, tie);
        keep_apart(tie.dependant, tie.primary, tie);
    }
    if (tie.score < infinity || tie.dependant_role == Role::unpromoted) return;
    const Verb needed =
        tie.primary_role == Role::promoted && situation_.promotable(tie.primary) ? promote : start;
    const auto& sites = situation_.sites[tie.sites];
    for (const int primary : items_[tie.primary].primitives) {
        const Choice& choice = assignment_[primary];
        if (choice.node == none || task(primary, needed).possible ||
            (!items_[primary].managed && !items_[primary].blocked) || (needed == promote && !choice.promoted))
            continue;
        const auto stands_in = [&](int twin) {
            return assignment_[twin].node != none && sites[assignment_[twin].node] == sites[choice.node] &&
                   task(twin, needed).possible;
        };
        if (items_[tie.primary].is(Kind::clone) &&
            std::ranges::any_of(situation_.items_of[items_[primary].resource_index], stands_in))
            continue;
        for (const int dependant : items_[tie.dependant].primitives)
            if (const int node = assignment_[dependant].node;
                node != none && sites[node] == sites[choice.node] && items_[dependant].managed &&
                (!items_[primary].blocked || task(dependant, start).wanted))
                forbid(dependant, tie.dependant_role == Role::promoted ? promote : start,
                       {Why::colocation, tie.primary, tie.line});
    }
}

void Agenda::settle() {
    do {
        changed_ = false;
        // Starts spread one way along a chain and stops the other, so sweep both ways.
        for (const Sequence& sequence : sequences_) apply(sequence);
        std::for_each(sequences_.rbegin(), sequences_.rend(),
                      [&](const Sequence& sequence) { apply(sequence); });
        for (const Tie& tie : situation_.ties) apply(tie);
        if (!changed_) keep_within_capacity();
    } while (changed_);
}

}  // namespace sharedroot::policy
