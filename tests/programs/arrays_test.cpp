// Arrays as they are: several controllers, missing commands, and tables that are not what they seem.
#include "cluster_fixture.h"

namespace sharedroot::test {
namespace {

using namespace std::chrono_literals;
using Fault = sim::Wire::Fault;

constexpr const char* fence_b = "nodename=node2";
constexpr const char* powered_off = "Success: Powered OFF\n";

class Arrays : public Cluster {
protected:
    /// Sets a fault on paths of LUN 1, and ends it after a while.
    static void fail_for(Node& node, Duration duration, const std::map<int, Fault>& faults) {
        for (const auto& [path, fault] : faults) node.wire(1, path).fault = fault;
        node.array.after = [&node, faults, until = node.array.now() + duration](const auto&) {
            for (const auto& [path, fault] : faults)
                if (node.array.now() > until) node.wire(1, path).fault = Fault::none;
        };
    }

    /// Each node's second path leads to a copy of LUN 1.
    void split_second_paths() {
        luns.push_back(lun(1));
        for (Node* node : {&a, &b, &c}) node->wire(1, 1).lun = &luns.back();
    }

    static Duration time_of(Node& node, const std::string& lines) {
        const Time start = node.array.now();
        EXPECT_THAT(node.call(lines), Succeeds());
        return node.array.now() - start;
    }
};

TEST_F(Arrays, APathThatLeadsToAnotherLunIsADoubtAndTakesNoRegistration) {
    form(2, 2);
    for (Node* node : {&a, &c}) node->wire(2, 1) = {&lun(1), 98, wwid(1)};
    const std::string cause = "/dev/sdf leads to LUN " + wwid(1);
    EXPECT_THAT(a.call(fence_b), FailsOn(2, cause));
    EXPECT_THAT(a.run("scsi_reserve check"), Exits(1, cause));
    EXPECT_THAT(a.call("action=monitor"), Exits(1, cause));
    EXPECT_THAT(c.run("scsi_reserve start --force"), FailsWith(cause));
    EXPECT_EQ(b.writable_paths(), 4);
    EXPECT_EQ(c.array.changes_sent(), 0U);
}

TEST_F(Arrays, APathOnWhichTheLunIsGoneIsNoDoubt) {
    form(1, 2);
    a.wire(1, 0).fault = Fault::unmapped;
    EXPECT_THAT(a.run("fence_scsi_check"), Succeeds());
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
}

TEST_F(Arrays, GatewaysThatDoNotShareReservationsFailTheStart) {
    build(1, 2);
    split_second_paths();
    EXPECT_THAT(a.run("scsi_reserve start"), FailsOn(1, "the paths disagree"));
    EXPECT_THAT(a.run("scsi_reserve check"), Exits(1, "the paths disagree"));
    EXPECT_THAT(a.run("scsi_reserve clear --force"), Succeeds());
    EXPECT_EQ(lun(1).registrations.size() + lun(2).registrations.size(), 0U);
}

TEST_F(Arrays, AFenceIsNotProvedOnOneOfTwoClones) {
    form(1, 2);
    split_second_paths();
    EXPECT_THAT(a.call(fence_b), FailsOn(1, "the paths disagree"));
    EXPECT_THAT(a.call("action=status nodename=node2"), Exits(0, "Status: ON"));
}

TEST_F(Arrays, AChangeBetweenTheReadsOfTwoPathsIsNoDisagreement) {
    form(1, 2);
    a.array.after = [&](const auto& sent) {
        if (sent.device == "/dev/sda") lun(1).registrations[30] = Key{0xa0003};
    };
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
}

TEST_F(Arrays, EveryCommandWaitsOutAFailover) {
    form(1, 2);
    for (const Fault other : {Fault::in_transition, Fault::standby, Fault::blocked, Fault::flaky})
        for (const char* lines :
             {"action=monitor", "action=on nodename=node1", "action=status nodename=node2"}) {
            fail_for(a, 5s, {{0, Fault::standby}, {1, other}});
            EXPECT_THAT(a.call(lines), Succeeds()) << lines;
        }
    fail_for(a, 5s, {{0, Fault::in_transition}, {1, Fault::in_transition}});
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
}

TEST_F(Arrays, AFenceGoesOnWhenTheStandbyPortTakesOverFromAHungOne) {
    form(1, 2);
    a.wire(1, 1).fault = Fault::hung;
    fail_for(a, 3s, {{0, Fault::standby}});
    EXPECT_LT(time_of(a, fence_b), 5s);
}

TEST_F(Arrays, APortInTransitionIsWaitedForByAStartButNotByAFence) {
    form(1, 2);
    fail_for(c, 3s, {{1, Fault::in_transition}});
    EXPECT_THAT(c.run("scsi_reserve start"), Prints("registered key a0003 on 2 paths of 1 LUN\n"));
    a.wire(1, 0).fault = Fault::in_transition;
    EXPECT_LT(time_of(a, fence_b), 1s);
}

TEST_F(Arrays, WithoutTheAbortEverySuccessWaitsForTheLastWrites) {
    build(2, 1);
    lun(2).supports_abort = false;
    for (Node* node : {&a, &b}) ASSERT_THAT(node->run("scsi_reserve start"), Succeeds());
    EXPECT_THAT(a.run("scsi_reserve check"), Exits(0, "lacks PREEMPT AND ABORT"));
    EXPECT_GT(time_of(a, fence_b), 2s);
    EXPECT_EQ(b.writable_paths(), 0);
    EXPECT_GT(time_of(a, "nodename=node2 drain_wait=5"), 5s);
    EXPECT_THAT(a.call("nodename=node2 power_timeout=1"), FailsWith("no time to wait"));
}

TEST_F(Arrays, AnAbortThatGoesMissingLaterIsWaitedForToo) {
    form(1, 1);
    lun(1).supports_abort = false;
    EXPECT_GT(time_of(a, fence_b), 2s);
    EXPECT_EQ(b.writable_paths(), 0);
}

TEST_F(Arrays, PathsMayShareTheirInitiatorsOneEntry) {
    build(1, 2);
    lun(1).one_entry_per_initiator = true;
    for (Node* node : {&a, &b}) {
        node->wire(1, 1).nexus = node->wire(1, 0).nexus + sim::next_session;
        node->files.name_adapter(1, sim::Fabric::iscsi, node->wire(1, 0).nexus);
        EXPECT_THAT(node->run("scsi_reserve start"), Succeeds());
        for (const char* command : {"check", "status", "reload"})
            EXPECT_THAT(node->run(std::string("scsi_reserve ") + command), Succeeds()) << command;
    }
    EXPECT_THAT(b.run("scsi_reserve stop"), Exits(0, "unregistered"));
    EXPECT_THAT(b.run("scsi_reserve status"), Exits(3, ""));
}

TEST_F(Arrays, AHostThatTakesOnlyTheRealKeyCanStillBeJoined) {
    build(1, 1);
    a.array.before = [](const auto& sent) {
        return sent.command.starts_trial ? std::optional(sim::check_condition(5, 0x24, 0)) : std::nullopt;
    };
    EXPECT_THAT(a.run("scsi_reserve start"), Succeeds());
}

TEST_F(Arrays, ARegistrationWhoseReplyIsLostIsNoFailure) {
    build(1, 1);
    a.array.before = [&](const auto& sent) -> std::optional<reservation::RawReply> {
        if (!sent.command.starts_trial || !lun(1).registrations.empty()) return {};
        lun(1).execute(a.wire(1).nexus, sent.command);
        return reservation::RawReply{reservation::Status::lost, "transport error"};
    };
    EXPECT_THAT(a.run("scsi_reserve start"), Succeeds());
    EXPECT_EQ(lun(1).count(key_a), 1U);
}

TEST_F(Arrays, APathWithoutAKeyIsNeverSentTheRealOneDirectly) {
    build(1, 2);
    lun(1).registrations[99] = key_a;
    ASSERT_THAT(a.run("scsi_reserve start --take-over"), Succeeds());
    for (const auto& sent : a.array.sent)
        EXPECT_FALSE(changes_state(sent.command.op) && sent.command.key == Key{} &&
                     sent.command.action_key == key_a);
}

TEST_F(Arrays, IstgtIsRefusedByNameBeforeAnyChange) {
    build(1, 2);
    a.files.write("sys/block/sda/device/vendor", "FreeBSD \n");
    a.files.write("sys/block/sda/device/model", "iSCSI DISK      \n");
    for (const char* command : {"start", "check", "drill /dev/sda"})
        EXPECT_THAT(a.run(std::string("scsi_reserve ") + command), Exits(1, "istgt")) << command;
    a.unplug(1, 1);
    EXPECT_THAT(a.run("fence_scsi_test -s"), Exits(1, "Failure"));
    EXPECT_EQ(a.array.changes_sent(), 0U);
}

TEST_F(Arrays, AnUnknownArrayThatMuddlesItsTableProvesNoFence) {
    form(1, 1);
    ASSERT_THAT(c.run("scsi_reserve start"), Succeeds());
    lun(1).muddles_table = true;
    EXPECT_THAT(a.call(fence_b), FailsWith("key a0003"));
}

TEST_F(Arrays, ABystandersLossIsReported) {
    form(1, 1);
    ASSERT_THAT(c.run("scsi_reserve start"), Succeeds());
    a.array.after = [&](const auto& sent) {
        if (is_preempt(sent.command.op)) lun(1).registrations.erase(c.wire(1).nexus);
    };
    EXPECT_THAT(a.call(fence_b), Exits(0, "key a0003 has lost entries"));
}

TEST_F(Arrays, MultipathdIsToldOfARegistrationUnderItsKey) {
    build(1, 2);
    for (Node* node : {&a, &b}) {
        node->files.add_mapping("dm-0", "mpatha", "mpath-35000000000000001", {"sda", "sdb"});
        node->files.write("run/multipathd.pid", "7\n");
        node->files.write("proc/7/comm", "multipathd\n");
        node->files.write("etc/multipath.conf", "defaults {\n reservation_key 0xa0002:aptpl\n}\n");
        ASSERT_THAT(node->run("scsi_reserve start"), Succeeds());
    }
    EXPECT_THAT(a.told_multipathd, testing::IsEmpty());
    EXPECT_THAT(b.told_multipathd,
                testing::ElementsAre(testing::ElementsAre("setprstatus", "map", "mpatha")));
}

}  // namespace
}  // namespace sharedroot::test
