#include <set>
#include <tuple>

#include "policy/model/limits.h"
#include "policy/transition/reasons.h"
#include "policy/transition/schedule.h"

namespace sharedroot::policy {
namespace {

using Action = Step::Action;
using enum Verb;

Action action_for(Verb verb) {
    switch (verb) {
        case start: return Action::start;
        case stop: return Action::stop;
        case promote: return Action::promote;
        default: return Action::demote;
    }
}

class Builder {
public:
    Builder(const ClusterState& state, const Assignment& assignment)
        : state_(state), instances_(state.instances), assignment_(assignment), agenda_(state, assignment) {}

    Transition run() {
        Schedule plan;
        std::vector<int> order;
        do {
            revised_ = false;
            agenda_.settle();
            plan = schedule(state_, assignment_, agenda_);
            order = plan.graph.sort([&](std::span<const Graph::Edge> cycle) { break_cycle(cycle); });
        } while (revised_);
        list_steps(plan, order);
        for (int instance = 0; instance < std::ssize(instances_); ++instance) record_outcome(instance);
        for (const int line : cycle_lines_)
            result_.warnings.push_back(
                state_.configuration.at(line, "this constraint is part of an ordering cycle"));
        result_.nodes = agenda_.nodes();
        return std::move(result_);
    }

private:
    /// The instance and verb of a vertex; the instance is none unless it is a task that happens.
    std::pair<int, Verb> task_at(int vertex) const {
        const int instance = vertex / Schedule::tasks_per_instance;
        const Verb verb = Agenda::verbs[vertex % Schedule::tasks_per_instance];
        return {instance < std::ssize(instances_) && agenda_.task(instance, verb).happens() ? instance : none,
                verb};
    }

    bool has_migration(std::span<const Graph::Edge> cycle) const {
        return std::ranges::any_of(cycle, [&](const Graph::Edge& edge) {
            const auto [instance, verb] = task_at(edge.to);
            return instance != none && agenda_.migrates(instance);
        });
    }

    /// A live migration gives way to a stop and a start. Failing that, a cycle of mandatory orders blocks.
    void break_cycle(std::span<const Graph::Edge> cycle) {
        const Graph::Edge& lightest = cycle.front();
        // The managers take the actions of a cycle in some order, or ignore the order that closes it.
        if (lightest.weight == Graph::Weight::tidy ||
            (!state_.corrections.every_step_safe && has_migration(cycle)))
            return;
        for (const Graph::Edge& edge : cycle) {
            const auto [instance, verb] = task_at(edge.to);
            if (instance == none || verb != start || !agenda_.migrates(instance)) continue;
            agenda_.forgo_migration(instance);
            revised_ = true;
            return;
        }
        if (revised_) return;
        cycle_lines_.insert(lightest.line);
        if (lightest.weight != Graph::Weight::mandatory) return;
        for (const Graph::Edge& edge : cycle)
            if (const auto [instance, verb] = task_at(edge.to); instance != none) {
                agenda_.forbid(instance, verb, {Reason::cycle, lightest.line});
                revised_ = true;
            }
    }

    /// Leaves out unclean nodes: fencing does that work.
    std::vector<Step> steps_of(int instance, Verb verb, const Cause& motive) const {
        Step step{.action = action_for(verb),
                  .instance = instance,
                  .node = assignment_[instance].node,
                  .reason = reason_for(state_, assignment_, instance, verb, motive)};
        if (agenda_.migrates(instance)) step.action = verb == start ? Action::migrate : Action::clean_up;
        if (verb == start || verb == promote) return {step};
        // The managers give a resource one role, so they demote it wherever it is active.
        std::vector<Step> steps;
        for (const Presence& site :
             verb == stop ? agenda_.stop_sites(instance) : instances_[instance].active) {
            step.node = site.node;
            if (!agenda_.nodes()[site.node].fenced &&
                (verb == stop || site.promoted || !state_.corrections.every_step_safe))
                steps.push_back(step);
        }
        return steps;
    }

    void list_steps(Schedule& plan, const std::vector<int>& order) {
        // For each vertex, the last steps on the paths up to and including it.
        std::vector<std::vector<int>> frontier(order.size());
        std::size_t held = 0;
        for (const int vertex : order) {
            std::vector<int> after;
            for (const int before : plan.graph.predecessors(vertex))
                after.insert(after.end(), frontier[before].begin(), frontier[before].end());
            std::ranges::sort(after);
            after.erase(std::unique(after.begin(), after.end()), after.end());
            state_.configuration.check_limit(0, held += after.size(), limits::graph_edges,
                                             "orderings between actions");

            std::vector<Step> steps;
            if (const auto other = plan.other_steps.find(vertex); other != plan.other_steps.end())
                steps.push_back(other->second);
            else if (const auto [instance, verb] = task_at(vertex); instance != none)
                steps = steps_of(instance, verb, agenda_.task(instance, verb).motive);
            for (Step& step : steps) {
                step.after = after;
                frontier[vertex].push_back(static_cast<int>(result_.steps.size()));
                result_.steps.push_back(std::move(step));
            }
            if (steps.empty()) frontier[vertex] = std::move(after);
        }
        sort_into_waves();
    }

    /// Steps that can be taken at the same time come together, fencing first.
    void sort_into_waves() {
        std::vector<Step>& steps = result_.steps;
        std::vector<int> order, position(steps.size());
        for (Step& step : steps) {
            for (const int before : step.after) step.wave = std::max(step.wave, steps[before].wave + 1);
            order.push_back(static_cast<int>(order.size()));
        }
        std::ranges::sort(order, {}, [&](int i) {
            return std::tuple(steps[i].wave, steps[i].action, steps[i].instance, steps[i].node, i);
        });
        std::vector<Step> sorted;
        for (const int old : order) {
            position[old] = static_cast<int>(sorted.size());
            Step& step = sorted.emplace_back(std::move(steps[old]));
            for (int& before : step.after) before = position[before];
            std::ranges::sort(step.after);
        }
        steps = std::move(sorted);
    }

    void record_outcome(int instance) {
        std::vector<Presence>& sites = result_.placement.emplace_back();
        if (!instances_[instance].is(Resource::Kind::primitive)) return;
        const auto happens = [&](Verb verb) { return agenda_.task(instance, verb).happens(); };
        const int node = assignment_[instance].node;
        sites = instances_[instance].active;
        if (happens(stop))
            for (const Presence& left : agenda_.stop_sites(instance))
                std::erase_if(sites, [&](const Presence& site) { return site.node == left.node; });
        std::erase_if(sites, [&](const Presence& site) { return agenda_.nodes()[site.node].fenced; });
        if (happens(start) && sites.empty()) sites.push_back({node});
        for (Presence& site : sites)
            site.promoted = (site.promoted && !happens(demote)) || (happens(promote) && site.node == node);

        for (const Verb verb : {demote, stop, start, promote})
            if (const Task& task = agenda_.task(instance, verb);
                task.wanted && !task.possible && !task.left_alone)
                for (Step& step : steps_of(instance, verb, task.obstacle))
                    result_.blocked.push_back(std::move(step));
    }

    const ClusterState& state_;
    const std::vector<Instance>& instances_;
    const Assignment& assignment_;
    Agenda agenda_;
    Transition result_;
    std::set<int> cycle_lines_;
    bool revised_ = false;
};

}  // namespace

std::string_view name_of(Action action) {
    switch (action) {
        case Action::fence: return "fence";
        case Action::unfence: return "unfence";
        case Action::probe: return "probe";
        case Action::demote: return "demote";
        case Action::stop: return "stop";
        case Action::start: return "start";
        case Action::promote: return "promote";
        case Action::migrate: return "migrate";
        case Action::clean_up: return "clean-up";
    }
    return {};
}

Transition build_transition(const ClusterState& state, const Assignment& assignment) {
    return Builder(state, assignment).run();
}

}  // namespace sharedroot::policy
