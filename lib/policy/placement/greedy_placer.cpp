#include "policy/placement/greedy_placer.h"

#include <numeric>
#include <set>
#include <tuple>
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

Assignment place_greedily(const ClusterState& state) {
    return GreedyPlacer(state).run();
}

GreedyPlacer::GreedyPlacer(const ClusterState& state)
    : state_(state),

      instances_(state.instances),
      dialect_(state.dialect),
      corrections_(state.corrections),
      choices_(instances_.size()),
      placings_(instances_.size()),
      nodes_(state.nodes),
      load_(state.nodes.size()),
      room_(capacities(state)) {
    for (int instance = 0; instance < std::ssize(instances_); ++instance) {
        choices_[instance].scores = instances_[instance].scores;
        placings_[instance].priority = instances_[instance].priority;
    }
    // Members first, so that their colocations to each other are heard before the group's.
    for (int instance = static_cast<int>(instances_.size()); instance-- > 0;) {
        const Instance& holder = instances_[instance];
        hand_down(instance, holder.with_primaries,
                  hides_dependants(instance) ? std::vector<int>() : holder.with_dependants);
    }
    for (int instance = 0; instance < std::ssize(instances_); ++instance)
        if (instances_[instance].resource->colocated) share_within_group(instance);
}

/// Whether a group's dependants are heard only from its own turn on, and so not by its primaries.
bool GreedyPlacer::hides_dependants(int instance) const {
    return dialect_.groups_hide_dependants && instances_[instance].is(Kind::group);
}

Assignment GreedyPlacer::run() {
    for (const int top : placing_order()) assign(top);
    return std::move(choices_);
}

/// Where room is scarce, what scores most on its present node chooses first; then node by node.
void GreedyPlacer::rank_by_scores(std::vector<int>& order) {
    std::vector<int> nodes(nodes_.size());
    std::iota(nodes.begin(), nodes.end(), 0);
    std::ranges::sort(nodes, {},
                      [&](int node) -> const std::string& { return state_.cluster.nodes[node].name; });
    if (state_.options.strategy == Strategy::balanced)
        std::ranges::stable_sort(nodes, [&](int a, int b) { return room_[a] > room_[b]; });
    std::ranges::stable_partition(nodes, [&](int node) { return nodes_[node].usable(); });
    std::vector<std::vector<Score>> ranks(instances_.size());
    for (const int top : order) {
        if (instances_[top].primitives.empty()) continue;
        const int last = bound_members(state_, top, GroupEnd::last).back();
        Scores scores = choices_[last].scores;
        placings_[last].merging = true;
        for (const int index : placings_[last].with_primaries)
            merge(scores, state_.colocations[index].primary, state_.colocations[index],
                  {.target = last, .from_primaries = true});
        placings_[last].merging = false;
        ranks[top].push_back(instances_[top].active.empty() ? -infinity : scores[instances_[top].home()]);
        for (const int node : nodes) ranks[top].push_back(scores[node]);
    }
    std::ranges::stable_sort(order, [&](int a, int b) { return ranks[a] > ranks[b]; });
}

/// Connections come first, since they decide which remote nodes can be used.
std::vector<int> GreedyPlacer::placing_order() {
    std::vector<int> order = state_.tops;
    std::erase_if(order, [&](int top) { return state_.bundle_of(top) && !instances_[top].is(Kind::bundle); });
    if (state_.options.strategy != Strategy::by_score) rank_by_scores(order);
    std::ranges::stable_sort(order, {}, [&](int top) {
        const int home = instances_[top].home();
        const bool settled = home != none && nodes_[home].usable();
        return std::tuple(instances_[top].resource->remote_node == none, -instances_[top].priority,
                          dialect_.active_resources_first && !settled);
    });
    return order;
}

void GreedyPlacer::assign(int index, int preferred) {
    const Instance& instance = instances_[index];
    const Bundle* bundle = instance.is(Kind::bundle) ? nullptr : state_.bundle_of(index);
    const int owner = bundle ? state_.sole(bundle->resource) : instance.parent;
    if (owner != none && placings_[owner].progress == Progress::open) assign(owner, preferred);
    if (placings_[index].progress != Progress::open) return;
    state_.configuration.check_limit(instance.resource->line, ++depth_, limits::dependency_depth,
                                     "colocations in a chain");
    placings_[index].progress = Progress::choosing;
    if (instance.is(Kind::primitive)) assign_primitive(index, preferred);
    if (instance.is(Kind::clone)) assign_clone(index);
    if (instance.is(Kind::bundle)) assign_bundle(index);
    if (hides_dependants(index)) {
        hand_down(index, {}, instance.with_dependants);
        share_within_group(index);
    }
    if (instance.is(Kind::group))
        for (const int member : instance.children) assign(member, preferred);
    placings_[index].progress = Progress::decided;
    --depth_;
}

/// A later member would learn of its group's bans from the one before it, but they are the reason to give.
void GreedyPlacer::take_bans_of_group(int member) {
    const int parent = instances_[member].parent;
    if (parent == none || !instances_[parent].resource->colocated) return;
    const Scores& group = instances_[parent].scores;
    for (int node = 0; node < group.size(); ++node) {
        if (group[node] > -infinity || choices_[member].scores[node] <= -infinity ||
            state_.follows_unmanaged(member))
            continue;
        const auto terms = group.terms(node);
        const auto ban = std::ranges::find(terms, -infinity, &Term::points);
        choices_[member].scores.ban(node, ban == terms.end() ? Cause{Reason::location} : ban->cause);
    }
}

void GreedyPlacer::assign_primitive(int index, int preferred) {
    const Instance& instance = instances_[index];
    take_bans_of_group(index);
    apply_colocations(index);
    for (int node = 0; node < state_.node_count(); ++node)
        if (!nodes_[node].usable())
            choices_[index].scores.ban(node, {Reason::node_unavailable, state_.cluster.nodes[node].line});

    if (!instance.managed) {
        settle(index, instance.home(), TieBreak::unmanaged);
    } else {
        const int roomiest = state_.options.strategy == Strategy::by_score ? none : ban_short_nodes(index);
        if (preferred == none)
            preferred = instance.resource->remote_node != none ? instance.migrating_to : none;
        choose_node(index, preferred == none ? roomiest : preferred);
    }
    if (const int remote = instance.resource->remote_node; remote != none)
        nodes_[remote].connect(choices_[index].node != none);
}

/// What the instance needs together with all that must run beside it and has no node yet. A clone
/// counts with one replica.
Amounts GreedyPlacer::size_with_partners(int index) const {
    Amounts together(state_.configuration.capacity_kinds.size());
    std::set<int> seen{index};
    for (std::vector<int> pending{index}; !pending.empty();) {
        const int next = pending.back();
        pending.pop_back();
        const Instance& instance = instances_[next];
        const auto reach = [&](int other) {
            if (seen.insert(other).second) pending.push_back(other);
        };
        if (!decided(next)) add_amounts(together, instance.resource->utilization, 1);
        if (instance.is(Kind::group))
            std::ranges::for_each(instance.children, reach);
        else if (!instance.children.empty() && state_.top_of(index) != next && !decided(next))
            reach(instance.children.front());
        for (const auto* list :
             {&placings_[next].with_primaries,
              instance.is(Kind::group) ? &instance.with_dependants : &placings_[next].with_dependants})
            for (const int position : *list) {
                const InstanceColocation& colocation = state_.colocations[position];
                const bool towards_primary = list == &placings_[next].with_primaries;
                // A lone dependant of a clone may go with any of the replicas.
                const bool any_replica = !towards_primary && instance.is(Kind::clone) &&
                                         !instances_[colocation.dependant].is(Kind::clone);
                if (colocation.score >= infinity && !any_replica && colocation.primary_role == Role::any &&
                    colocation.dependant_role == Role::any)
                    reach(towards_primary ? colocation.primary : colocation.dependant);
            }
    }
    return together;
}

/// Bans the nodes that are too small for the instance and its partners. If that would ban them all, bans
/// those too small for the instance alone and returns the roomiest.
int GreedyPlacer::ban_short_nodes(int index) {
    const Instance& instance = instances_[index];
    Scores& scores = choices_[index].scores;
    const Amounts together = size_with_partners(index);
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

/// Whether the instance would rather have the later of two nodes, and what decides that.
std::pair<bool, TieBreak> GreedyPlacer::beats(int instance, int later, int earlier, int current) const {
    const Scores& scores = choices_[instance].scores;
    const Strategy strategy = state_.options.strategy;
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
    const auto& nodes = state_.cluster.nodes;
    if (dialect_.ties_by_name) return {nodes[later].name < nodes[earlier].name, TieBreak::node_name};
    return {false, TieBreak::node_order};
}

void GreedyPlacer::choose_node(int index, int preferred) {
    const Instance& instance = instances_[index];
    const Scores& scores = choices_[index].scores;
    const int current = dialect_.current_node_wins_ties ? instance.home() : none;
    int best = none;
    for (int node = 0; node < scores.size(); ++node)
        if (scores[node] >= 0 && (best == none || beats(index, node, best, current).first)) best = node;
    // Of the ties with the winner, the one that was settled last is the one to report.
    TieBreak tie_break = TieBreak::score;
    for (int node = 0; node < scores.size() && best != none; ++node)
        if (node != best && scores[node] == scores[best])
            tie_break = std::max(tie_break, beats(index, node, best, current).second);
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
    placings_[instance].progress = Progress::decided;
    if (node == none) return;
    placings_[instance].winning_score = choices_[instance].scores[node];
    ++load_[node];
    add_amounts(room_[node], instances_[instance].resource->utilization, -1);
}

void GreedyPlacer::reopen(int instance) {
    for (const int child : instances_[instance].children) reopen(child);
    placings_[instance].progress = Progress::open;
    const int node = std::exchange(choices_[instance].node, none);
    if (node == none) return;
    --load_[node];
    add_amounts(room_[node], instances_[instance].resource->utilization, 1);
}

int assigned_node(const ClusterState& state, const Assignment& assignment, int instance) {
    for (const int primitive : state.instances[instance].primitives)
        if (assignment[primitive].node != none) return assignment[primitive].node;
    return none;
}

}  // namespace sharedroot::policy
