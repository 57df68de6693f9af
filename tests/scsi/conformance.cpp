// The rules that the protocol relies on. They run against the simulated array and, in the lab, against
// the kernel's target, so that the two cannot drift apart.
#include "conformance.h"

#include <gmock/gmock.h>

namespace sharedroot::test {
namespace {

using reservation::Op;
using reservation::Reservation;
using reservation::Status;
using reservation::Type;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr int a1 = 0, a2 = 1, b1 = 2, b2 = 3;
constexpr Key a{0xa}, b{0xfedcba9876543210}, none{};
constexpr auto type5 = Type::write_exclusive_registrants_only;
constexpr auto type7 = Type::write_exclusive_all_registrants;

class Conformance : public testing::Test {
protected:
    void SetUp() override {
        enrol(a1, a);
        ASSERT_EQ(send(a1, {Op::clear, a}).status, Status::good);
        for (const int path : {a1, a2, b1, b2}) send(path, {Op::read_keys});
    }

    reservation::Reply send(int path, const reservation::Command& command) {
        reservation::Reply reply = target->send(path, command);
        for (int retry = 0; retry < 8 && reply.status == Status::again; ++retry)
            reply = target->send(path, command);
        return reply;
    }

    void enrol(int path, Key key, bool aptpl = false) {
        ASSERT_EQ(send(path, {Op::register_ignoring, none, key, {}, aptpl}).status, Status::good);
    }

    void all_join(Type type = type5) {
        for (const int path : {a1, a2, b1, b2}) enrol(path, path < b1 ? a : b);
        ASSERT_EQ(reserve(a1, a, type), Status::good);
    }

    Status change(int path, Key from, Key to) { return send(path, {Op::register_key, from, to}).status; }
    Status reserve(int path, Key key, Type type = type5) {
        return send(path, {Op::reserve, key, none, type}).status;
    }
    Status preempt(int path, Key own, Key victim, Type type = type5) {
        const Status status = send(path, {Op::preempt_and_abort, own, victim, type}).status;
        return status == Status::unsupported ? send(path, {Op::preempt, own, victim, type}).status : status;
    }
    std::vector<Key> keys() { return send(a1, {Op::read_keys}).as<reservation::KeyList>().keys; }
    std::optional<Reservation> reservation() {
        return send(a1, {Op::read_reservation}).as<std::optional<Reservation>>();
    }
    bool aptpl() { return send(a1, {Op::read_capabilities}).as<reservation::Capabilities>().aptpl_active; }

    std::unique_ptr<Target> target = make_target();
};

TEST_F(Conformance, KeysAreListedOncePerPathAndAloneStopNobody) {
    enrol(a1, a);
    enrol(a2, a);
    EXPECT_THAT(keys(), ElementsAre(a, a));
    EXPECT_EQ(reservation(), std::nullopt);
    EXPECT_TRUE(target->can_write(b1));
}

TEST_F(Conformance, UnderType5OnlyRegisteredPathsWrite) {
    enrol(a1, a);
    enrol(b1, b);
    EXPECT_EQ(reserve(a1, a), Status::good);
    EXPECT_EQ(reservation(), (Reservation{a, type5}));
    EXPECT_TRUE(target->can_write(b1));
    EXPECT_FALSE(target->can_write(a2));
}

TEST_F(Conformance, OnlyTheHoldingPathMayReserveAgain) {
    all_join();
    EXPECT_EQ(reserve(a1, a), Status::good);
    EXPECT_EQ(reserve(a2, a), Status::conflict);
    EXPECT_EQ(reserve(b1, b), Status::conflict);
}

TEST_F(Conformance, AnUnregisteredPathCanNeitherReserveNorPreempt) {
    enrol(a1, a);
    enrol(b1, b);
    EXPECT_NE(reserve(a2, a), Status::good);
    EXPECT_EQ(preempt(a2, a, b), Status::conflict);
    EXPECT_THAT(keys(), ElementsAre(a, b));
    EXPECT_EQ(reservation(), std::nullopt);
}

TEST_F(Conformance, PlainRegisterNeedsThePathsCurrentKey) {
    EXPECT_EQ(change(a1, a, a), Status::conflict);
    EXPECT_EQ(change(a1, none, trial_key(a)), Status::good);
    EXPECT_EQ(change(a1, none, a), Status::conflict);
    EXPECT_EQ(change(a1, trial_key(a), a), Status::good);
    EXPECT_EQ(change(a1, a, a), Status::good);
    EXPECT_THAT(keys(), ElementsAre(a));
}

TEST_F(Conformance, RegisteringNothingTellsPathsApartAndChangesNothing) {
    enrol(a1, a);
    EXPECT_EQ(change(a1, none, none), Status::conflict);
    EXPECT_EQ(change(a2, none, none), Status::good);
    EXPECT_THAT(keys(), ElementsAre(a));
}

TEST_F(Conformance, PreemptingTheHolderRemovesAllItsPathsAndTakesOver) {
    all_join();
    EXPECT_EQ(preempt(b2, b, a), Status::good);
    EXPECT_THAT(keys(), ElementsAre(b, b));
    EXPECT_EQ(reservation(), (Reservation{b, type5}));
    EXPECT_FALSE(target->can_write(a1));
    EXPECT_FALSE(target->can_write(a2));
    EXPECT_EQ(preempt(a1, a, b), Status::conflict);
    EXPECT_EQ(preempt(b1, b, a), Status::conflict);
}

TEST_F(Conformance, PreemptingAnotherLeavesTheReservationAndRaisesAnAttention) {
    all_join();
    EXPECT_EQ(preempt(a2, a, b), Status::good);
    EXPECT_EQ(target->send(b1, {Op::read_keys}).status, Status::again);
    EXPECT_EQ(reserve(a1, a), Status::good);
}

TEST_F(Conformance, PreemptCreatesNoReservation) {
    enrol(a1, a);
    enrol(b1, b);
    EXPECT_EQ(preempt(a1, a, b), Status::good);
    EXPECT_EQ(reservation(), std::nullopt);
    EXPECT_TRUE(target->can_write(b1));
}

TEST_F(Conformance, AFencedNodeMayRegisterAgain) {
    all_join();
    preempt(a1, a, b);
    EXPECT_EQ(change(b1, none, b), Status::good);
    EXPECT_TRUE(target->can_write(b1));
}

TEST_F(Conformance, Type5EndsWithItsHoldingPath) {
    all_join();
    EXPECT_EQ(change(a1, a, none), Status::good);
    EXPECT_EQ(reservation(), std::nullopt);
}

TEST_F(Conformance, Type7LastsToTheLastRegistrant) {
    all_join(type7);
    EXPECT_EQ(preempt(b1, b, a, type7), Status::good);
    EXPECT_EQ(change(b1, b, none), Status::good);
    EXPECT_EQ(reservation(), (Reservation{none, type7}));
    EXPECT_FALSE(target->can_write(a1));
    EXPECT_EQ(change(b2, b, none), Status::good);
    EXPECT_EQ(reservation(), std::nullopt);
}

TEST_F(Conformance, APreemptOfTheWrongTypeEndsType7) {
    all_join(type7);
    EXPECT_EQ(preempt(b1, b, a), Status::good);
    EXPECT_EQ(reservation(), (Reservation{b, type5}));
}

TEST_F(Conformance, TheLastRegisterDecidesAptplForAll) {
    enrol(a1, a, true);
    EXPECT_TRUE(aptpl());
    EXPECT_EQ(change(a2, none, none), Status::good);
    EXPECT_TRUE(aptpl());
    enrol(b1, b, false);
    EXPECT_FALSE(aptpl());
}

TEST_F(Conformance, AShortBufferGetsTheFullLength) {
    all_join();
    EXPECT_EQ(send(a1, {.op = Op::read_keys, .length = 16}).as<reservation::KeyList>().keys.size(), 4U);
}

TEST_F(Conformance, RewritingABlockIsRefusedWhereAWriteIs) {
    enrol(a1, a);
    EXPECT_EQ(send(b1, {Op::rewrite_block}).status, Status::good);
    EXPECT_EQ(reserve(a1, a), Status::good);
    EXPECT_EQ(send(a1, {Op::rewrite_block}).status, Status::good);
    EXPECT_EQ(send(b1, {Op::rewrite_block}).status, Status::conflict);
    EXPECT_THAT(keys(), ElementsAre(a));
}

TEST_F(Conformance, PreemptingAKeyThatNobodyHasChangesNothing) {
    all_join();
    EXPECT_EQ(preempt(b1, b, Key{0x77}), Status::conflict);
    EXPECT_THAT(keys(), ElementsAre(a, a, b, b));
    EXPECT_EQ(reservation(), (Reservation{a, type5}));
}

TEST_F(Conformance, FullStatusGivesEachKeyWithItsOwnInitiator) {
    all_join();
    const auto entries = send(b2, {Op::read_full_status}).as<reservation::Registrations>();
    std::vector<reservation::Registration> expected;
    for (const int path : {a1, a2, b1, b2}) expected.push_back({path < b1 ? a : b, target->initiator(path)});
    EXPECT_EQ(entries, expected);
}

TEST_F(Conformance, AChangeOfKeyKeepsTheReservationAndTheRightToWrite) {
    all_join();
    EXPECT_EQ(change(a1, a, trial_key(a)), Status::good);
    EXPECT_EQ(reservation(), (Reservation{trial_key(a), type5}));
    EXPECT_TRUE(target->can_write(a1));
}

TEST_F(Conformance, ClearRemovesEverything) {
    all_join();
    EXPECT_EQ(send(b1, {Op::clear, b}).status, Status::good);
    EXPECT_THAT(keys(), IsEmpty());
    EXPECT_EQ(reservation(), std::nullopt);
}

}  // namespace
}  // namespace sharedroot::test
