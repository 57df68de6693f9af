#pragma once

#include "policy/transition/agenda.h"
#include "policy/transition/graph.h"
#include "policy/transition/transition.h"

namespace sharedroot::policy {

/// An agenda as a graph. Every task has a vertex, even one that does not happen, so that an order carries
/// through it; further vertices stand for work on nodes, and for "all of these are done".
struct Schedule {
    static constexpr int tasks_per_instance = Agenda::verbs.size();
    static int vertex_of(int instance, Verb verb) {
        return instance * tasks_per_instance + Agenda::slot_of(verb);
    }

    Graph graph;
    std::map<int, Step> other_steps;  ///< By vertex: fencing, probes and left-over migrations.
};

Schedule schedule(const ClusterState& state, const Assignment& assignment, const Agenda& agenda);

}  // namespace sharedroot::policy
