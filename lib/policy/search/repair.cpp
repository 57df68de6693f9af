#include <random>

#include "policy/search/problem.h"

namespace sharedroot::policy {
namespace {

class Repair {
public:
    Repair(const Problem& problem, PartialPlacement& placement, const std::vector<int>& instances)
        : problem_(problem),
          placement_(placement),
          instances_(instances),
          weights_(problem.instances.size(), 1),
          guarded_(problem.instances.size()) {}

    void run(std::int64_t budget) {
        std::vector<int> best = placement_.nodes(), least_lost = losses(problem_, placement_, instances_);
        for (const std::int64_t limit = placement_.work + budget; placement_.work < limit;) {
            std::vector<int> stopped;
            for (const int instance : instances_)
                if (placement_.node_of(instance) == none) stopped.push_back(instance);
            placement_.work += std::ssize(instances_) / 4;
            if (stopped.empty()) break;
            push_in(stopped[random_() % stopped.size()]);
            if (auto lost = losses(problem_, placement_, instances_); lost < least_lost) {
                least_lost = std::move(lost);
                best = placement_.nodes();
            }
        }
        placement_.load(best);
        while (send_home()) {
        }
    }

private:
    /// An instance that keeps being stopped grows heavier, so that the search learns to push others instead.
    void push_in(int instance) {
        ++weights_[instance];
        int best = none;
        std::int64_t least = 0;
        for (const int node : problem_.instances[instance].nodes) {
            const bool possible = attempt(instance, node);
            const std::int64_t cost = 4 * cost_ + static_cast<int>(random_() % 4);
            undo();
            if (possible && (best == none || cost < least)) best = node, least = cost;
        }
        if (best != none && !attempt(instance, best)) undo();
    }

    bool attempt(int instance, int node) {
        trail_.clear();
        cost_ = 0;
        ++attempt_;
        return place(instance, node, 0) && std::ranges::all_of(trail_, [&](const auto& change) {
                   const int host = placement_.node_of(change.first);
                   return host == none || placement_.dependencies_met(change.first, host);
               });
    }

    void undo() {
        for (; !trail_.empty(); trail_.pop_back()) placement_.put(trail_.back().first, trail_.back().second);
    }

    void move(int instance, int node) {
        trail_.emplace_back(instance, placement_.node_of(instance));
        placement_.put(instance, node);
    }

    bool fixed(int instance) const {
        return problem_.instances[instance].pinned || guarded_[instance] == attempt_;
    }

    /// Stops an instance and all that then cannot run. False if one of them must not be stopped.
    bool evict(int instance) {
        for (std::vector<int> pending{instance}; !pending.empty();) {
            const int next = placement_.node_of(pending.back()) == none
                                 ? placement_.let_down_by(pending.back())
                                 : pending.back();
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
    int victim_for_room(int instance, int node) {
        const Amounts &size = placement_.size_of(instance), &room = placement_.room(node);
        int best = none;
        std::int64_t least = 0;
        placement_.work += std::ssize(placement_.residents(node));
        for (const int resident : placement_.residents(node)) {
            const Amounts& freed = placement_.size_of(resident);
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

    bool place(int instance, int node, int depth) {
        constexpr int deepest = 64;
        if (depth > deepest || (placement_.node_of(instance) != none && !evict(instance))) return false;
        while (!placement_.has_room(instance, node)) {
            int victim = placement_.obstacle(instance, node);
            if (victim == none) victim = victim_for_room(instance, node);
            if (victim == none || !evict(victim)) return false;
        }
        move(instance, node);
        guarded_[instance] = attempt_;
        return std::ranges::all_of(problem_.instances[instance].needs, [&](int index) {
            const Dependency& dependency = problem_.needs[index];
            return placement_.met(dependency, node) || (dependency.sites && fetch(dependency, node, depth));
        });
    }

    /// Brings one of a need's options to the node, a stopped one if there is any.
    bool fetch(const Dependency& dependency, int node, int depth) {
        int chosen = none;
        for (const int option : dependency.options)
            if (!fixed(option) && std::ranges::count(problem_.instances[option].nodes, node) > 0 &&
                (chosen == none || placement_.node_of(option) == none))
                chosen = option;
        return chosen != none && place(chosen, node, depth + 1);
    }

    /// Takes back the moves that turn out not to be needed.
    bool send_home() {
        bool any = false;
        for (const int instance : instances_) {
            const int node = placement_.node_of(instance), home = problem_.instances[instance].home;
            if (node == none || home == node || home != problem_.instances[instance].nodes.front()) continue;
            if (!placement_.has_room(instance, home) || !placement_.dependencies_met(instance, home))
                continue;
            placement_.put(instance, home);
            if (placement_.let_down_by(instance) == none)
                any = true;
            else
                placement_.put(instance, node);
        }
        return any;
    }

    const Problem& problem_;
    PartialPlacement& placement_;
    const std::vector<int>& instances_;
    std::vector<std::int64_t> weights_, guarded_;
    std::vector<std::pair<int, int>> trail_;  ///< Units with the nodes that they had.
    std::int64_t cost_ = 0, attempt_ = 0;
    std::minstd_rand random_;  ///< Its sequence is fixed by the standard, so one input has one answer.
};

}  // namespace

void repair(const Problem& problem, PartialPlacement& placement, const std::vector<int>& instances,
            std::int64_t budget) {
    Repair(problem, placement, instances).run(budget);
}

}  // namespace sharedroot::policy
