#include "policy/placement/colour.h"

#include "policy/placement/components.h"

namespace sharedroot::policy {
namespace {

/// A colour's failure stickiness and its fail counts are each summed, and then multiplied.
void charge_for_each_other(Situation& situation, const std::vector<int>& members, int node, Score total) {
    for (const int index : members) {
        Item& member = situation.items[index];
        Score others = total;
        for (const auto& [where, count] : member.failure_counts)
            if (where == node && count < infinity) others -= count;
        const auto& cost = member.resource->failure_stickiness;
        member.scores.add(node, clamped(std::int64_t{others} * cost.value),
                          {Reason::failures, cost.line, member.resource_index, others});
    }
}

/// Moves the members' scores to the one that is placed first, so that only their total can ban the node.
void pool_scores(Situation& situation, const std::vector<int>& members, int leader, int node) {
    Scores& pool = situation.items[leader].scores;
    for (const int index : members) {
        Scores& own = situation.items[index].scores;
        if (index == leader || own[node] <= -infinity) continue;
        const Cause whole{Reason::pooled, situation.items[index].resource->line,
                          situation.items[index].resource_index};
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
            {Reason::pooled, situation.items[leader].resource->line, situation.items[leader].resource_index});
    }
}

void pool_failures(Situation& situation, std::vector<int> members, const std::vector<bool>& follows) {
    std::erase_if(members, [&](int member) { return situation.items[member].stop_ordered; });
    std::map<int, Score> totals;
    bool costly = false;
    for (const int index : members) {
        costly |= situation.items[index].resource->failure_stickiness.value != 0;
        for (const auto& [node, count] : situation.items[index].failure_counts)
            totals[node] = add_scores(totals[node], count);
    }
    if (members.size() < 2 || !costly || totals.empty()) return;
    for (const auto& [node, total] : totals) charge_for_each_other(situation, members, node, total);
    const int leader = *std::ranges::min_element(members, {}, [&](int member) { return follows[member]; });
    for (int node = 0; node < situation.node_count(); ++node) pool_scores(situation, members, leader, node);
}

}  // namespace

std::span<const int> bound_members(const Situation& situation, const int& item, bool at_last) {
    const Item& bound = situation.items[item];
    if (!bound.is(Resource::Kind::group)) return {&item, 1};
    const std::span members(bound.children);
    if (!bound.resource->colocated || members.empty()) return members;
    return at_last ? members.last(1) : members.first(1);
}

Colours colour(Situation& situation) {
    const auto plain = [&](int item) {
        return situation.items[item].is(Resource::Kind::primitive) && situation.items[item].instance == none;
    };
    Components components(situation.items.size());
    std::vector<bool> follows(situation.items.size());
    for (const Tie& tie : situation.ties) {
        if (tie.score < infinity || tie.sites != 0) continue;
        for (const int dependant : bound_members(situation, tie.dependant, false))
            for (const int primary : bound_members(situation, tie.primary, true))
                if (plain(dependant) && plain(primary)) {
                    components.join(dependant, primary);
                    follows[dependant] = true;
                }
    }
    Colours colours{components.list(plain), std::vector<int>(situation.items.size(), none)};
    for (int index = 0; index < std::ssize(colours.members); ++index) {
        for (const int member : colours.members[index]) colours.of_item[member] = index;
        if (!situation.mode.native && situation.dialect.failure_stickiness)
            pool_failures(situation, colours.members[index], follows);
    }
    return colours;
}

}  // namespace sharedroot::policy
