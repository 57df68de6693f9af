#include "policy/search/problem.h"

namespace sharedroot::policy {
namespace {

/// Beyond this, branch and bound neither finishes nor helps.
constexpr std::size_t most_instances = 2000;

/// Less is better. Each part only grows as instances are decided.
struct Cost {
    std::vector<int> lost;
    int moves = 0;
    std::int64_t regret = 0;  ///< Score forgone, against the best that each instance could have.

    auto operator<=>(const Cost&) const = default;
};

class BranchAndBound {
public:
    BranchAndBound(const Problem& problem, PartialPlacement& placement, std::vector<int> instances,
                   bool counts_only)
        : problem_(problem),
          placement_(placement),
          order_(std::move(instances)),
          counts_only_(counts_only),
          best_nodes_(placement.nodes()) {
        // What is important or hard to place comes first, so that bad branches end early.
        std::ranges::stable_sort(order_, {}, [&](int instance) {
            const SearchInstance& facts = problem.instances[instance];
            return std::tuple(!facts.pinned, facts.level, placement.node_of(instance) != none,
                              facts.nodes.size());
        });
        cost_.lost.resize(problem.levels);
    }

    bool run(std::int64_t budget) {
        if (order_.size() > most_instances) return false;
        for (const int instance : order_) placement_.put(instance, PartialPlacement::undecided);
        for (const int instance : order_) decide(instance, best_nodes_[instance]);
        best_ = cost_;
        cost_ = {std::vector<int>(problem_.levels)};
        for (const int instance : order_) placement_.put(instance, PartialPlacement::undecided);
        limit_ = placement_.work + budget;
        descend(0);
        const bool finished = placement_.work < limit_;
        placement_.load(best_nodes_);
        return finished;
    }

private:
    std::int64_t regret(int instance, int node) const {
        const Scores& scores = problem_.state.instances[instance].scores;
        const SearchInstance& facts = problem_.instances[instance];
        Score best = 0;
        for (const int allowed : facts.nodes) best = std::max(best, scores[allowed]);
        std::int64_t regret = best - (node == none ? 0 : scores[node]);
        for (const SearchColocation& preference : facts.preferences) {
            const int other = placement_.node_of(preference.other);
            if (other == PartialPlacement::undecided) continue;
            const bool together =
                node != none && other != none && (*preference.sites)[node] == (*preference.sites)[other];
            if (together != (preference.score > 0)) regret += std::abs(preference.score);
        }
        placement_.work += std::ssize(facts.nodes) + std::ssize(facts.preferences);
        return regret;
    }

    void decide(int instance, int node) {
        const SearchInstance& facts = problem_.instances[instance];
        cost_.lost[facts.level] += node == none;
        if (!counts_only_) {
            cost_.moves += facts.home != none && node != facts.home;
            cost_.regret += regret(instance, node);
        }
        placement_.put(instance, node);
    }

    void try_node(std::size_t depth, int instance, int node) {
        const auto [moves, regret] = std::pair(cost_.moves, cost_.regret);
        decide(instance, node);
        // Nodes are tried in name order among equals, so the first of this search's own answers wins a tie.
        const bool promising = cost_ < best_ || (!counts_only_ && !found_ && cost_ == best_);
        if (promising && placement_.let_down_by(instance) == none) descend(depth + 1);
        placement_.put(instance, PartialPlacement::undecided);
        cost_.lost[problem_.instances[instance].level] -= node == none;
        cost_.moves = moves;
        cost_.regret = regret;
    }

    void descend(std::size_t depth) {
        if (depth == order_.size()) {
            best_ = cost_;
            best_nodes_ = placement_.nodes();
            found_ = true;
            return;
        }
        const int instance = order_[depth];
        const SearchInstance& facts = problem_.instances[instance];
        for (const int node : facts.nodes) {
            if (++placement_.work >= limit_ || cost_ > best_) return;
            if ((!problem_.state.instances[instance].managed || placement_.has_room(instance, node)) &&
                placement_.dependencies_met(instance, node))
                try_node(depth, instance, node);
        }
        if (!facts.pinned || best_nodes_[instance] == none) try_node(depth, instance, none);
    }

    const Problem& problem_;
    PartialPlacement& placement_;
    std::vector<int> order_;
    bool counts_only_, found_ = false;
    std::vector<int> best_nodes_;
    Cost cost_, best_;
    std::int64_t limit_ = 0;
};

}  // namespace

bool run_most(const Problem& problem, PartialPlacement& placement, const std::vector<int>& instances,
              std::int64_t budget) {
    return BranchAndBound(problem, placement, instances, true).run(budget);
}

void disturb_least(const Problem& problem, PartialPlacement& placement, const std::vector<int>& instances,
                   std::int64_t budget) {
    BranchAndBound(problem, placement, instances, false).run(budget);
}

}  // namespace sharedroot::policy
