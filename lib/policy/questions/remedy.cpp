#include "policy/questions/remedy.h"

#include <numeric>

#include "policy/questions/changes.h"
#include "policy/questions/what_if.h"

namespace sharedroot::policy {
namespace {

using Selection = std::vector<std::size_t>;

/// Steps to the next set of the same size among `count`, in lexical order.
bool next_selection(Selection& chosen, std::size_t count) {
    for (std::size_t i = chosen.size(); i-- > 0;)
        if (chosen[i] + chosen.size() - i < count) {
            std::iota(chosen.begin() + static_cast<std::ptrdiff_t>(i), chosen.end(), chosen[i] + 1);
            return true;
        }
    return false;
}

Selection first_of(std::size_t count) {
    Selection chosen(count);
    std::iota(chosen.begin(), chosen.end(), 0);
    return chosen;
}

class Finder {
public:
    Finder(const Plan& plan, const std::vector<Holdup>& chain)
        : plan_(plan), resource_(chain.front().resource), changes_(possible_changes(plan, chain)) {}

    std::optional<Remedy> run() const {
        // Counted in plans, not seconds, so that one input has one answer.
        const std::size_t size = plan_.state.instances.size() * plan_.state.nodes.size();
        std::size_t budget = std::clamp<std::size_t>(2'000'000 / (size + 1), 40, 2000);
        for (std::size_t count = 1; count <= changes_.size(); ++count) {
            std::optional<Remedy> best;
            Selection chosen = first_of(count);
            do {
                if (budget-- == 0) return best ? best : pare_down();
                std::optional<Remedy> remedy = attempt(chosen);
                if (!remedy) continue;
                remedy->fewest = true;
                if (remedy->costs.empty()) return remedy;
                if (!best || remedy->costs.size() < best->costs.size()) best = std::move(remedy);
            } while (next_selection(chosen, changes_.size()));
            if (best) return best;
        }
        return {};
    }

private:
    std::optional<Remedy> attempt(const Selection& chosen) const {
        Remedy remedy;
        Cluster cluster = plan_.state.cluster;
        Configuration& configuration = own_configuration(cluster);
        for (const std::size_t index : chosen) {
            changes_[index].apply(cluster, configuration);
            remedy.changes.push_back(changes_[index].text);
        }
        const Plan plan = make_plan(cluster, {.native = plan_.state.mode.native});
        remedy.sites = serving(plan, resource_);
        // For what runs nowhere, running is enough; promotion is the next question.
        if (serving(plan_, resource_).empty() ? remedy.sites.empty() : falls_short(plan, resource_))
            return {};
        remedy.costs = set_back(plan_, plan);
        return remedy;
    }

    /// Makes every change, and then takes back those that are not needed, the most drastic first.
    std::optional<Remedy> pare_down() const {
        Selection chosen = first_of(changes_.size());
        std::optional<Remedy> best = attempt(chosen);
        for (std::size_t i = chosen.size(); best && i-- > 0;) {
            Selection fewer = chosen;
            std::erase(fewer, i);
            if (auto remedy = attempt(fewer)) {
                best = std::move(remedy);
                chosen = std::move(fewer);
            }
        }
        return best;
    }

    const Plan& plan_;
    int resource_;
    std::vector<Change> changes_;
};

}  // namespace

std::optional<Remedy> find_remedy(const Plan& plan, const std::vector<Holdup>& chain) {
    return Finder(plan, chain).run();
}

}  // namespace sharedroot::policy
