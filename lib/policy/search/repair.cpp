#include <random>

#include "policy/search/problem.h"

namespace sharedroot::policy {
namespace {

class Repair {
public:
    Repair(const Problem& problem, Board& board, const std::vector<int>& units)
        : problem_(problem),
          board_(board),
          units_(units),
          weights_(problem.units.size(), 1),
          guarded_(problem.units.size()) {}

    void run(std::int64_t budget) {
        std::vector<int> best = board_.nodes(), least_lost = losses(problem_, board_, units_);
        for (const std::int64_t limit = board_.work + budget; board_.work < limit;) {
            std::vector<int> stopped;
            for (const int unit : units_)
                if (board_.node_of(unit) == none) stopped.push_back(unit);
            board_.work += std::ssize(units_) / 4;
            if (stopped.empty()) break;
            push_in(stopped[random_() % stopped.size()]);
            if (auto lost = losses(problem_, board_, units_); lost < least_lost) {
                least_lost = std::move(lost);
                best = board_.nodes();
            }
        }
        board_.load(best);
        while (send_home()) {
        }
    }

private:
    /// A unit that keeps being stopped grows heavier, so that the search learns to push others instead.
    void push_in(int unit) {
        ++weights_[unit];
        int best = none;
        std::int64_t least = 0;
        for (const int node : problem_.units[unit].nodes) {
            const bool possible = attempt(unit, node);
            const std::int64_t cost = 4 * cost_ + static_cast<int>(random_() % 4);
            undo();
            if (possible && (best == none || cost < least)) best = node, least = cost;
        }
        if (best != none && !attempt(unit, best)) undo();
    }

    bool attempt(int unit, int node) {
        trail_.clear();
        cost_ = 0;
        ++attempt_;
        return place(unit, node, 0) && std::ranges::all_of(trail_, [&](const auto& change) {
                   const int host = board_.node_of(change.first);
                   return host == none || board_.needs_met(change.first, host);
               });
    }

    void undo() {
        for (; !trail_.empty(); trail_.pop_back()) board_.put(trail_.back().first, trail_.back().second);
    }

    void move(int unit, int node) {
        trail_.emplace_back(unit, board_.node_of(unit));
        board_.put(unit, node);
    }

    bool fixed(int unit) const { return problem_.units[unit].pinned || guarded_[unit] == attempt_; }

    /// Stops a unit and all that then cannot run. False if one of them must not be stopped.
    bool evict(int unit) {
        for (std::vector<int> pending{unit}; !pending.empty();) {
            const int next =
                board_.node_of(pending.back()) == none ? board_.let_down_by(pending.back()) : pending.back();
            if (next == none) {
                pending.pop_back();
                continue;
            }
            if (fixed(next)) return false;
            cost_ += weights_[next];
            move(next, none);
            pending.push_back(next);
        }
        return true;
    }

    /// The lightest resident whose leaving helps, preferring one that frees enough by itself.
    int victim_for_room(int unit, int node) {
        const Amounts &size = board_.size_of(unit), &room = board_.room(node);
        int best = none;
        std::int64_t least = 0;
        board_.work += std::ssize(board_.residents(node));
        for (const int resident : board_.residents(node)) {
            const Amounts& freed = board_.size_of(resident);
            bool helps = false, enough = true;
            for (std::size_t kind = 0; kind < size.size(); ++kind) {
                if (size[kind] == 0 || size[kind] <= room[kind]) continue;
                const std::int64_t amount = kind < freed.size() ? freed[kind] : 0;
                helps |= amount > 0;
                enough &= size[kind] <= room[kind] + amount;
            }
            if (!helps || fixed(resident)) continue;
            const std::int64_t cost = weights_[resident] * (enough ? 4 : 8) + static_cast<int>(random_() % 4);
            if (best == none || cost < least) best = resident, least = cost;
        }
        return best;
    }

    bool place(int unit, int node, int depth) {
        constexpr int deepest = 64;
        if (depth > deepest || (board_.node_of(unit) != none && !evict(unit))) return false;
        while (!board_.has_room(unit, node)) {
            int victim = board_.obstacle(unit, node);
            if (victim == none) victim = victim_for_room(unit, node);
            if (victim == none || !evict(victim)) return false;
        }
        move(unit, node);
        guarded_[unit] = attempt_;
        return std::ranges::all_of(problem_.units[unit].needs, [&](int index) {
            const Need& need = problem_.needs[index];
            return board_.met(need, node) || (need.sites && fetch(need, node, depth));
        });
    }

    /// Brings one of a need's options to the node, a stopped one if there is any.
    bool fetch(const Need& need, int node, int depth) {
        int chosen = none;
        for (const int option : need.options)
            if (!fixed(option) && std::ranges::count(problem_.units[option].nodes, node) > 0 &&
                (chosen == none || board_.node_of(option) == none))
                chosen = option;
        return chosen != none && place(chosen, node, depth + 1);
    }

    /// Takes back the moves that turn out not to be needed.
    bool send_home() {
        bool any = false;
        for (const int unit : units_) {
            const int node = board_.node_of(unit), home = problem_.units[unit].home;
            if (node == none || home == node || home != problem_.units[unit].nodes.front()) continue;
            if (!board_.has_room(unit, home) || !board_.needs_met(unit, home)) continue;
            board_.put(unit, home);
            if (board_.let_down_by(unit) == none)
                any = true;
            else
                board_.put(unit, node);
        }
        return any;
    }

    const Problem& problem_;
    Board& board_;
    const std::vector<int>& units_;
    std::vector<std::int64_t> weights_, guarded_;
    std::vector<std::pair<int, int>> trail_;  ///< Units with the nodes that they had.
    std::int64_t cost_ = 0, attempt_ = 0;
    std::minstd_rand random_;  ///< Its sequence is fixed by the standard, so one input has one answer.
};

}  // namespace

void repair(const Problem& problem, Board& board, const std::vector<int>& units, std::int64_t budget) {
    Repair(problem, board, units).run(budget);
}

}  // namespace sharedroot::policy
