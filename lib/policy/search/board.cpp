#include "policy/search/problem.h"

namespace sharedroot::policy {

Board::Board(const Problem& problem)
    : problem_(problem),
      nodes_(problem.units.size(), none),
      residents_(problem.situation.nodes.size()),
      room_(capacities(problem.situation)) {}

void Board::put(int unit, int node) {
    ++work;
    if (const int old = nodes_[unit]; old >= 0) {
        auto& residents = residents_[old];
        *std::find(residents.rbegin(), residents.rend(), unit) = residents.back();
        residents.pop_back();
        add_amounts(room_[old], size_of(unit), 1);
    }
    nodes_[unit] = node;
    if (node < 0) return;
    residents_[node].push_back(unit);
    add_amounts(room_[node], size_of(unit), -1);
}

void Board::load(const std::vector<int>& nodes) {
    for (int unit = 0; unit < std::ssize(nodes); ++unit)
        if (nodes_[unit] != nodes[unit]) put(unit, nodes[unit]);
}

int Board::obstacle(int unit, int node) const {
    work += 1 + std::ssize(problem_.units[unit].rivals);
    for (const Affinity& rival : problem_.units[unit].rivals)
        if (const int other = nodes_[rival.other];
            other >= 0 && (*rival.sites)[other] == (*rival.sites)[node])
            return rival.other;
    const Situation& situation = problem_.situation;
    const int clone = situation.clone_of(unit);
    if (clone == none) return none;
    int places = situation.items[clone].resource->clone_node_max;
    for (const int twin : situation.items_of[situation.items[unit].resource_index]) {
        ++work;
        if (twin != unit && nodes_[twin] == node && --places <= 0) return twin;
    }
    return none;
}

bool Board::met(const Need& need, int node) const {
    if (node == need.waived_on) return true;
    int missing = need.least;
    for (const int option : need.options) {
        ++work;
        const int host = nodes_[option];
        const bool serves =
            host == undecided || (host >= 0 && (!need.sites || (*need.sites)[host] == (*need.sites)[node]));
        if (serves && --missing == 0) return true;
    }
    return false;
}

bool Board::needs_met(int unit, int node) const {
    return std::ranges::all_of(problem_.units[unit].needs,
                               [&](int need) { return met(problem_.needs[need], node); });
}

int Board::let_down_by(int unit) const {
    for (const int index : problem_.units[unit].needed_by) {
        ++work;
        const Need& need = problem_.needs[index];
        if (nodes_[need.unit] >= 0 && !met(need, nodes_[need.unit])) return need.unit;
    }
    return none;
}

std::vector<int> losses(const Problem& problem, const Board& board, const std::vector<int>& units) {
    std::vector<int> lost(problem.levels);
    for (const int unit : units) lost[problem.units[unit].level] += board.node_of(unit) == none;
    return lost;
}

}  // namespace sharedroot::policy
