#include "policy/placement/greedy_placer.h"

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

std::vector<Amounts> capacities(const ClusterState& state) {
    std::vector<Amounts> room;
    room.reserve(state.nodes.size());
    for (const Node& node : state.cluster.nodes)
        room.emplace_back(node.capacity).resize(state.configuration.capacity_kinds.size());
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

Assignment descend(const ClusterState& state, const Colours& colours) {
    return GreedyPlacer(state, colours).run();
}

GreedyPlacer::GreedyPlacer(const ClusterState& state, const Colours& colours)
    : state_(state),
      colours_(colours),
      instances_(state.instances),
      dialect_(state.dialect),
      choices_(instances_.size()),
      states_(instances_.size()),
      load_(state.nodes.size()),
      room_(capacities(state)) {
    for (int instance = 0; instance < std::ssize(instances_); ++instance) {
        choices_[instance].scores = instances_[instance].scores;
        states_[instance].priority = instances_[instance].priority;
    }
    // Members first, so that their colocations to each other are heard before the group's.
    for (int instance = static_cast<int>(instances_.size()); instance-- > 0;)
        hand_down(instance, instances_[instance].with_primaries, instances_[instance].with_dependants);
}

Assignment GreedyPlacer::run() {
    for (const int top : placing_order()) assign(top);
    return std::move(choices_);
}

void GreedyPlacer::hand_down(int holder, const std::vector<int>& with_primaries,
                             const std::vector<int>& with_dependants) {
    const Instance& instance = instances_[holder];
    if (!instance.is(Kind::group)) {
        states_[holder].with_primaries.insert(states_[holder].with_primaries.end(), with_primaries.begin(),
                                              with_primaries.end());
        states_[holder].with_dependants.insert(states_[holder].with_dependants.end(), with_dependants.begin(),
                                               with_dependants.end());
        return;
    }
    if (instance.children.empty()) return;
    hand_down(instance.children.back(), {}, with_dependants);
    // An unmanaged member stays where it is, so it cannot pass a mandatory tie on to those after it.
    bool chain_broken = false;
    for (const int member : instance.children) {
        for (const int colocation : with_primaries)
            if (member == instance.children.front() || !instance.resource->colocated ||
                (chain_broken && state_.colocations[colocation].score == infinity))
                states_[member].with_primaries.push_back(colocation);
        chain_broken |= !instances_[member].managed;
    }
}

std::vector<int> GreedyPlacer::placing_order() {
    std::vector<int> order = state_.tops;
    if (state_.options.strategy != Strategy::by_score) {
        // Where room is scarce, what is keenest on its present node chooses first, then on each node by name.
        std::vector<int> nodes(state_.nodes.size());
        for (int node = 0; node < state_.node_count(); ++node) nodes[node] = node;
        std::ranges::sort(nodes, {},
                          [&](int node) -> const std::string& { return state_.cluster.nodes[node].name; });
        if (state_.options.strategy == Strategy::balanced)
            std::ranges::stable_sort(nodes, [&](int a, int b) { return room_[a] > room_[b]; });
        std::ranges::stable_partition(nodes, [&](int node) { return state_.nodes[node].usable(); });
        std::vector<std::vector<Score>> keenness(instances_.size());
        for (const int top : order) {
            if (instances_[top].primitives.empty()) continue;
            const int last = bound_members(state_, top, true).back();
            Scores scores = choices_[last].scores;
            overlook_unavailability(scores, instances_[last].home());
            for (const int colocation : states_[last].with_primaries)
                merge(scores, state_.colocations[colocation].primary, state_.colocations[colocation],
                      state_.colocations[colocation].score / double{infinity}, {.from_primaries = true});
            keenness[top].push_back(instances_[top].active.empty() ? -infinity
                                                                   : scores[instances_[top].home()]);
            for (const int node : nodes) keenness[top].push_back(scores[node]);
        }
        std::ranges::stable_sort(order, [&](int a, int b) { return keenness[a] > keenness[b]; });
    }
    std::ranges::stable_sort(order, {}, [&](int top) {
        const int home = instances_[top].home();
        const bool settled = home != none && state_.nodes[home].usable();
        return std::pair(-instances_[top].priority, dialect_.active_resources_first && !settled);
    });
    return order;
}

void GreedyPlacer::assign(int index, int preferred) {
    const Instance& instance = instances_[index];
    if (instance.parent != none && states_[instance.parent].progress == Progress::open)
        assign(instance.parent, preferred);
    if (states_[index].progress != Progress::open) return;
    state_.configuration.check_limit(instance.resource->line, ++depth_, limits::dependency_depth,
                                     "colocations in a chain");
    states_[index].progress = Progress::choosing;
    if (instance.is(Kind::primitive)) assign_primitive(index, preferred);
    if (instance.is(Kind::clone)) assign_clone(index);
    if (instance.is(Kind::group))
        for (const int member : instance.children) assign(member, preferred);
    states_[index].progress = Progress::decided;
    --depth_;
}

void GreedyPlacer::assign_primitive(int index, int preferred) {
    const Instance& instance = instances_[index];
    for (const int lead : states_[index].with_primaries) {
        const InstanceColocation& colocation = state_.colocations[lead];
        if (!colocation.mutual) assign(colocation.primary);
        follow(index, colocation);
    }
    for (const int follower : states_[index].with_dependants)
        hear_dependant(index, state_.colocations[follower], {});

    if (!instance.managed) return settle(index, instance.home(), TieBreak::unmanaged);
    if (state_.options.strategy != Strategy::by_score) {
        const int roomiest = ban_short_nodes(index);
        if (preferred == none) preferred = roomiest;
    }
    choose_node(index, preferred);
}

/// Bans the nodes that are too small for all that is left of the instance's colour. If that would ban them
/// all, bans those too small for the instance alone and returns the roomiest.
int GreedyPlacer::ban_short_nodes(int index) {
    const Instance& instance = instances_[index];
    Scores& scores = choices_[index].scores;
    std::span<const int> partners(&index, 1);
    if (colours_.of_instance[index] != none)
        partners = colours_.members[colours_.of_instance[index]];
    else if (instances_[instance.parent].resource->colocated)
        partners = instances_[instance.parent].children;
    Amounts together(state_.configuration.capacity_kinds.size());
    for (const int partner : partners)
        if (!decided(partner)) add_amounts(together, instances_[partner].resource->utilization, 1);

    int roomiest = none;
    bool all_fit = false;
    for (int node = 0; node < scores.size(); ++node) {
        if (scores[node] < 0) continue;
        all_fit |= fits(together, room_[node]);
        if (roomiest == none || compare_room(room_[node], room_[roomiest]) > 0) roomiest = node;
    }
    for (int node = 0; node < scores.size(); ++node)
        if (scores[node] >= 0 && !fits(all_fit ? together : instance.resource->utilization, room_[node]))
            scores.ban(node, {Reason::capacity, state_.cluster.nodes[node].line});
    return all_fit ? none : roomiest;
}

std::pair<int, TieBreak> GreedyPlacer::best_node(int instance, int current) const {
    const Scores& scores = choices_[instance].scores;
    const Strategy strategy = state_.options.strategy;
    const auto& nodes = state_.cluster.nodes;
    const auto beats = [&](int later, int earlier) -> std::pair<bool, TieBreak> {
        if (scores[later] != scores[earlier]) return {scores[later] > scores[earlier], TieBreak::score};
        if (dialect_.threshold_relocates && instances_[instance].failed) return {true, TieBreak::node_order};
        if (strategy == Strategy::balanced)
            if (const int more = compare_room(room_[later], room_[earlier]))
                return {more > 0, TieBreak::free_capacity};
        if (strategy != Strategy::minimal) {
            if (load_[later] != load_[earlier])
                return {load_[later] < load_[earlier], TieBreak::fewest_resources};
            if (later == current || earlier == current) return {later == current, TieBreak::current_node};
        }
        if (dialect_.ties_by_name) return {nodes[later].name < nodes[earlier].name, TieBreak::node_name};
        return {false, TieBreak::node_order};
    };
    int best = none;
    for (int node = 0; node < scores.size(); ++node)
        if (scores[node] >= 0 && (best == none || beats(node, best).first)) best = node;
    TieBreak tie_break = TieBreak::score;
    for (int node = 0; node < scores.size() && best != none; ++node)
        if (node != best && scores[node] == scores[best])
            tie_break = std::max(tie_break, beats(node, best).second);
    return {best, tie_break};
}

void GreedyPlacer::choose_node(int index, int preferred) {
    const Instance& instance = instances_[index];
    const Scores& scores = choices_[index].scores;
    const int current = dialect_.current_node_wins_ties ? instance.home() : none;
    const auto [best, tie_break] = best_node(index, current);
    if (best == none || tie_break == TieBreak::score) return settle(index, best, tie_break);
    if (preferred != none && scores[preferred] == scores[best])
        return settle(index, preferred,
                      instance.active_on(preferred) ? TieBreak::current_node : TieBreak::free_capacity);
    const bool unique_instance = instance.parent != none && instances_[instance.parent].resource->unique;
    if (current != none && scores[best] > 0 && scores[current] == scores[best] && !unique_instance)
        return settle(index, current, TieBreak::current_node);
    settle(index, best, tie_break);
}

void GreedyPlacer::settle(int instance, int node, TieBreak tie_break) {
    choices_[instance].node = node;
    choices_[instance].tie_break = tie_break;
    states_[instance].progress = Progress::decided;
    if (node == none) return;
    ++load_[node];
    add_amounts(room_[node], instances_[instance].resource->utilization, -1);
}

void GreedyPlacer::reopen(int instance) {
    for (const int child : instances_[instance].children) reopen(child);
    states_[instance].progress = Progress::open;
    const int node = std::exchange(choices_[instance].node, none);
    if (node == none) return;
    --load_[node];
    add_amounts(room_[node], instances_[instance].resource->utilization, 1);
}

/// For a group, the node of its first member that runs.
int GreedyPlacer::node_of(int instance) const {
    for (const int primitive : instances_[instance].primitives)
        if (choices_[primitive].node != none) return choices_[primitive].node;
    return none;
}

}  // namespace sharedroot::policy
