#include "scsi/dispatcher.h"

#include <gmock/gmock.h>

#include <atomic>
#include <deque>

#include "scsi/device_io.h"
#include "scsi/threaded_transport.h"
#include "scsi/wire.h"
#include "sim/transport.h"
#include "tools/scratch.h"

namespace sharedroot::test {
namespace {

using namespace std::chrono_literals;
using scsi::Op;
using scsi::Status;
using testing::HasSubstr;
using Fault = sim::Wire::Fault;

// All times here are on the simulation's clock.
class Dispatch : public testing::Test {
protected:
    scsi::Lun& add_lun(int paths) {
        scsi::Lun& lun = luns.emplace_back();
        sim::Lun& target = targets.emplace_back();
        for (int p = 0; p < paths; ++p) {
            lun.paths.push_back(
                {.device = formatted("l{}p{}", luns.size() - 1, p), .link = std::to_string(p)});
            transport.wires[lun.paths.back().device] = {&target, p};
        }
        return lun;
    }

    scsi::Result read(const scsi::Lun& lun) { return io.run({{&lun, nullptr, {Op::read_keys}}}).front(); }
    scsi::Result enrol(const scsi::Lun& lun) {
        return io.run({{&lun, lun.paths.data(), {Op::register_ignoring, {}, Key{1}, {}, true}}}).front();
    }

    std::deque<scsi::Lun> luns;
    std::deque<sim::Lun> targets;
    sim::Transport transport;
    scsi::Dispatcher io{transport, 20s};
};

TEST_F(Dispatch, ThreeHungPathsOfFourAreGivenUpTogether) {
    const auto& lun = add_lun(4);
    for (const char* path : {"l0p0", "l0p1", "l0p2"}) transport.wires[path].fault = Fault::hung;
    EXPECT_EQ(read(lun).path->device, "l0p3");
    EXPECT_TRUE(read(lun).good());
    EXPECT_LT(io.time_used(), 1s);
}

TEST_F(Dispatch, AHungLinkUnderManyLunsIsPaidForOnce) {
    std::vector<scsi::Request> requests;
    for (int i = 0; i < 256; ++i) {
        requests.push_back({&add_lun(4), nullptr, {Op::read_keys}});
        transport.wires[formatted("l{}p0", i)].fault = Fault::hung;
    }
    for (const auto& result : io.run(requests)) EXPECT_TRUE(result.good());
    EXPECT_LT(io.time_used(), 1s);
    EXPECT_LE(transport.most_in_flight, 512U);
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
    EXPECT_EQ(scsi::decode_keys(read(lun).data).size(), 2000U);
}

TEST(Wire, AShortReplyIsNeverReadAsEmpty) {
    using namespace std::string_literals;
    EXPECT_THAT(error_of([] { scsi::decode_keys(""); }), HasSubstr("cut short"));
    EXPECT_THAT(error_of([] { scsi::decode_keys("\0\0\0\0\0\0\0\x10"s + std::string(8, 'k')); }),
                HasSubstr("cut short"));
    EXPECT_THAT(error_of([] { scsi::decode_reservation("\0\0\0\0\0\0\0\x10"s); }), HasSubstr("cut short"));
}

TEST(Wire, SenseDataDecidesWhatIsRetried) {
    EXPECT_EQ(sim::check_condition(2, 0x04, 0x0a).status, Status::again);
    EXPECT_EQ(sim::check_condition(2, 0x04, 0x0c).status, Status::refused);
    EXPECT_EQ(sim::check_condition(5, 0x55, 0x04).status, Status::refused);
    EXPECT_EQ(sim::check_condition(5, 0x20, 0).cause, "illegal request (invalid command operation code)");
}

TEST(Threads, ManyRoundsOnPlainFilesGetEachItsOwnReply) {
    const Scratch scratch;
    scsi::prepare_device_io();
    scsi::ThreadedTransport transport([](const scsi::Path& path, const scsi::Command& command) {
        return scsi::execute(path, command, scsi::Children::forbidden);
    });
    scsi::Dispatcher io(transport, 300s);
    std::deque<scsi::Lun> luns;
    std::vector<scsi::Request> requests;
    for (int i = 0; i < 200; ++i) {
        const std::string name = std::to_string(i), file = scratch.write(name, name);
        // A plain file is no generic node, so each read fails over to the second path.
        luns.push_back({.wwid = name,
                        .paths = {{.device = "a" + name, .generic_node = file},
                                  {.device = "b" + name, .block_node = file}}});
        requests.push_back({&luns.back(), nullptr, {Op::read_bytes}});
    }
    for (int round = 0; round < 3; ++round)
        for (const auto& result : io.run(requests)) EXPECT_EQ(result.data, result.lun->wwid) << result.cause;
}

TEST(Threads, CommandsOverlapAndAnAbandonedOneIsInterrupted) {
    constexpr int count = 32;
    const auto arrived = std::make_shared<std::atomic<int>>(), freed = std::make_shared<std::atomic<int>>();
    scsi::ThreadedTransport transport([arrived, freed](const scsi::Path& path, const scsi::Command&) {
        ++*arrived;
        if (path.device == "hung" && sleep(500) > 0) ++*freed;
        while (*arrived <= count) usleep(1000);
        return scsi::Reply{Status::good};
    });
    const scsi::Ticket hung = transport.submit({"hung"}, {});
    for (int i = 0; i < count; ++i) transport.submit({"fine"}, {});
    const Time give_up = transport.now() + 100s;
    std::size_t completed = 0;
    while (completed < count && transport.now() < give_up) completed += transport.wait(give_up).size();
    EXPECT_EQ(completed, count);

    transport.sleep(200ms);
    transport.abandon(hung);
    while (*freed == 0 && transport.now() < give_up)
        EXPECT_TRUE(transport.wait(transport.now() + 10ms).empty());
    EXPECT_EQ(*freed, 1);
}

}  // namespace
}  // namespace sharedroot::test
