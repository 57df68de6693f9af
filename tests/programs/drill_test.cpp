#include "cluster_fixture.h"

namespace sharedroot::test {
namespace {

using testing::ContainsRegex;

class Drill : public Cluster {
protected:
    void SetUp() override { build(1, 3); }

    void TearDown() override {
        for (const sim::Lun& each : luns) EXPECT_EQ(each.registrations.size(), keys_from_before);
    }

    Ran drill() { return a.run("scsi_reserve drill /dev/sda"); }

    void expect_failure_of(const std::string& test) {
        const Ran ran = drill();
        EXPECT_THAT(ran, Exits(1, "do not fence with this array"));
        EXPECT_THAT(ran.out, ContainsRegex(test + " +FAIL"));
    }

    std::size_t keys_from_before = 0;
};

TEST_F(Drill, PassesASoundArrayAndPreemptsThroughEveryPath) {
    EXPECT_THAT(drill(), Exits(0, "Passed: this array can fence"));
    std::set<std::string> senders;
    for (const auto& sent : a.array.sent)
        if (is_preempt(sent.command.op)) senders.insert(sent.device);
    EXPECT_EQ(senders.size(), 3U);
    EXPECT_EQ(lun(1).reservation, std::nullopt);
}

TEST_F(Drill, RemarksOnWhatIsMissing) {
    lun(1).supports_abort = lun(1).supports_aptpl = lun(1).supports_full_status = false;
    const Ran ran = drill();
    EXPECT_THAT(ran, Exits(0, "with remarks"));
    for (const std::string test : {"abort", "APTPL", "initiators"})
        EXPECT_THAT(ran.out, ContainsRegex(test + " +remark"));
}

TEST_F(Drill, APortInStandbyIsNoFailure) {
    a.array.before = [](const auto& sent) {
        const bool is_write = sent.device == "/dev/sdc" && sent.command.op == reservation::Op::rewrite_block;
        return is_write ? std::optional(sim::check_condition(2, 0x04, 0x0b)) : std::nullopt;
    };
    EXPECT_THAT(drill(), Exits(0, "Passed"));
}

TEST_F(Drill, AsksForASecondNodeWhereItsPathsAreOneRegistrant) {
    lun(1).one_entry_per_initiator = true;
    for (const int path : {1, 2}) a.wire(1, path).nexus = a.wire(1, 0).nexus + path * sim::next_session;
    EXPECT_THAT(drill(), FailsWith("with --peer"));
}

TEST_F(Drill, FailsSplitGateways) {
    a.wire(1, 2).lun = &luns.emplace_back();
    expect_failure_of("paths");
}

TEST_F(Drill, FailsAPreemptThatRemovesNobody) {
    lun(1).ignores = reservation::Op::preempt_and_abort;
    expect_failure_of("preempt");
}

TEST_F(Drill, FailsAnArrayThatLetsAFencedPathWrite) {
    a.array.before = [](const auto& sent) {
        const bool is_lax = sent.device == "/dev/sdc" && sent.command.op == reservation::Op::rewrite_block;
        return is_lax ? std::optional(reservation::RawReply{reservation::Status::good}) : std::nullopt;
    };
    expect_failure_of("fenced write");
}

TEST_F(Drill, FailsAnArrayThatMuddlesItsTable) {
    lun(1).muddles_table = true;
    expect_failure_of("members");
}

TEST_F(Drill, RefusesALunThatHasKeysOrIsInUse) {
    lun(1).registrations[20] = key_b;
    keys_from_before = 1;
    EXPECT_THAT(drill(), FailsWith("has keys (a0002), so it is not spare"));
    a.files.write("proc/self/mountinfo", "2 1 8:sda / /srv rw - ext4 /dev/sda rw\n");
    EXPECT_THAT(drill(), FailsWith("mounted on /srv"));
    EXPECT_EQ(a.array.changes_sent(), 0U);
}

TEST_F(Drill, CleansUpWhereverItIsInterrupted) {
    for (std::size_t changes = 1; changes < 40; ++changes) {
        a.array.sent.clear();
        a.interrupted = false;
        a.array.after = [&](const auto&) { a.interrupted = a.array.changes_sent() >= changes; };
        EXPECT_THAT(drill(), FailsWith("interrupted"));
        ASSERT_THAT(lun(1).registrations, testing::IsEmpty());
    }
}

TEST_F(Drill, GivesUpOnAPeerThatNeverComes) {
    EXPECT_THAT(a.run("scsi_reserve drill /dev/sda --peer --wait 1"), Exits(1, "no second node has joined"));
}

}  // namespace
}  // namespace sharedroot::test
