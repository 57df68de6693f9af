#include "policy/search/problem.h"

namespace sharedroot::policy {
namespace {

/// Beyond this, branch and bound neither finishes nor helps.
constexpr std::size_t most_units = 2000;

/// Less is better. Each part only grows as units are decided.
struct Cost {
    std::vector<int> lost;
    int moves = 0;
    std::int64_t regret = 0;  ///< Score forgone, against the best that each unit could have.

    auto operator<=>(const Cost&) const = default;
};

class BranchAndBound {
public:
    BranchAndBound(const Problem& problem, Board& board, std::vector<int> units, bool counts_only)
        : problem_(problem),
          board_(board),
          order_(std::move(units)),
          counts_only_(counts_only),
          best_nodes_(board.nodes()) {
        // What is important or hard to place comes first, so that bad branches end early.
        std::ranges::stable_sort(order_, {}, [&](int unit) {
            const Unit& facts = problem.units[unit];
            return std::tuple(!facts.pinned, facts.level, board.node_of(unit) != none, facts.nodes.size());
        });
        cost_.lost.resize(problem.levels);
    }

    bool run(std::int64_t budget) {
        if (order_.size() > most_units) return false;
        for (const int unit : order_) board_.put(unit, Board::undecided);
        for (const int unit : order_) decide(unit, best_nodes_[unit]);
        best_ = cost_;
        cost_ = {std::vector<int>(problem_.levels)};
        for (const int unit : order_) board_.put(unit, Board::undecided);
        limit_ = board_.work + budget;
        descend(0);
        const bool finished = board_.work < limit_;
        board_.load(best_nodes_);
        return finished;
    }

private:
    std::int64_t regret(int unit, int node) const {
        const Scores& scores = problem_.situation.items[unit].scores;
        const Unit& facts = problem_.units[unit];
        Score best = 0;
        for (const int allowed : facts.nodes) best = std::max(best, scores[allowed]);
        std::int64_t regret = best - (node == none ? 0 : scores[node]);
        for (const Affinity& preference : facts.preferences) {
            const int other = board_.node_of(preference.other);
            if (other == Board::undecided) continue;
            const bool together =
                node != none && other != none && (*preference.sites)[node] == (*preference.sites)[other];
            if (together != (preference.score > 0)) regret += std::abs(preference.score);
        }
        board_.work += std::ssize(facts.nodes) + std::ssize(facts.preferences);
        return regret;
    }

    void decide(int unit, int node) {
        const Unit& facts = problem_.units[unit];
        cost_.lost[facts.level] += node == none;
        if (!counts_only_) {
            cost_.moves += facts.home != none && node != facts.home;
            cost_.regret += regret(unit, node);
        }
        board_.put(unit, node);
    }

    void try_node(std::size_t depth, int unit, int node) {
        const auto [moves, regret] = std::pair(cost_.moves, cost_.regret);
        decide(unit, node);
        // Nodes are tried in name order among equals, so the first of this search's own answers wins a tie.
        const bool promising = cost_ < best_ || (!counts_only_ && !found_ && cost_ == best_);
        if (promising && board_.let_down_by(unit) == none) descend(depth + 1);
        board_.put(unit, Board::undecided);
        cost_.lost[problem_.units[unit].level] -= node == none;
        cost_.moves = moves;
        cost_.regret = regret;
    }

    void descend(std::size_t depth) {
        if (depth == order_.size()) {
            best_ = cost_;
            best_nodes_ = board_.nodes();
            found_ = true;
            return;
        }
        const int unit = order_[depth];
        const Unit& facts = problem_.units[unit];
        for (const int node : facts.nodes) {
            if (++board_.work >= limit_ || cost_ > best_) return;
            if ((!problem_.situation.items[unit].managed || board_.has_room(unit, node)) &&
                board_.needs_met(unit, node))
                try_node(depth, unit, node);
        }
        if (!facts.pinned || best_nodes_[unit] == none) try_node(depth, unit, none);
    }

    const Problem& problem_;
    Board& board_;
    std::vector<int> order_;
    bool counts_only_, found_ = false;
    std::vector<int> best_nodes_;
    Cost cost_, best_;
    std::int64_t limit_ = 0;
};

}  // namespace

bool run_most(const Problem& problem, Board& board, const std::vector<int>& units, std::int64_t budget) {
    return BranchAndBound(problem, board, units, true).run(budget);
}

void disturb_least(const Problem& problem, Board& board, const std::vector<int>& units, std::int64_t budget) {
    BranchAndBound(problem, board, units, false).run(budget);
}

}  // namespace sharedroot::policy
