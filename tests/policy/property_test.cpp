#include <random>

#include "cib.h"

namespace sharedroot::policy {
namespace {

using Hosts = std::vector<int>;  // By resource; none if stopped.
constexpr int node_count = 3, size = 6, seeds = 600;

/// A random cluster, with a reading of its mandatory constraints that shares nothing with the engine's.
struct World {
    explicit World(int seed) : random(seed) {
        for (int node = 0; node < node_count; ++node) capacity.push_back(2 + roll(5));
        for (int r = 0; r < size; ++r) {
            demand.push_back(roll(4));
            priority.push_back(roll(4) == 0);
            auto& scores = location.emplace_back();
            for (int node = 0; node < node_count; ++node)
                scores.push_back(roll(4) == 0 ? -infinity : 10 * roll(5));
            for (int other = 0; other < size; ++other) {
                if (other != r && roll(14) == 0) with.emplace_back(r, other);
                if (other != r && roll(10) == 0) apart.emplace_back(r, other);
                if (other < r && roll(8) == 0) after.emplace_back(r, other);
            }
        }
        for (int tries = 0; tries < 40; ++tries) {
            Hosts changed = hosts;
            changed[roll(size)] = roll(node_count);
            if (legal(changed)) hosts = changed;
        }
        lost = roll(2) == 0 ? none : roll(node_count);
    }

    int roll(int sides) { return static_cast<int>(random() % sides); }
    static std::string id(int r) { return "r" + std::to_string(r); }

    /// What must hold between any two steps.
    bool safe(const Hosts& at) const {
        std::vector<int> room = capacity;
        for (int r = 0; r < size; ++r) {
            if (at[r] == none) continue;
            room[at[r]] -= demand[r];
            if (location[r][at[r]] < 0 || room[at[r]] < 0) return false;
        }
        return std::ranges::none_of(
            apart, [&](auto p) { return at[p.first] != none && at[p.first] == at[p.second]; });
    }

    bool legal(const Hosts& at) const {
        return safe(at) && std::ranges::count(at, lost == none ? node_count : lost) == 0 &&
               std::ranges::all_of(
                   with, [&](auto p) { return at[p.first] == none || at[p.first] == at[p.second]; }) &&
               std::ranges::all_of(after,
                                   [&](auto p) { return at[p.first] == none || at[p.second] != none; });
    }

    std::pair<int, int> running(const Hosts& at) const {
        std::pair<int, int> counts;
        for (int r = 0; r < size; ++r) (priority[r] ? counts.first : counts.second) += at[r] != none;
        return counts;
    }

    std::pair<int, int> brute_force() const {
        std::pair<int, int> best;
        Hosts at(size);
        for (int code = 0; code < 1 << (2 * size); ++code) {
            for (int r = 0; r < size; ++r) at[r] = (code >> (2 * r) & 3) - 1;
            if (running(at) > best && legal(at)) best = running(at);
        }
        return best;
    }

    Cluster cluster() const {
        Cib cib{.nodes = {"A", "B", "C"},
                .options = {{"placement-strategy", "utilization"}, {"have-watchdog", "true"}}};
        for (int r = 0; r < size; ++r) {
            cib.resources +=
                primitive(id(r), {{"priority", std::to_string(priority[r])}, {"resource-stickiness", "1000"}},
                          pairs("utilization", {{"cpu", std::to_string(demand[r])}}));
            for (int node = 0; node < node_count; ++node)
                cib.locate(id(r), cib.nodes[node], location[r][node]);
            if (hosts[r] != none) cib.ran(id(r), cib.nodes[hosts[r]]);
        }
        for (int node = 0; node < node_count; ++node)
            cib.capacity[cib.nodes[node]] = std::to_string(capacity[node]);
        for (const auto& [r, other] : with) cib.colocate(id(r), id(other), infinity);
        for (const auto& [r, other] : apart) cib.colocate(id(r), id(other), -infinity);
        for (const auto& [r, other] : after) cib.order(id(other), id(r));
        Cluster read = cib.read();
        if (lost != none) lose_node(read, lost);
        return read;
    }

    /// Takes the steps in a random order that the graph allows, checking each.
    void carry_out(const std::vector<Step>& steps) {
        std::vector<bool> done(steps.size());
        bool fenced = lost == none;
        while (std::ranges::count(done, false) > 0) {
            const int next = roll(static_cast<int>(steps.size()));
            const Step& step = steps[next];
            if (done[next] || !std::ranges::all_of(step.after, [&](int before) { return done[before]; }))
                continue;
            done[next] = true;
            if (step.action == Step::Action::fence) {
                std::ranges::replace(hosts, step.node, none);
                fenced = true;
            } else if (step.action == Step::Action::stop) {
                ASSERT_EQ(hosts[step.item], step.node);
                for (const auto& [r, first] : after) ASSERT_FALSE(first == step.item && hosts[r] != none);
                hosts[step.item] = none;
            } else if (step.action == Step::Action::start) {
                ASSERT_TRUE(fenced && hosts[step.item] == none);
                for (const auto& [r, first] : after) ASSERT_FALSE(r == step.item && hosts[first] == none);
                hosts[step.item] = step.node;
            }
            ASSERT_TRUE(safe(hosts));
        }
    }

    std::minstd_rand random;
    std::vector<int> capacity, demand, priority;
    std::vector<std::vector<Score>> location;
    std::vector<std::pair<int, int>> with, apart, after;
    Hosts hosts = Hosts(size, none);
    int lost = none;
};

TEST(Properties, RunsAsManyAsBruteForceByStepsThatAreAllSafe) {
    for (int seed = 1; seed <= seeds; ++seed) {
        SCOPED_TRACE(seed);
        World world(seed);
        const Planned now(world.cluster());
        ASSERT_NO_FATAL_FAILURE(world.carry_out(now.plan.transition.steps));
        EXPECT_TRUE(world.legal(world.hosts));
        EXPECT_EQ(world.running(world.hosts), world.brute_force());
        EXPECT_TRUE(now.plan.proven_best);
    }
}

TEST(Properties, PlanningAgainSettles) {
    // The descent weighs where things run now, so one plan can give the next a reason to move. Seeds 449 and
    // 526 would do so for ever.
    constexpr int patience = 5;
    for (int seed = 1; seed <= seeds; ++seed) {
        Cluster cluster = World(seed).cluster();
        for (int round = 0; round < patience; ++round) cluster = aftermath(make_plan(cluster));
        EXPECT_THAT(Planned(cluster).steps(), testing::IsEmpty()) << seed;
    }
}

TEST(Properties, TheAftermathIsWhereTheStepsLead) {
    for (int seed = 1; seed <= seeds; ++seed) {
        World world(seed);
        const Planned now(world.cluster());
        world.carry_out(now.plan.transition.steps);
        const Planned next(aftermath(now.plan));
        for (int r = 0; r < size; ++r) ASSERT_EQ(next.plan.situation.items[r].home(), world.hosts[r]) << seed;
    }
}

TEST(Properties, TermsAddUpToEveryScore) {
    for (int seed = 1; seed <= seeds; ++seed) {
        const Planned now(World(seed).cluster());
        for (const Choice& choice : now.plan.assignment)
            for (int node = 0; node < node_count; ++node) {
                Score sum = 0;
                for (const Term& term : choice.scores.terms(node)) sum = add_scores(sum, term.points);
                ASSERT_EQ(sum, choice.scores[node]) << seed;
            }
    }
}

}  // namespace
}  // namespace sharedroot::policy
