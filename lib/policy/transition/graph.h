#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace sharedroot::policy {

/// A directed graph that is sorted even if it has cycles.
class Graph {
public:
    /// How much is lost by ignoring an edge, least first.
    enum class Weight : std::uint8_t { tidy, optional, mandatory };

    struct Edge {
        int from, to;
        Weight weight;
        int line;
        bool cut = false;
    };

    int add_vertex();
    void add_edge(int from, int to, Weight weight, int line = 0);
    std::size_t edge_count() const { return edges_.size(); }

    /// Vertices after all that lead to them. Each cycle is shown to `on_cycle`, lightest edge first, and
    /// that edge is cut.
    std::vector<int> sort(const std::function<void(std::span<const Edge>)>& on_cycle);

    /// Along edges that are not cut.
    std::vector<int> predecessors(int vertex) const;

private:
    std::vector<int> find_cycle(int from, const std::vector<int>& waiting) const;

    std::vector<Edge> edges_;
    std::vector<std::vector<int>> incoming_, outgoing_;
};

}  // namespace sharedroot::policy
