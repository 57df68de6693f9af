#include "reservation/dispatcher.h"

#include <gmock/gmock.h>

#include <deque>

#include "sim/transport.h"
#include "support/format.h"

namespace sharedroot::test {
namespace {

using namespace std::chrono_literals;
using reservation::Op;
using testing::HasSubstr;
using Fault = sim::Wire::Fault;

// All times here are on the simulation's clock.
class Dispatch : public testing::Test {
protected:
    reservation::Lun& add_lun(int paths) {
        reservation::Lun& lun = luns.emplace_back();
        sim::Lun& target = targets.emplace_back();
        for (int p = 0; p < paths; ++p) {
            lun.paths.push_back(
                {.device = formatted("l{}p{}", luns.size() - 1, p), .link = std::to_string(p)});
            transport.wires[lun.paths.back().device] = {&target, p};
        }
        return lun;
    }

    reservation::Result read(const reservation::Lun& lun) {
        return io.run({{&lun, nullptr, {Op::read_keys}}}).front();
    }
    reservation::Result enrol(const reservation::Lun& lun) {
        return io.run({{&lun, lun.paths.data(), {Op::register_ignoring, {}, Key{1}, {}, true}}}).front();
    }

    std::deque<reservation::Lun> luns;
    std::deque<sim::Lun> targets;
    sim::Transport transport;
    reservation::Dispatcher io{transport, 20s};
};

TEST_F(Dispatch, ThreeHungPathsOfFourAreGivenUpTogether) {
    const auto& lun = add_lun(4);
    for (const char* path : {"l0p0", "l0p1", "l0p2"}) transport.wires[path].fault = Fault::hung;
    EXPECT_EQ(read(lun).path->device, "l0p3");
    EXPECT_TRUE(read(lun).good());
    EXPECT_LT(io.time_used(), 1s);
}

TEST_F(Dispatch, AHungLinkUnderManyLunsIsPaidForOnce) {
    std::vector<reservation::Request> requests;
    for (int i = 0; i < 256; ++i) {
        requests.push_back({&add_lun(4), nullptr, {Op::read_keys}});
        transport.wires[formatted("l{}p0", i)].fault = Fault::hung;
    }
    for (const auto& result : io.run(requests)) EXPECT_TRUE(result.good());
    EXPECT_LT(io.time_used(), 1s);
    EXPECT_LE(transport.most_in_flight, 1024U);
}

TEST_F(Dispatch, APathThatBlocksWithACommandOnItIsGivenUp) {
    const auto& lun = add_lun(2);
    transport.wires["l0p0"].fault = Fault::hung;
    transport.after = [&](const auto&) { transport.wires["l0p0"].fault = Fault::blocked; };
    EXPECT_TRUE(read(lun).good());
    EXPECT_LT(io.time_used(), 1s);
}

TEST_F(Dispatch, ASlowArrayIsWaitedFor) {
    transport.change_latency = 5s;
    EXPECT_TRUE(enrol(add_lun(2)).good());
    EXPECT_EQ(transport.changes_sent(), 1U);
}

TEST_F(Dispatch, WithEveryPathHungTheDeadlineHolds) {
    const auto& lun = add_lun(2);
    for (auto& [device, wire] : transport.wires) wire.fault = Fault::hung;
    EXPECT_THAT(read(lun).cause, HasSubstr("timed out"));
    EXPECT_EQ(io.time_used(), 20s);
}

TEST_F(Dispatch, BlockedPathsAreWaitedForButDeadOnesAreNot) {
    const auto& lun = add_lun(1);
    transport.wires["l0p0"].fault = Fault::blocked;
    transport.after = [&](const auto&) {
        if (io.time_used() > 3s) transport.wires["l0p0"].fault = Fault::none;
    };
    EXPECT_TRUE(read(lun).good());
    transport.wires["l0p0"].fault = Fault::dead;
    EXPECT_EQ(read(lun).cause, "l0p0: the path is offline");
    EXPECT_LT(io.time_used(), 4s);
}

TEST_F(Dispatch, EndlessAttentionsOnOnePathMoveTheReadToAnother) {
    const auto& lun = add_lun(2);
    targets[0].unit_attentions[0] = 1'000'000;
    EXPECT_TRUE(read(lun).good());
    EXPECT_LT(io.time_used(), 1s);
}

TEST_F(Dispatch, AptplIsDroppedOnlyWhereItIsRefused) {
    const auto &with = add_lun(1), &without = add_lun(1);
    targets[1].supports_aptpl = false;
    EXPECT_TRUE(enrol(without).good());
    EXPECT_TRUE(enrol(with).good());
    EXPECT_TRUE(targets[0].aptpl);
}

TEST_F(Dispatch, ALongKeyListIsReadWhole) {
    const auto& lun = add_lun(1);
    for (int nexus = 0; nexus < 2000; ++nexus) targets[0].registrations[nexus] = Key(nexus + 1);
    EXPECT_EQ(read(lun).as<reservation::KeyList>().keys.size(), 2000U);
}

TEST_F(Dispatch, APortThatOnlyAnswersPingsDoesNotCondemnTheLastWorkingPath) {
    const auto& lun = add_lun(2);
    transport.wires["l0p0"].fault = Fault::standby;
    ASSERT_EQ(read(lun).path->device, "l0p1");
    transport.change_latency = 3s;
    transport.before = [&](const auto& sent) -> std::optional<reservation::RawReply> {
        transport.wires["l0p1"].fault = changes_state(sent.command.op) ? Fault::none : Fault::hung;
        return {};
    };
    EXPECT_TRUE(io.run({{&lun, &lun.paths[1], {Op::register_key, {}, Key{1}}}}).front().good());
}

TEST_F(Dispatch, AnErrorOfOnePathMovesTheReadToTheNext) {
    const auto& lun = add_lun(2);
    transport.wires["l0p0"].fault = Fault::unmapped;
    EXPECT_TRUE(read(lun).good());
}

TEST_F(Dispatch, TheOnlyPathIsWaitedForThroughAnyPassingFault) {
    const auto& lun = add_lun(1);
    for (const Fault fault : {Fault::flaky, Fault::standby, Fault::in_transition}) {
        const auto for_a_second = [&] {
            transport.wires["l0p0"].fault = fault;
            transport.after = [&, until = transport.now() + 1s](const auto&) {
                if (transport.now() > until) transport.wires["l0p0"].fault = Fault::none;
            };
        };
        for_a_second();
        EXPECT_TRUE(read(lun).good());
        for_a_second();
        EXPECT_TRUE(enrol(lun).good());
    }
}

TEST_F(Dispatch, NoChangeIsSentToAnArrayThatIsKnownToBreakThem) {
    auto& lun = add_lun(1);
    lun.defect = "it muddles";
    EXPECT_EQ(enrol(lun).cause, "it muddles");
    EXPECT_EQ(transport.changes_sent(), 0U);
}

}  // namespace
}  // namespace sharedroot::test
