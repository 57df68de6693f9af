#include "policy/transition/graph.h"

#include <algorithm>
#include <map>

namespace sharedroot::policy {

int Graph::add_vertex() {
    incoming_.emplace_back();
    outgoing_.emplace_back();
    return static_cast<int>(incoming_.size()) - 1;
}

void Graph::add_edge(int from, int to, Weight weight, int line) {
    incoming_[to].push_back(static_cast<int>(edges_.size()));
    outgoing_[from].push_back(static_cast<int>(edges_.size()));
    edges_.push_back({from, to, weight, line});
}

std::vector<int> Graph::predecessors(int vertex) const {
    std::vector<int> found;
    for (const int edge : incoming_[vertex])
        if (!edges_[edge].cut) found.push_back(edges_[edge].from);
    return found;
}

/// When the sort is stuck, every waiting vertex waits for another, so walking back must come round.
std::vector<int> Graph::find_cycle(int from, const std::vector<int>& waiting) const {
    std::vector<int> path;
    std::map<int, std::ptrdiff_t> reached_at;
    while (reached_at.emplace(from, path.size()).second) {
        path.push_back(*std::ranges::find_if(
            incoming_[from], [&](int edge) { return !edges_[edge].cut && waiting[edges_[edge].from] > 0; }));
        from = edges_[path.back()].from;
    }
    path.erase(path.begin(), path.begin() + reached_at[from]);
    std::ranges::stable_sort(
        path, {}, [&](int edge) { return std::pair(edges_[edge].weight, edges_[edge].line == 0); });
    return path;
}

std::vector<int> Graph::sort(const std::function<void(std::span<const Edge>)>& on_cycle) {
    std::vector<int> order, waiting;
    for (const auto& edges : incoming_) {
        if (edges.empty()) order.push_back(static_cast<int>(waiting.size()));
        waiting.push_back(static_cast<int>(edges.size()));
    }
    const auto release = [&](const Edge& edge) {
        if (--waiting[edge.to] == 0) order.push_back(edge.to);
    };
    int stuck = 0;
    for (std::size_t next = 0; next < incoming_.size(); ++next) {
        while (next == order.size()) {
            while (waiting[stuck] == 0) ++stuck;
            const std::vector<int> path = find_cycle(stuck, waiting);
            std::vector<Edge> cycle(path.size());
            std::ranges::transform(path, cycle.begin(), [&](int edge) { return edges_[edge]; });
            on_cycle(cycle);
            edges_[path.front()].cut = true;
            release(cycle.front());
        }
        for (const int edge : outgoing_[order[next]])
            if (!edges_[edge].cut) release(edges_[edge]);
    }
    return order;
}

}  // namespace sharedroot::policy
