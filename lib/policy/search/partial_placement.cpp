#include "policy/search/problem.h"

namespace sharedroot::policy {

PartialPlacement::PartialPlacement(const Problem& problem)
    : problem_(problem),
      nodes_(problem.instances.size(), none),
      residents_(problem.state.nodes.size()),
      room_(capacities(problem.state)) {}

void PartialPlacement::put(int instance, int node) {
    ++work;
    if (const int old = nodes_[instance]; old >= 0) {
        auto& residents = residents_[old];
        *std::find(residents.rbegin(), residents.rend(), instance) = residents.back();
        residents.pop_back();
        add_amounts(room_[old], size_of(instance), 1);
    }
    nodes_[instance] = node;
    if (node < 0) return;
    residents_[node].push_back(instance);
    add_amounts(room_[node], size_of(instance), -1);
}

void PartialPlacement::load(const std::vector<int>& nodes) {
    for (int instance = 0; instance < std::ssize(nodes); ++instance)
        if (nodes_[instance] != nodes[instance]) put(instance, nodes[instance]);
}

int PartialPlacement::obstacle(int instance, int node) const {
    work += 1 + std::ssize(problem_.instances[instance].rivals);
    for (const SearchColocation& rival : problem_.instances[instance].rivals)
        if (const int other = nodes_[rival.other];
            other >= 0 && (*rival.sites)[other] == (*rival.sites)[node])
            return rival.other;
    const ClusterState& state = problem_.state;
    const int clone = state.clone_of(instance);
    if (clone == none) return none;
    int places = state.instances[clone].resource->clone_node_max;
    for (const int twin : state.instances_of[state.instances[instance].resource_index]) {
        ++work;
        if (twin != instance && nodes_[twin] == node && --places <= 0) return twin;
    }
    return none;
}

bool PartialPlacement::met(const Dependency& dependency, int node) const {
    if (node == dependency.waived_on) return true;
    int missing = dependency.least;
    for (const int option : dependency.options) {
        ++work;
        const int host = nodes_[option];
        const bool serves =
            host == undecided ||
            (host >= 0 && (!dependency.sites || (*dependency.sites)[host] == (*dependency.sites)[node]));
        if (serves && --missing == 0) return true;
    }
    return false;
}

bool PartialPlacement::dependencies_met(int instance, int node) const {
    return std::ranges::all_of(problem_.instances[instance].needs,
                               [&](int dependency) { return met(problem_.needs[dependency], node); });
}

int PartialPlacement::let_down_by(int instance) const {
    for (const int index : problem_.instances[instance].needed_by) {
        ++work;
        const Dependency& dependency = problem_.needs[index];
        if (nodes_[dependency.instance] >= 0 && !met(dependency, nodes_[dependency.instance]))
            return dependency.instance;
    }
    return none;
}

std::vector<int> losses(const Problem& problem, const PartialPlacement& placement,
                        const std::vector<int>& instances) {
    std::vector<int> lost(problem.levels);
    for (const int instance : instances)
        lost[problem.instances[instance].level] += placement.node_of(instance) == none;
    return lost;
}

}  // namespace sharedroot::policy
