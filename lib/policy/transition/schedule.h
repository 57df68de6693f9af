#pragma once

#include "policy/transition/agenda.h"
#include "policy/transition/graph.h"

namespace sharedroot::policy {

/// An agenda as a graph. Every task has a vertex, even one that does not happen, so that an order carries
/// through it; further vertices stand for work on nodes, and for "all of these are done".
struct Schedule {
    static constexpr int tasks_per_item = 4;
    static int vertex_of(int item, Verb verb) { return item * tasks_per_item + static_cast<int>(verb); }

    Graph graph;
    std::map<int, Step> other_steps;  ///< By vertex: fencing, probes and left-over migrations.
};

Schedule schedule(const Situation& situation, const Assignment& assignment, const Agenda& agenda);

}  // namespace sharedroot::policy
