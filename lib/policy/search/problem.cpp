#include "policy/search/problem.h"

#include <set>

#include "policy/search/search.h"
#include "policy/transition/connections.h"

namespace sharedroot::policy {
namespace {

using Kind = Resource::Kind;

class ProblemBuilder {
public:
    ProblemBuilder(const ClusterState& state, const Assignment& first)
        : state_(state),
          instances_(state.instances),
          first_(first),
          nodes_(nodes_under(state, first)),
          problem_{state} {}

    Problem run() {
        problem_.instances.resize(instances_.size());
        for (const Resource& resource : state_.configuration.resources)
            if (resource.remote_node != none) holds_guest_.insert(resource.container);
        std::map<Score, int, std::greater<>> levels;
        for (int instance = 0; instance < std::ssize(instances_); ++instance)
            levels[priority_of(state_, instance)];
        problem_.levels = 0;
        for (auto& [priority, level] : levels) level = problem_.levels++;
        for (int instance = 0; instance < std::ssize(instances_); ++instance) {
            problem_.instances[instance].level = levels[priority_of(state_, instance)];
            if (instances_[instance].is(Kind::primitive)) list_nodes(instance);
        }
        for (const InstanceColocation& colocation : state_.colocations) add(colocation);
        for (const InstanceOrder& link : state_.orders) add(link);
        return std::move(problem_);
    }

private:
    void list_nodes(int index) {
        const Instance& instance = instances_[index];
        SearchInstance& searched = problem_.instances[index];
        const int chosen = first_[index].node, home = instance.home(), clone = state_.clone_of(index);
        if (home != none && instance.scores[home] > -infinity && nodes_[home].usable()) searched.home = home;
        const bool anchored =
            chosen != none && chosen == home && instance.resource->stickiness.value >= infinity;
        // Which nodes there are depends on these, so the search takes them as given.
        const bool makes_a_node = instance.resource->remote_node != none ||
                                  instance.resource->bundle != none ||
                                  holds_guest_.contains(instance.resource_index);
        problem_.has_fixed_stops |= makes_a_node && chosen == none && any_usable(instance.scores, nodes_);
        searched.pinned = !instance.managed || anchored || first_[index].promoted || makes_a_node;
        searched.bound_by_roles = state_.promotable(index);
        for (int node = 0; node < state_.node_count(); ++node) {
            const bool allowed = instance.scores[node] >= 0 && nodes_[node].usable() &&
                                 (clone == none || (instances_[clone].scores[node] >= 0 &&
                                                    instances_[clone].resource->clone_node_max > 0));
            if (node == chosen || (allowed && !searched.pinned)) searched.nodes.push_back(node);
        }
        std::ranges::sort(searched.nodes, {}, [&](int node) {
            return std::tuple(node != home, -instance.scores[node],
                              std::string_view(state_.cluster.nodes[node].name));
        });
    }

    /// The primitives that stand for an instance in a role: one for each instance of a clone.
    std::vector<int> ends_of(int holder, Role role, GroupEnd end) const {
        std::vector<int> ends;
        for (const int replica : instances_[holder].resource->has_replicas()
                                     ? std::span(instances_[holder].children)
                                     : std::span<const int>(&holder, 1))
            for (const int member : bound_members(state_, replica, end))
                if (const int bearer = state_.role_holder(member);
                    role == Role::any || !state_.promotable(bearer) ||
                    first_[bearer].promoted == (role == Role::promoted))
                    ends.push_back(member);
        return ends;
    }

    void add(Dependency dependency) {
        if (!instances_[dependency.instance].managed) return;
        const int index = static_cast<int>(problem_.needs.size());
        problem_.instances[dependency.instance].needs.push_back(index);
        for (const int option : dependency.options) problem_.instances[option].needed_by.push_back(index);
        problem_.needs.push_back(std::move(dependency));
    }

    void add(const InstanceColocation& colocation) {
        const auto* sites = &state_.sites[colocation.sites];
        if (instances_[colocation.primary].primitives.empty() ||
            (colocation.score > 0 && colocation.dependant_role == Role::unpromoted))
            return;
        std::vector<int> primaries =
            ends_of(colocation.primary, colocation.primary_role, followed_end(colocation.score));
        if (colocation.score >= infinity && instances_[colocation.primary].is(Kind::clone))
            std::erase_if(primaries, [&](int primary) { return instances_[primary].blocked; });
        std::vector<int> dependants =
            ends_of(colocation.dependant, colocation.dependant_role, GroupEnd::first);
        for (const int primary : primaries)
            problem_.instances[primary].bound_by_roles |= colocation.dependant_role != Role::any;
        if (const Instance& holder = instances_[colocation.dependant];
            holder.is(Kind::group) && holder.resource->colocated)
            std::ranges::copy_if(holder.children, std::back_inserter(dependants),
                                 [&](int member) { return state_.follows_unmanaged(member); });
        for (const int dependant : dependants) {
            problem_.instances[dependant].bound_by_roles |= colocation.primary_role != Role::any;
            if (colocation.score >= infinity) {
                const Cause cause{Reason::primary, colocation.line,
                                  instances_[colocation.primary].resource_index};
                add(Dependency{.instance = dependant, .options = primaries, .sites = sites, .cause = cause});
            } else {
                const auto list =
                    colocation.score <= -infinity ? &SearchInstance::rivals : &SearchInstance::preferences;
                for (const int primary : primaries) {
                    (problem_.instances[dependant].*list).push_back({primary, colocation.score, sites});
                    (problem_.instances[primary].*list).push_back({dependant, colocation.score, sites});
                }
            }
            if (!colocation.influence && std::abs(colocation.score) >= infinity &&
                first_[dependant].node == none)
                spare(primaries, dependant, colocation);
        }
    }

    /// A dependant without influence gets only the nodes on which its active primary need not move for it.
    void spare(const std::vector<int>& primaries, int dependant, const InstanceColocation& colocation) {
        if (instances_[colocation.primary].active.empty()) return;
        const auto& sites = state_.sites[colocation.sites];
        std::erase_if(problem_.instances[dependant].nodes, [&](int node) {
            const auto is_there = [&](int primary) {
                return first_[primary].node != none && sites[first_[primary].node] == sites[node];
            };
            return std::ranges::any_of(primaries, is_there) != (colocation.score > 0);
        });
    }

    void add(const InstanceOrder& link) {
        const Order& order = *link.order;
        const auto role_after = [](Verb verb) { return verb == Verb::promote ? Role::promoted : Role::any; };
        const auto winds_up = [](Verb verb) { return verb == Verb::start || verb == Verb::promote; };
        if (order.kind != Order::Kind::mandatory || !winds_up(order.first_verb) || !winds_up(order.then_verb))
            return;
        Dependency dependency{
            .least = std::max(1, least_instances(state_, link)),
            .sites = interleaved(state_, link) ? &state_.sites.front() : nullptr,
            .cause = {Reason::order, order.line, instances_[link.first.front()].resource_index}};
        for (const int first : link.first) {
            if (instances_[first].primitives.empty()) return;
            for (const int option : ends_of(first, role_after(order.first_verb), GroupEnd::last))
                dependency.options.push_back(option);
        }
        const Instance& leader = instances_[link.first.front()];
        if (link.first.size() == 1 && leader.is(Kind::group)) {
            dependency.options = leader.children;
            dependency.least = static_cast<int>(dependency.options.size());
        }
        std::erase_if(dependency.options, [&](int option) { return instances_[option].blocked; });
        for (const int then : instances_[link.then].primitives) {
            if (order.then_verb == Verb::promote && !first_[then].promoted) continue;
            dependency.instance = then;
            problem_.instances[then].bound_by_roles |= order.first_verb == Verb::promote;
            dependency.waived_on =
                order.symmetrical || instances_[then].needs_restart ? none : instances_[then].home();
            add(dependency);
        }
    }

    const ClusterState& state_;
    const std::vector<Instance>& instances_;
    const Assignment& first_;
    std::vector<NodeState> nodes_;
    std::set<int> holds_guest_;
    Problem problem_;
};

}  // namespace

Score priority_of(const ClusterState& state, int instance) {
    return state.instances[instance].priority;
}

Problem build_problem(const ClusterState& state, const Assignment& first) {
    return ProblemBuilder(state, first).run();
}

}  // namespace sharedroot::policy
