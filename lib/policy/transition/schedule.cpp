#include "policy/transition/schedule.h"

#include "policy/model/limits.h"

namespace sharedroot::policy {
namespace {

using Action = Step::Action;
using Weight = Graph::Weight;
using enum Verb;

class Scheduler {
public:
    Scheduler(const Situation& situation, const Assignment& assignment, const Agenda& agenda)
        : situation_(situation),
          items_(situation.items),
          assignment_(assignment),
          agenda_(agenda),
          probes_(situation.nodes.size(), none),
          unfences_(probes_),
          freed_(probes_) {}

    Schedule run() {
        for (std::size_t i = 0; i < items_.size() * Schedule::tasks_per_item; ++i) graph().add_vertex();
        add_fencing();
        for (int item = 0; item < std::ssize(items_); ++item)
            if (items_[item].is(Resource::Kind::primitive)) order_own_tasks(item);
        for (const Sequence& sequence : agenda_.sequences()) order(sequence);
        for (const Tie& tie : situation_.ties) order(tie);
        return std::move(schedule_);
    }

private:
    Graph& graph() { return schedule_.graph; }
    static int vertex(int item, Verb verb) { return Schedule::vertex_of(item, verb); }
    bool happens(int item, Verb verb) const { return agenda_.task(item, verb).happens(); }

    void edge(int from, int to, Weight weight = Weight::mandatory, int line = 0) {
        graph().add_edge(from, to, weight, line);
        situation_.configuration.check_limit(line, graph().edge_count(), limits::graph_edges,
                                             "orderings between actions");
    }

    int add_step(Step step) {
        const int added = graph().add_vertex();
        schedule_.other_steps.emplace(added, std::move(step));
        return added;
    }

    void add_fencing() {
        all_fenced_ = graph().add_vertex();
        for (int node = 0; node < situation_.node_count(); ++node) {
            const NodeState& state = situation_.nodes[node];
            fences_.push_back(state.fenced
                                  ? add_step({.action = Action::fence, .node = node, .reason = state.trouble})
                                  : none);
            if (state.fenced) edge(fences_.back(), all_fenced_);
            freed_[node] = graph().add_vertex();
        }
    }

    void prepare_nodes_for(int index) {
        const Item& item = items_[index];
        for (int node = 0; node < situation_.node_count(); ++node) {
            const NodeState& state = situation_.nodes[node];
            if (item.known[node] || !state.online || state.unclean || state.joining ||
                !situation_.dialect.probes)
                continue;
            if (probes_[node] == none)
                probes_[node] = add_step({.action = Action::probe,
                                          .node = node,
                                          .reason = "what is to start may already run there"});
            edge(probes_[node], vertex(index, start));
        }
        const int host = assignment_[index].node;
        const std::string_view unfenced = situation_.cluster.nodes[host].attribute("#node-unfenced");
        if (!situation_.options.unfencing || item.resource->needs < Requires::fencing ||
            (!unfenced.empty() && unfenced != "0"))
            return;
        if (unfences_[host] == none)
            unfences_[host] = add_step(
                {.action = Action::unfence, .node = host, .reason = "it has no access to the storage yet"});
        edge(unfences_[host], vertex(index, start));
    }

    void order_own_tasks(int index) {
        const Item& item = items_[index];
        const bool migrates = agenda_.migrates(index);
        int before = none;
        for (const Verb verb : {demote, migrates ? start : stop, migrates ? stop : start, promote}) {
            if (!happens(index, verb)) continue;
            if (before != none) edge(before, vertex(index, verb));
            before = vertex(index, verb);
            if ((verb == start || verb == promote) && agenda_.awaits_fencing(index))
                edge(all_fenced_, before);
        }
        const bool bulky = !item.resource->utilization.empty();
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
        for (const int source : item.migrated_from) {
            if (!item.managed || situation_.nodes[source].unclean) continue;
            const int clean_up = add_step(
                {.action = Action::stop, .item = index, .node = source, .reason = "it has migrated away"});
            for (const Verb verb : {stop, start}) edge(clean_up, vertex(index, verb));
        }
    }

    void order(const Sequence& sequence) {
        const bool optional = sequence.force == Sequence::Force::optional;
        const Weight weight = optional ? Weight::optional : Weight::mandatory;
        const int all_done = graph().add_vertex(), all_stopped = graph().add_vertex();
        for (const int holder : sequence.first)
            for (const int first : items_[holder].primitives) {
                // A task that does not happen passes an order on, but only within a chain of single
                // resources.
                if (!happens(first, sequence.first_verb) &&
                    (optional || items_[holder].is(Resource::Kind::clone)))
                    continue;
                edge(vertex(first, sequence.first_verb), all_done, weight, sequence.line);
                if (!agenda_.migrates(first))
                    edge(vertex(first, sequence.first_verb), all_stopped, weight, sequence.line);
            }
        for (const int then : items_[sequence.then].primitives) {
            if (optional && !happens(then, sequence.then_verb)) continue;
            edge(all_done, vertex(then, sequence.then_verb), weight, sequence.line);
            // A resource leaves its node when it migrates, not at the stop that cleans up afterwards.
            if (sequence.then_verb == stop && agenda_.migrates(then))
                edge(all_stopped, vertex(then, start), weight, sequence.line);
        }
    }

    void order(const Tie& tie) {
        if (std::abs(tie.score) < infinity) return;
        const auto arrival = [](Role role) { return role == Role::promoted ? promote : start; };
        const auto departure = [](Role role) { return role == Role::promoted ? demote : stop; };
        const auto& sites = situation_.sites[tie.sites];
        const auto site_of = [&](int item, Verb verb) {
            return sites[verb == start || verb == promote ? assignment_[item].node : items_[item].home()];
        };
        const auto order_on_site = [&](int first_holder, Verb first_verb, int then_holder, Verb then_verb,
                                       Weight weight) {
            for (const int then : items_[then_holder].primitives) {
                if (!happens(then, then_verb)) continue;
                for (const int first : items_[first_holder].primitives)
                    if (first != then && happens(first, first_verb) &&
                        (site_of(first, first_verb) == site_of(then, then_verb) ||
                         items_[first].active.size() > 1))
                        edge(vertex(first, first_verb), vertex(then, then_verb), weight, tie.line);
            }
        };
        if (tie.score > 0) {
            order_on_site(tie.primary, arrival(tie.primary_role), tie.dependant, arrival(tie.dependant_role),
                          Weight::tidy);
            order_on_site(tie.dependant, departure(tie.dependant_role), tie.primary,
                          departure(tie.primary_role), Weight::tidy);
        } else {
            order_on_site(tie.primary, departure(tie.primary_role), tie.dependant,
                          arrival(tie.dependant_role), Weight::mandatory);
            order_on_site(tie.dependant, departure(tie.dependant_role), tie.primary,
                          arrival(tie.primary_role), Weight::mandatory);
        }
    }

    const Situation& situation_;
    const std::vector<Item>& items_;
    const Assignment& assignment_;
    const Agenda& agenda_;
    Schedule schedule_;
    std::vector<int> fences_, probes_, unfences_, freed_;  ///< Vertices, by node.
    int all_fenced_ = none;
};

}  // namespace

Schedule schedule(const Situation& situation, const Assignment& assignment, const Agenda& agenda) {
    return Scheduler(situation, assignment, agenda).run();
}

}  // namespace sharedroot::policy
