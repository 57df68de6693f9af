#include "policy/placement/colour.h"

#include "policy/placement/components.h"

namespace sharedroot::policy {
namespace {

/// A colour's failure stickiness and its fail counts are each summed, and then multiplied.
void charge_for_each_other(ClusterState& state, const std::vector<int>& members, int node, Score total) {
    for (const int index : members) {
        Instance& member = state.instances[index];
        Score others = total;
        for (const auto& [where, count] : member.failure_counts)
            if (where == node && count < infinity) others -= count;
        const auto& cost = member.resource->failure_stickiness;
        member.scores.add(node, clamped(std::int64_t{others} * cost.value),
                          {Reason::failures, cost.line, member.resource_index, others});
    }
}

/// Moves the members' scores to the one that is placed first, so that only their total can ban the node.
void pool_scores(ClusterState& state, const std::vector<int>& members, int leader, int node) {
    Scores& pool = state.instances[leader].scores;
    for (const int index : members) {
        Scores& own = state.instances[index].scores;
        if (index == leader || own[node] <= -infinity) continue;
        const Cause whole{Reason::pooled, state.instances[index].resource->line,
                          state.instances[index].resource_index};
        if (!own.records(node)) pool.add(node, own[node], whole);
        // Term by term only where that gives the same sum: clamping depends on the order.
        const auto terms = own.terms(node);
        Score stepwise = pool[node];
        for (const Term& term : terms) stepwise = add_scores(stepwise, term.points);
        if (own.records(node) && stepwise != add_scores(pool[node], own[node]))
            pool.add(node, own[node], whole);
        else
            for (const Term& term : terms) pool.add(node, term.points, term.cause);
        own.replace(
            node, 0,
            {Reason::pooled, state.instances[leader].resource->line, state.instances[leader].resource_index});
    }
}

void pool_failures(ClusterState& state, std::vector<int> members, const std::vector<bool>& follows) {
    std::erase_if(members, [&](int member) { return state.instances[member].stop_ordered; });
    std::map<int, Score> totals;
    bool costly = false;
    for (const int index : members) {
        costly |= state.instances[index].resource->failure_stickiness.value != 0;
        for (const auto& [node, count] : state.instances[index].failure_counts)
            totals[node] = add_scores(totals[node], count);
    }
    if (members.size() < 2 || !costly || totals.empty()) return;
    for (const auto& [node, total] : totals) charge_for_each_other(state, members, node, total);
    const int leader = *std::ranges::min_element(members, {}, [&](int member) { return follows[member]; });
    for (int node = 0; node < state.node_count(); ++node) pool_scores(state, members, leader, node);
}

}  // namespace

std::span<const int> bound_members(const ClusterState& state, int instance, GroupEnd end) {
    const Instance& bound = state.instances[instance];
    if (bound.is(Resource::Kind::primitive)) return bound.primitives;
    if (bound.resource->has_replicas()) return state.instances_of[bound.resource_index];
    const std::span members(bound.children);
    if (!bound.resource->colocated || members.empty()) return members;
    return end == GroupEnd::last ? members.last(1) : members.first(1);
}

void colour(ClusterState& state) {
    if (!state.corrections.failures_pooled || !state.dialect.failure_stickiness) return;
    const auto plain = [&](int instance) {
        return state.instances[instance].is(Resource::Kind::primitive) &&
               state.instances[instance].number == none;
    };
    Components components(state.instances.size());
    std::vector<bool> follows(state.instances.size());
    for (const InstanceColocation& colocation : state.colocations) {
        if (colocation.score < infinity || colocation.sites != 0) continue;
        for (const int dependant : bound_members(state, colocation.dependant, GroupEnd::first))
            for (const int primary : bound_members(state, colocation.primary, GroupEnd::last))
                if (plain(dependant) && plain(primary)) {
                    components.join(dependant, primary);
                    follows[dependant] = true;
                }
    }
    for (const std::vector<int>& members : components.list(plain)) pool_failures(state, members, follows);
}

}  // namespace sharedroot::policy
