#include "policy/transition/schedule.h"

#include "policy/model/limits.h"

namespace sharedroot::policy {
namespace {

using Action = Step::Action;
using Weight = Graph::Weight;
using enum Verb;

class Scheduler {
public:
    Scheduler(const ClusterState& state, const Assignment& assignment, const Agenda& agenda)
        : state_(state),
          instances_(state.instances),
          assignment_(assignment),
          agenda_(agenda),
          probes_(state.nodes.size(), none),
          unfences_(probes_),
          freed_(probes_) {}

    Schedule run() {
        for (std::size_t i = 0; i < instances_.size() * Schedule::tasks_per_instance; ++i)
            graph().add_vertex();
        add_fencing();
        for (int instance = 0; instance < std::ssize(instances_); ++instance)
            if (instances_[instance].is(Resource::Kind::primitive)) order_own_tasks(instance);
        for (const TaskOrder& order : agenda_.orders()) add_edges(order);
        for (const InstanceColocation& colocation : state_.colocations) add_edges(colocation);
        return std::move(schedule_);
    }

private:
    Graph& graph() { return schedule_.graph; }
    static int vertex(int instance, Verb verb) { return Schedule::vertex_of(instance, verb); }
    bool happens(int instance, Verb verb) const { return agenda_.task(instance, verb).happens(); }

    void edge(int from, int to, Weight weight = Weight::mandatory, int line = 0) {
        graph().add_edge(from, to, weight, line);
        state_.configuration.check_limit(line, graph().edge_count(), limits::graph_edges,
                                         "orderings between actions");
    }

    int add_step(Step step) {
        const int added = graph().add_vertex();
        schedule_.other_steps.emplace(added, std::move(step));
        return added;
    }

    void add_fencing() {
        all_fenced_ = graph().add_vertex();
        for (int node = 0; node < state_.node_count(); ++node) {
            const NodeState& node_state = agenda_.nodes()[node];
            fences_.push_back(
                node_state.fenced
                    ? add_step({.action = Action::fence, .node = node, .reason = node_state.trouble})
                    : none);
            if (node_state.fenced) edge(fences_.back(), all_fenced_);
            freed_[node] = graph().add_vertex();
            if (const std::string_view why = agenda_.unfencing(node); !why.empty())
                unfences_[node] =
                    add_step({.action = Action::unfence, .node = node, .reason = std::string(why)});
        }
        // A guest is fenced once its container has stopped.
        for (int node = 0; node < state_.node_count(); ++node)
            if (fences_[node] != none && state_.container_of(node) != none)
                edge(vertex(state_.container_of(node), stop), fences_[node]);
    }

    void prepare_nodes_for(int index) {
        const Instance& instance = instances_[index];
        for (int node = 0; node < state_.node_count(); ++node) {
            const NodeState& node_state = agenda_.nodes()[node];
            if (!instance.needs_probe(node) || !node_state.online || node_state.unclean ||
                node_state.joining || !state_.dialect.probes || !state_.options.startup_probes ||
                !state_.nodes[node].online)
                continue;
            if (probes_[node] == none)
                probes_[node] = add_step({.action = Action::probe,
                                          .node = node,
                                          .reason = "what is to start may already run there"});
            edge(probes_[node], vertex(index, start));
        }
        if (agenda_.awaits_unfencing(index)) edge(unfences_[assignment_[index].node], vertex(index, start));
    }

    void order_own_tasks(int index) {
        const Instance& instance = instances_[index];
        const bool migrates = agenda_.migrates(index);
        int before = none;
        for (const Verb verb : {demote, migrates ? start : stop, migrates ? stop : start, promote}) {
            if (!happens(index, verb)) continue;
            if (before != none) edge(before, vertex(index, verb));
            before = vertex(index, verb);
            if ((verb == start || verb == promote) && agenda_.awaits_fencing(index))
                edge(all_fenced_, before);
        }
        const bool bulky = !instance.resource->utilization.empty();
        if (happens(index, stop))
            for (const Presence& site : agenda_.stop_sites(index)) {
                if (fences_[site.node] != none)
                    for (const Verb verb : {demote, stop}) edge(fences_[site.node], vertex(index, verb));
                if (bulky) edge(vertex(index, stop), freed_[site.node]);
            }
        if (happens(index, start)) {
            prepare_nodes_for(index);
            if (bulky) edge(freed_[assignment_[index].node], vertex(index, start), Weight::optional);
        }
        for (const int source : instance.migrated_from) {
            if (!instance.managed || agenda_.nodes()[source].unclean) continue;
            const int clean_up = add_step({.action = Action::stop,
                                           .instance = index,
                                           .node = source,
                                           .reason = "it has migrated away"});
            for (const Verb verb : {stop, start}) edge(clean_up, vertex(index, verb));
        }
    }

    /// Such an order needs no vertex of its own, and two sets make very many of them.
    bool links_two_tasks(const TaskOrder& order) const {
        return order.first.size() == 1 && !order.serial &&
               instances_[order.first.front()].is(Resource::Kind::primitive) &&
               instances_[order.then].is(Resource::Kind::primitive) && !agenda_.migrates(order.then);
    }

    void add_edges(const TaskOrder& order) {
        const bool optional = order.force == TaskOrder::Force::optional;
        const Weight weight = optional ? Weight::optional : Weight::mandatory;
        if (links_two_tasks(order)) {
            if (!optional ||
                (happens(order.first.front(), order.first_verb) && happens(order.then, order.then_verb)))
                edge(vertex(order.first.front(), order.first_verb), vertex(order.then, order.then_verb),
                     weight, order.line);
            return;
        }
        const int all_done = graph().add_vertex(), all_stopped = graph().add_vertex();
        bool any_first = false;
        for (const int holder : order.first)
            for (const int first : instances_[holder].primitives) {
                any_first |= happens(first, order.first_verb);
                // A task that does not happen passes an order on, but only within a chain of single
                // resources.
                if (!happens(first, order.first_verb) &&
                    (optional || instances_[holder].resource->has_replicas()))
                    continue;
                edge(vertex(first, order.first_verb), all_done, weight, order.line);
                if (!agenda_.migrates(first))
                    edge(vertex(first, order.first_verb), all_stopped, weight, order.line);
            }
        if (order.serial && !order.first.empty()) {
            const auto before =
                series_.find({order.first.front(), order.first_verb, order.then_verb, order.line});
            if (!any_first && before != series_.end()) edge(before->second, all_done, weight, order.line);
            series_[{order.then, order.first_verb, order.then_verb, order.line}] = all_done;
        }
        for (const int then : instances_[order.then].primitives) {
            if (optional && !happens(then, order.then_verb)) continue;
            edge(all_done, vertex(then, order.then_verb), weight, order.line);
            // A resource leaves its node when it migrates, not at the stop that cleans up afterwards.
            if (order.then_verb == stop && agenda_.migrates(then))
                edge(all_stopped, vertex(then, start), weight, order.line);
        }
    }

    void add_edges(const InstanceColocation& colocation) {
        if (std::abs(colocation.score) < infinity) return;
        const auto arrival = [](Role role) { return role == Role::promoted ? promote : start; };
        const auto departure = [](Role role) { return role == Role::promoted ? demote : stop; };
        const auto& sites = state_.sites[colocation.sites];
        const auto site_of = [&](int instance, Verb verb) {
            return sites[verb == start || verb == promote ? assignment_[instance].node
                                                          : instances_[instance].home()];
        };
        const auto order_on_site = [&](int first_holder, Verb first_verb, int then_holder, Verb then_verb,
                                       Weight weight) {
            for (const int then : instances_[then_holder].primitives) {
                if (!happens(then, then_verb)) continue;
                for (const int first : instances_[first_holder].primitives)
                    if (first != then && happens(first, first_verb) &&
                        (site_of(first, first_verb) == site_of(then, then_verb) ||
                         instances_[first].active.size() > 1))
                        edge(vertex(first, first_verb), vertex(then, then_verb), weight, colocation.line);
            }
        };
        if (colocation.score > 0) {
            order_on_site(colocation.primary, arrival(colocation.primary_role), colocation.dependant,
                          arrival(colocation.dependant_role), Weight::tidy);
            order_on_site(colocation.dependant, departure(colocation.dependant_role), colocation.primary,
                          departure(colocation.primary_role), Weight::tidy);
        } else {
            order_on_site(colocation.primary, departure(colocation.primary_role), colocation.dependant,
                          arrival(colocation.dependant_role), Weight::mandatory);
            order_on_site(colocation.dependant, departure(colocation.dependant_role), colocation.primary,
                          arrival(colocation.primary_role), Weight::mandatory);
        }
    }

    const ClusterState& state_;
    const std::vector<Instance>& instances_;
    const Assignment& assignment_;
    const Agenda& agenda_;
    Schedule schedule_;
    std::vector<int> fences_, probes_, unfences_, freed_;  ///< Vertices, by node.
    int all_fenced_ = none;

    /// What each member of a series waits for, by member, verbs and line.
    std::map<std::tuple<int, Verb, Verb, int>, int> series_;
};

}  // namespace

Schedule schedule(const ClusterState& state, const Assignment& assignment, const Agenda& agenda) {
    return Scheduler(state, assignment, agenda).run();
}

}  // namespace sharedroot::policy
