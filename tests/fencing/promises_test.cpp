#include <gmock/gmock.h>

#include <algorithm>

#include "explorer.h"
#include "fencing/fence.h"
#include "fencing/join.h"
#include "fencing/leave.h"
#include "fencing/rekey.h"
#include "membership/verdict.h"

namespace sharedroot::test {
namespace {

using fencing::LunList;
using fencing::Reach;
using reservation::Dispatcher;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;
using enum Outcome;

constexpr auto type5 = reservation::Type::write_exclusive_registrants_only;
constexpr int old_session = 9;

constexpr Key key_of(int node) {
    return Key(0xa0000 + node);
}

constexpr Key new_key_of(int node) {
    return Key(0xb0000 + node);
}

/// Each node is a party, under its number, and may have its old key or its new one.
membership::Scope scope_for(int node, int victim) {
    constexpr int most_nodes = 8;
    membership::Scope scope{.victim = static_cast<membership::PartyId>(victim)};
    for (int each = 0; each <= most_nodes; ++each) {
        const membership::PartyId party = scope.roster.add({formatted("node{}", each)});
        for (const Key key : {key_of(each), new_key_of(each)}) scope.roster.claim(key, {party});
    }
    scope.roster.us = static_cast<membership::PartyId>(node);
    scope.roster.self.key = key_of(node);
    return scope;
}

/// The stock agents' way: preempt everywhere at once.
struct FenceWithoutArbitration : fencing::Fence {
    using Fence::Fence;
    bool arbitrate(const fencing::LunState& arbiter) override {
        preempt({arbiter});
        return true;
    }
};

/// A cluster whose nodes have all joined, what they now do, and the promises that must hold throughout.
struct Story : Scenario {
    Story(int nodes, int lun_count, int path_count = 1) : node_count(nodes) {
        paths = path_count;
        luns.resize(static_cast<std::size_t>(lun_count));
        for (sim::Lun& lun : luns) {
            for (int node = 1; node <= nodes; ++node)
                for (int path = 0; path < paths; ++path)
                    lun.registrations[nexus_of(node, path)] = key_of(node);
            if (nodes > 0) lun.reservation = {nexus_of(1, 0), type5};
        }
        check = [this](const World& world) { return broken_promise(world); };
    }
    Story(const Story&) = delete;

    template <class Protocol = fencing::Fence>
    void off(int node, int victim, int kills = 0) {
        victims[processes.size()] = victim;
        leaving.insert(victim);
        const auto body = [=, this](Dispatcher& io, const LunList& list) {
            membership::Scope scope = scope_for(node, victim);
            scope.states = fencing::survey(io, list, Reach::every_path);
            const auto judge = [&](const fencing::Survey& states) { return verdict_on(scope, states); };
            Protocol(io, {{key_of(node)}, judge, key_is_known_ours}).run(scope.states);
        };
        processes.push_back({node, body, kills});
    }

    /// `joined` counts the LUNs in this boot's record.
    void start(int node, std::size_t joined, int kills = 0) {
        const auto body = [=](Dispatcher& io, const LunList& list) {
            const LunList witnesses(list.begin(), list.begin() + static_cast<long>(joined));
            const fencing::Survey states = survey(io, list, Reach::every_path);
            fencing::require_not_fenced({states.begin(), states.begin() + static_cast<long>(joined)},
                                        key_of(node));
            join(io, states, witnesses, {key_of(node)});
        };
        processes.push_back({node, body, kills});
    }

    void stop(int node) {
        leaving.insert(node);
        processes.push_back({node, [=](Dispatcher& io, const LunList& list) {
                                 const fencing::Survey states = survey(io, list, Reach::every_path);
                                 leave(io, states, {key_of(node)}, must_stay(states, key_of(node), {}));
                             }});
    }

    void change_key(int node) {
        processes.push_back({node, [=](Dispatcher& io, const LunList& list) {
                                 const fencing::Survey states = survey(io, list, Reach::every_path);
                                 fencing::require_not_fenced(states, key_of(node));
                                 fencing::change_key(io, states, key_of(node), {new_key_of(node)});
                                 join(io, states, list, {new_key_of(node)});
                             }});
    }

    void new_session(int node, std::size_t lun) {
        luns[lun].registrations.erase(nexus_of(node, 0));
        luns[lun].registrations[nexus_of(node, old_session)] = key_of(node);
        if (luns[lun].reservation->holder == nexus_of(node, 0)) luns[lun].reservation->holder += old_session;
    }

    static bool keeps_all(const World& world, int node) {
        return std::ranges::all_of(world.luns,
                                   [&](const sim::Lun& lun) { return lun.count(key_of(node)) > 0; });
    }

    std::string broken_promise(const World& world) const {
        for (const auto& [process, victim] : victims) {
            if (world.outcomes[process] != succeeded) continue;
            for (const sim::Lun& lun : world.luns) {
                if (!lun.reservation || lun.count(key_of(victim)) + lun.count(new_key_of(victim)) > 0)
                    return "1, 4: a fenced node can write";
                if (world.finished() && undisturbed && lun.count(trial_key(key_of(victim))) > 0)
                    return "4: a fenced node kept its trial key";
            }
        }
        bool survivor = node_count == 0;
        for (int node = 1; node <= node_count; ++node) survivor |= keeps_all(world, node);
        if (!survivor && one_must_survive) return "2: the LUNs are split";
        for (std::size_t i = 0; i < luns.size(); ++i) {
            if (luns[i].reservation && !world.luns[i].reservation) return "5: a reservation lapsed";
            for (const auto& [nexus, key] : luns[i].registrations)
                if (!leaving.contains(nexus / 10) && !world.luns[i].registrations.contains(nexus))
                    return "5: a healthy node lost a path";
        }
        if (std::ranges::count(world.outcomes, timed_out) > 0) return "6: it went on until the deadline";
        return world.finished() && at_end ? at_end(world) : "";
    }

    std::set<std::vector<Outcome>> endings() const {
        const Exploration result = explore_all(*this);
        EXPECT_EQ(result.violation, "");
        std::printf("%zu states\n", result.states);
        return result.endings;
    }

    int node_count;
    std::map<std::size_t, int> victims;  ///< By process.
    std::set<int> leaving;
    bool key_is_known_ours = true;  ///< False where the array cannot tell.
    bool undisturbed = true, one_must_survive = true;
    std::function<std::string(const World&)> at_end;
};

const auto first_wins = ElementsAre(succeeded, failed), second_wins = ElementsAre(failed, succeeded);

class OnLuns : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(EveryInterleaving, OnLuns, testing::Values(1, 2, 3));

TEST_P(OnLuns, OfTwoRivalsExactlyOneWins) {
    Story story(2, GetParam(), 2);
    story.off(1, 2);
    story.off(2, 1);
    EXPECT_THAT(story.endings(), UnorderedElementsAre(first_wins, second_wins));
}

TEST_P(OnLuns, OfThreeInARingOneKeepsEveryLun) {
    Story story(3, GetParam());
    for (int node = 1; node <= 3; ++node) story.off(node, node % 3 + 1);
    for (const auto& ending : story.endings()) EXPECT_THAT(ending, Contains(succeeded));
}

TEST_P(OnLuns, TwoFencersOfOneVictimBothSucceed) {
    Story story(3, GetParam());
    story.off(2, 1);
    story.off(3, 1);
    EXPECT_THAT(story.endings(), ElementsAre(ElementsAre(succeeded, succeeded)));
}

TEST_P(OnLuns, RivalsOnUnreservedLunsStillHaveOneWinner) {
    Story story(2, GetParam());
    for (sim::Lun& lun : story.luns) lun.reservation.reset();
    story.off(1, 2);
    story.off(2, 1);
    EXPECT_THAT(story.endings(), UnorderedElementsAre(first_wins, second_wins));
}

TEST_P(OnLuns, AFencerKilledAfterAnyCommandWinsOrLosesWholeOnItsRetry) {
    Story story(2, GetParam());
    story.off(1, 2, 1);
    story.off(2, 1, 1);
    EXPECT_THAT(story.endings(), UnorderedElementsAre(first_wins, second_wins));
}

TEST_P(OnLuns, ARivalOnANewSessionWinsOrLosesWhole) {
    Story story(2, GetParam());
    for (std::size_t lun = 0; lun < story.luns.size(); ++lun) story.new_session(1, lun);
    story.off(1, 2);
    story.off(2, 1);
    EXPECT_THAT(story.endings(), UnorderedElementsAre(first_wins, second_wins));
}

TEST_P(OnLuns, NodesStartingTogetherAllSucceed) {
    Story story(0, GetParam());
    story.start(1, 0);
    story.start(2, 0);
    story.at_end = [](const World& world) {
        for (const sim::Lun& lun : world.luns)
            if (!lun.can_write(nexus_of(1, 0)) || !lun.can_write(nexus_of(2, 0)) ||
                lun.can_write(nexus_of(3, 0)))
                return "not joined";
        return "";
    };
    EXPECT_THAT(story.endings(), ElementsAre(ElementsAre(succeeded, succeeded)));
}

TEST_P(OnLuns, StopNeverSpoilsAFenceOfTheStoppingNode) {
    for (const int stopping : {1, 2}) {
        Story story(2, GetParam());
        story.off(3 - stopping, stopping);
        story.stop(stopping);
        EXPECT_THAT(story.endings(), UnorderedElementsAre(first_wins, ElementsAre(succeeded, succeeded)));
    }
}

TEST_P(OnLuns, ALatePathNeverUndoesAFence) {
    Story story(2, GetParam(), 2);
    story.luns.front().registrations.erase(nexus_of(2, 1));
    story.luns.back().registrations.erase(nexus_of(2, 1));
    story.off(1, 2);
    story.start(2, story.luns.size());
    EXPECT_THAT(story.endings(), UnorderedElementsAre(first_wins, ElementsAre(succeeded, succeeded)));
}

TEST(EveryInterleaving, AChangeOfKeyNeitherEscapesNorUndoesAFence) {
    for (const auto& [luns, paths] : {std::pair{1, 2}, {2, 1}}) {
        Story story(2, luns, paths);
        story.off(1, 2);
        story.change_key(2);
        for (const auto& ending : story.endings()) EXPECT_EQ(ending[0], succeeded);
    }
}

TEST(EveryInterleaving, RivalsThatMustProveTheirKeysStillHaveOneWinner) {
    Story story(2, 2);
    story.key_is_known_ours = false;
    story.off(1, 2);
    story.off(2, 1);
    EXPECT_THAT(story.endings(), UnorderedElementsAre(first_wins, second_wins));
}

TEST(EveryInterleaving, ANewSessionNeverUndoesAFenceEvenIfItsStartIsKilled) {
    Story story(2, 2);
    story.new_session(1, 1);
    story.undisturbed = false;
    story.off(2, 1);
    story.start(1, 2, 1);
    for (const auto& ending : story.endings()) EXPECT_EQ(ending[0], succeeded);
}

TEST(EveryInterleaving, ANewLunNeverUndoesAFence) {
    for (const std::size_t joined : {1, 2}) {
        Story story(2, static_cast<int>(joined) + 1);
        story.luns.back().registrations.erase(nexus_of(2, 0));
        story.off(1, 2);
        story.start(2, joined);
        for (const auto& ending : story.endings()) EXPECT_EQ(ending[0], succeeded);
    }
}

TEST(EveryInterleaving, ANodeMissingFromOneLunChangesNothing) {
    Story story(2, 3);
    story.luns[2].registrations.erase(nexus_of(2, 0));
    story.off(2, 1);
    story.leaving.clear();
    EXPECT_THAT(story.endings(), ElementsAre(ElementsAre(failed)));
}

TEST(TheSearch, FindsTheSplitWhenArbitrationIsTakenOut) {
    Story story(2, 2);
    story.off<FenceWithoutArbitration>(1, 2);
    story.off<FenceWithoutArbitration>(2, 1);
    EXPECT_THAT(explore_all(story).violation, HasSubstr("the LUNs are split"));
}

TEST(TheSearch, FindsTheUndoneFenceWhenTheTrialKeyIsTakenOut) {
    Story story(2, 1);
    story.off(1, 2);
    story.processes.push_back({2, [](Dispatcher& io, const LunList& list) {
                                   fencing::Survey states = survey(io, list, Reach::every_path);
                                   require_not_fenced(states, key_of(2));
                                   register_outright(io, states, {key_of(2)});
                               }});
    EXPECT_THAT(explore_all(story).violation, HasSubstr("a fenced node can write"));
}

TEST(RandomRuns, LargeClustersWithFaultsKeepThePromises) {
    int fences = 0;
    for (unsigned seed = 0; seed < 600; ++seed) {
        std::mt19937 random(seed);
        const auto up_to = [&](int most) { return static_cast<int>(random() % most) + 1; };
        const int nodes = 2 + up_to(6);
        Story story(nodes, up_to(6), 1 + up_to(2));
        story.undisturbed = false;
        for (int node = 1; node <= nodes; ++node) {
            if (up_to(4) == 1) story.new_session(node, up_to(static_cast<int>(story.luns.size())) - 1);
            // On one node, a lock keeps the two from registering at once.
            if (up_to(3) == 1)
                story.start(node, story.luns.size(), 1);
            else
                story.off(node, (node + up_to(nodes - 1) - 1) % nodes + 1, 1);
        }
        if (story.processes.empty()) continue;
        const Exploration result = explore_one(story, random, 0.02);
        ASSERT_EQ(result.violation, "") << "seed " << seed;
        for (const auto& [process, victim] : story.victims)
            fences += result.endings.begin()->at(process) == succeeded;
    }
    EXPECT_GT(fences, 600);
}

}  // namespace
}  // namespace sharedroot::test
