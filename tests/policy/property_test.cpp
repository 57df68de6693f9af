#include <random>
#include <set>

#include "cib.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

using Hosts = std::vector<int>;  // By resource; none if stopped.
constexpr int node_count = 3, size = 6, seeds = 1200;

// On odd seeds, the first two resources are a group and the last two are instances of one clone.
constexpr int head = 0, tail = 1, replica = size - 2, twin = size - 1;

/// A random cluster, with a reading of its mandatory constraints that shares nothing with the engine's.
struct World {
    explicit World(int seed) : random(seed), nested(seed % 2 == 1) {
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
        if (nested) nest();
        for (int tries = 0; tries < 40; ++tries) {
            Hosts changed = hosts;
            changed[roll(size)] = roll(node_count);
            if (legal(changed)) hosts = changed;
        }
        lost = roll(2) == 0 ? none : roll(node_count);
    }

    int roll(int sides) { return static_cast<int>(random() % sides); }
    bool cloned(int r) const { return nested && r >= replica; }
    std::string id(int r) const { return "r" + std::to_string(cloned(r) ? replica : r); }

    /// What a constraint names: the group stands for its member `via`.
    std::string name(int r, int via) const {
        return cloned(r) ? "clone" : nested && r == via ? "group" : id(r);
    }

    void nest() {
        for (auto* list : {&with, &apart, &after})
            std::erase_if(*list, [](auto p) {
                return p.first == twin || p.second == twin || std::max(p.first, p.second) == tail;
            });
        priority[tail] = priority[head];
        priority[twin] = priority[replica];
        demand[twin] = demand[replica];
        location[twin] = location[replica];
    }

    /// The resources that a constraint on `r` speaks of.
    std::vector<int> alike(int r) const { return cloned(r) ? std::vector{replica, twin} : std::vector{r}; }

    bool runs(const Hosts& at, int r, int node = none) const {
        return std::ranges::any_of(alike(r),
                                   [&](int one) { return node == none ? at[one] != none : at[one] == node; });
    }

    /// Whether `holds(node, other)` wherever the first resource of a pair runs.
    bool for_all(const Hosts& at, const std::vector<std::pair<int, int>>& list, auto holds) const {
        for (const auto& [r, other] : list)
            for (const int one : alike(r))
                if (at[one] != none && !holds(at[one], other)) return false;
        return true;
    }

    bool ordered(const Hosts& at) const {
        return (!nested || at[tail] == none || at[tail] == at[head]) &&
               for_all(at, after, [&](int, int first) { return runs(at, first); });
    }

    /// What must hold between any two steps.
    bool safe(const Hosts& at) const {
        std::vector<int> room = capacity;
        for (int r = 0; r < size; ++r) {
            if (at[r] == none) continue;
            room[at[r]] -= demand[r];
            if (location[r][at[r]] < 0 || room[at[r]] < 0) return false;
        }
        return (!nested || at[twin] == none || at[twin] != at[replica]) &&
               for_all(at, apart, [&](int node, int other) { return !runs(at, other, node); });
    }

    bool legal(const Hosts& at) const {
        return safe(at) && std::ranges::count(at, lost == none ? node_count : lost) == 0 && ordered(at) &&
               for_all(at, with, [&](int node, int other) { return runs(at, other, node); });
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
        std::vector<std::string> texts;
        for (int r = 0; r < size; ++r) {
            if (hosts[r] != none) cib.ran(id(r), cib.nodes[hosts[r]]);
            if (cloned(r) && r == twin) continue;
            texts.push_back(
                primitive(id(r), {{"priority", std::to_string(priority[r])}, {"resource-stickiness", "1000"}},
                          pairs("utilization", {{"cpu", std::to_string(demand[r])}})));
            for (int node = 0; node < node_count; ++node)
                cib.locate(name(r, head), cib.nodes[node], location[r][node]);
        }
        if (nested) {
            texts[head] = holder("group", "group", texts[head] + std::exchange(texts[tail], ""));
            texts[replica] = holder("clone", "clone", texts[replica], {{"clone-max", "2"}});
        }
        cib.resources = joined(texts, "");
        for (int node = 0; node < node_count; ++node)
            cib.capacity[cib.nodes[node]] = std::to_string(capacity[node]);
        for (const auto& [r, other] : with) cib.colocate(name(r, head), name(other, tail), infinity);
        for (const auto& [r, other] : apart) cib.colocate(name(r, head), name(other, head), -infinity);
        for (const auto& [r, other] : after) cib.order(name(other, tail), name(r, head));
        Cluster read = cib.read();
        if (lost != none) lose_nodes(read, {lost});
        return read;
    }

    /// Of the resources that an instance may be, the one that is on `node`; none if there is no such.
    int resource_at(const Instance& instance, int node) const {
        for (int r = 0; r < size; ++r)
            if (id(r) == instance.resource->id && hosts[r] == node) return r;
        return none;
    }

    /// Takes the steps in a random order that the graph allows, checking each.
    void carry_out(const Plan& plan) {
        const std::vector<Step>& steps = plan.transition.steps;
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
                const int stopped = resource_at(plan.state.instances[step.instance], step.node);
                ASSERT_NE(stopped, none);
                hosts[stopped] = none;
                for (const auto& [r, first] : after)
                    ASSERT_FALSE(id(first) == id(stopped) && runs(hosts, r) && !runs(hosts, first));
                ASSERT_FALSE(nested && stopped == head && hosts[tail] != none);
            } else if (step.action == Step::Action::start) {
                const int started = resource_at(plan.state.instances[step.instance], none);
                ASSERT_TRUE(fenced && started != none);
                for (const auto& [r, first] : after)
                    ASSERT_FALSE(id(r) == id(started) && !runs(hosts, first));
                ASSERT_FALSE(nested && started == tail && hosts[head] != step.node);
                hosts[started] = step.node;
            }
            ASSERT_TRUE(safe(hosts));
        }
    }

    std::minstd_rand random;
    bool nested;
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
        ASSERT_NO_FATAL_FAILURE(world.carry_out(now.plan));
        EXPECT_TRUE(world.legal(world.hosts));
        EXPECT_EQ(world.running(world.hosts), world.brute_force());
        EXPECT_TRUE(now.plan.proven_best);
    }
}

TEST(Properties, PlanningAgainSettles) {
    // The descent weighs where things run now, so one plan can give the next a reason to move. Seed 526
    // would do so for ever.
    constexpr int patience = 5;
    for (int seed = 1; seed <= seeds; ++seed) {
        Cluster cluster = World(seed).cluster();
        for (int round = 0; round < patience; ++round) cluster = apply_plan(make_plan(cluster));
        EXPECT_THAT(Planned(cluster).steps(), testing::IsEmpty()) << seed;
    }
}

TEST(Properties, TheAftermathIsWhereTheStepsLead) {
    for (int seed = 1; seed <= seeds; ++seed) {
        World world(seed);
        const Planned now(world.cluster());
        world.carry_out(now.plan);
        const Planned next(apply_plan(now.plan));
        std::multiset<std::pair<std::string, int>> expected, found;
        for (int r = 0; r < size; ++r)
            if (world.hosts[r] != none) expected.emplace(world.id(r), world.hosts[r]);
        for (const Instance& instance : next.plan.state.instances)
            if (instance.is(Resource::Kind::primitive) && instance.home() != none)
                found.emplace(instance.resource->id, instance.home());
        ASSERT_EQ(found, expected) << seed;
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
