#include "policy/placement/descent.h"

#include <utility>

#include "policy/model/limits.h"

namespace sharedroot::policy {
namespace {

using Kind = Resource::Kind;

/// Positive if `a` is larger in more kinds of capacity than `b` is.
int compare_room(const Amounts& a, const Amounts& b) {
    int balance = 0;
    for (std::size_t kind = 0; kind < a.size(); ++kind) balance += (a[kind] > b[kind]) - (a[kind] < b[kind]);
    return balance;
}

/// A resource that must leave its node keeps its turn, as if it could stay.
void overlook_unavailability(Scores& scores, int home) {
    if (home == none) return;
    Score total = 0;
    for (const Term& term : scores.terms(home))
        if (term.cause.reason != Reason::node_unavailable) total = add_scores(total, term.points);
    scores.replace(home, total, {});
}

}  // namespace

std::vector<Amounts> capacities(const Situation& situation) {
    std::vector<Amounts> room;
    room.reserve(situation.nodes.size());
    for (const Node& node : situation.cluster.nodes)
        room.emplace_back(node.capacity).resize(situation.configuration.capacity_kinds.size());
    return room;
}

bool fits(const Amounts& amounts, const Amounts& room) {
    for (std::size_t kind = 0; kind < amounts.size(); ++kind)
        if (amounts[kind] > 0 && amounts[kind] > room[kind]) return false;
    return true;
}

void add_amounts(Amounts& total, const Amounts& amounts, int sign) {
    for (std::size_t kind = 0; kind < amounts.size(); ++kind) total[kind] += sign * amounts[kind];
}

Assignment descend(const Situation& situation, const Colours& colours) {
    return Descent(situation, colours).run();
}

Descent::Descent(const Situation& situation, const Colours& colours)
    : situation_(situation),
      colours_(colours),
      items_(situation.items),
      dialect_(situation.dialect),
      choices_(items_.size()),
      states_(items_.size()),
      load_(situation.nodes.size()),
      room_(capacities(situation)) {
    for (int item = 0; item < std::ssize(items_); ++item) {
        choices_[item].scores = items_[item].scores;
        states_[item].priority = items_[item].priority;
    }
    // Members first, so that their ties to each other are heard before the group's.
    for (int item = static_cast<int>(items_.size()); item-- > 0;)
        hand_down(item, items_[item].leads, items_[item].followers);
}

Assignment Descent::run() {
    for (const int top : placing_order()) assign(top);
    return std::move(choices_);
}

void Descent::hand_down(int holder, const std::vector<int>& leads, const std::vector<int>& followers) {
    const Item& item = items_[holder];
    if (!item.is(Kind::group)) {
        states_[holder].leads.insert(states_[holder].leads.end(), leads.begin(), leads.end());
        states_[holder].followers.insert(states_[holder].followers.end(), followers.begin(), followers.end());
        return;
    }
    if (item.children.empty()) return;
    hand_down(item.children.back(), {}, followers);
    // An unmanaged member stays where it is, so it cannot pass a mandatory tie on to those after it.
    bool chain_broken = false;
    for (const int member : item.children) {
        for (const int tie : leads)
            if (member == item.children.front() || !item.resource->colocated ||
                (chain_broken && situation_.ties[tie].score == infinity))
                states_[member].leads.push_back(tie);
        chain_broken |= !items_[member].managed;
    }
}

std::vector<int> Descent::placing_order() {
    std::vector<int> order = situation_.tops;
    if (situation_.options.strategy != Strategy::by_score) {
        // Where room is scarce, what is keenest on its present node chooses first, then on each node by name.
        std::vector<int> nodes(situation_.nodes.size());
        for (int node = 0; node < situation_.node_count(); ++node) nodes[node] = node;
        std::ranges::sort(
            nodes, {}, [&](int node) -> const std::string& { return situation_.cluster.nodes[node].name; });
        if (situation_.options.strategy == Strategy::balanced)
            std::ranges::stable_sort(nodes, [&](int a, int b) { return room_[a] > room_[b]; });
        std::ranges::stable_partition(nodes, [&](int node) { return situation_.nodes[node].usable(); });
        std::vector<std::vector<Score>> keenness(items_.size());
        for (const int top : order) {
            if (items_[top].primitives.empty()) continue;
            const int last = bound_members(situation_, top, true).back();
            Scores scores = choices_[last].scores;
            overlook_unavailability(scores, items_[last].home());
            for (const int tie : states_[last].leads)
                merge(scores, situation_.ties[tie].primary, situation_.ties[tie],
                      situation_.ties[tie].score / double{infinity}, {.from_primaries = true});
            keenness[top].push_back(items_[top].active.empty() ? -infinity : scores[items_[top].home()]);
            for (const int node : nodes) keenness[top].push_back(scores[node]);
        }
        std::ranges::stable_sort(order, [&](int a, int b) { return keenness[a] > keenness[b]; });
    }
    std::ranges::stable_sort(order, {}, [&](int top) {
        const int home = items_[top].home();
        const bool settled = home != none && situation_.nodes[home].usable();
        return std::pair(-items_[top].priority, dialect_.active_resources_first && !settled);
    });
    return order;
}

void Descent::assign(int index, int preferred) {
    const Item& item = items_[index];
    if (item.parent != none && states_[item.parent].progress == Progress::open)
        assign(item.parent, preferred);
    if (states_[index].progress != Progress::open) return;
    situation_.configuration.check_limit(item.resource->line, ++depth_, limits::dependency_depth,
                                         "colocations in a chain");
    states_[index].progress = Progress::choosing;
    if (item.is(Kind::primitive)) assign_primitive(index, preferred);
    if (item.is(Kind::clone)) assign_clone(index);
    if (item.is(Kind::group))
        for (const int member : item.children) assign(member, preferred);
    states_[index].progress = Progress::decided;
    --depth_;
}

void Descent::assign_primitive(int index, int preferred) {
    const Item& item = items_[index];
    for (const int lead : states_[index].leads) {
        const Tie& tie = situation_.ties[lead];
        if (!tie.mutual) assign(tie.primary);
        follow(index, tie);
    }
    for (const int follower : states_[index].followers) hear_dependant(index, situation_.ties[follower], {});

    if (!item.managed) return settle(index, item.home(), Decider::unmanaged);
    if (situation_.options.strategy != Strategy::by_score) {
        const int roomiest = ban_short_nodes(index);
        if (preferred == none) preferred = roomiest;
    }
    choose_node(index, preferred);
}

/// Bans the nodes that are too small for all that is left of the item's colour. If that would ban them
/// all, bans those too small for the item alone and returns the roomiest.
int Descent::ban_short_nodes(int index) {
    const Item& item = items_[index];
    Scores& scores = choices_[index].scores;
    std::span<const int> partners(&index, 1);
    if (colours_.of_item[index] != none)
        partners = colours_.members[colours_.of_item[index]];
    else if (items_[item.parent].resource->colocated)
        partners = items_[item.parent].children;
    Amounts together(situation_.configuration.capacity_kinds.size());
    for (const int partner : partners)
        if (!decided(partner)) add_amounts(together, items_[partner].resource->utilization, 1);

    int roomiest = none;
    bool all_fit = false;
    for (int node = 0; node < scores.size(); ++node) {
        if (scores[node] < 0) continue;
        all_fit |= fits(together, room_[node]);
        if (roomiest == none || compare_room(room_[node], room_[roomiest]) > 0) roomiest = node;
    }
    for (int node = 0; node < scores.size(); ++node)
        if (scores[node] >= 0 && !fits(all_fit ? together : item.resource->utilization, room_[node]))
            scores.ban(node, {Reason::capacity, situation_.cluster.nodes[node].line});
    return all_fit ? none : roomiest;
}

std::pair<int, Decider> Descent::best_node(int item, int current) const {
    const Scores& scores = choices_[item].scores;
    const Strategy strategy = situation_.options.strategy;
    const auto& nodes = situation_.cluster.nodes;
    const auto beats = [&](int later, int earlier) -> std::pair<bool, Decider> {
        if (scores[later] != scores[earlier]) return {scores[later] > scores[earlier], Decider::score};
        if (dialect_.threshold_relocates && items_[item].failed) return {true, Decider::node_order};
        if (strategy == Strategy::balanced)
            if (const int more = compare_room(room_[later], room_[earlier]))
                return {more > 0, Decider::free_capacity};
        if (strategy != Strategy::minimal) {
            if (load_[later] != load_[earlier])
                return {load_[later] < load_[earlier], Decider::fewest_resources};
            if (later == current || earlier == current) return {later == current, Decider::current_node};
        }
        if (dialect_.ties_by_name) return {nodes[later].name < nodes[earlier].name, Decider::node_name};
        return {false, Decider::node_order};
    };
    int best = none;
    for (int node = 0; node < scores.size(); ++node)
        if (scores[node] >= 0 && (best == none || beats(node, best).first)) best = node;
    Decider decider = Decider::score;
    for (int node = 0; node < scores.size() && best != none; ++node)
        if (node != best && scores[node] == scores[best])
            decider = std::max(decider, beats(node, best).second);
    return {best, decider};
}

void Descent::choose_node(int index, int preferred) {
    const Item& item = items_[index];
    const Scores& scores = choices_[index].scores;
    const int current = dialect_.current_node_wins_ties ? item.home() : none;
    const auto [best, decider] = best_node(index, current);
    if (best == none || decider == Decider::score) return settle(index, best, decider);
    if (preferred != none && scores[preferred] == scores[best])
        return settle(index, preferred,
                      item.active_on(preferred) ? Decider::current_node : Decider::free_capacity);
    const bool unique_instance = item.parent != none && items_[item.parent].resource->unique;
    if (current != none && scores[best] > 0 && scores[current] == scores[best] && !unique_instance)
        return settle(index, current, Decider::current_node);
    settle(index, best, decider);
}

void Descent::settle(int item, int node, Decider decider) {
    choices_[item].node = node;
    choices_[item].decider = decider;
    states_[item].progress = Progress::decided;
    if (node == none) return;
    ++load_[node];
    add_amounts(room_[node], items_[item].resource->utilization, -1);
}

void Descent::reopen(int item) {
    for (const int child : items_[item].children) reopen(child);
    states_[item].progress = Progress::open;
    const int node = std::exchange(choices_[item].node, none);
    if (node == none) return;
    --load_[node];
    add_amounts(room_[node], items_[item].resource->utilization, 1);
}

/// For a group, the node of its first member that runs.
int Descent::node_of(int item) const {
    for (const int primitive : items_[item].primitives)
        if (choices_[primitive].node != none) return choices_[primitive].node;
    return none;
}

}  // namespace sharedroot::policy
