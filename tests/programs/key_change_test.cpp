// Changing to the key that the files now give, and never taking another host's.
#include "cluster_fixture.h"
#include "state/store.h"
#include "support/file.h"

namespace sharedroot::test {
namespace {

using Fault = sim::Wire::Fault;

constexpr Key first{0x6c9d0000}, second{0x6c9d0001}, third{0x6c9d0002};

/// node1 has been fenced and removed, so b and c have the second and third keys, and are to have the first
/// two.
class KeyChange : public Cluster {
protected:
    void SetUp() override {
        build(2, 2);
        use_corosync({"node1", "node2", "node3"});
        for (Node* node : {&b, &a, &c}) ASSERT_THAT(node->run("scsi_reserve start"), Succeeds());
        ASSERT_THAT(b.call("nodename=node1"), Succeeds());
        use_corosync({"node2", "node3"});
    }

    static void new_sessions(Node& node) {
        for (auto& [device, wire] : node.array.wires) wire.nexus += sim::next_session;
    }
};

TEST_F(KeyChange, NodesMoveInTurnAndNoPathIsEverWithoutAKey) {
    for (Node* node : {&b, &c})
        node->array.after = [&](const auto&) {
            EXPECT_EQ(b.writable_paths() + c.writable_paths(), 8);
            EXPECT_EQ(a.writable_paths(), 0);
        };
    EXPECT_THAT(c.run("scsi_reserve check"), Exits(1, "may be node2's\n    fix: that node must move first"));
    EXPECT_THAT(c.run("scsi_reserve reload"), Exits(1, "keeps key 6c9d0002 for now"));
    EXPECT_THAT(c.run("scsi_reserve start"), Exits(0, "keeps key 6c9d0002 for now"));
    EXPECT_THAT(b.run("scsi_reserve check"), Exits(1, "should now have 6c9d0000"));
    EXPECT_THAT(b.run("scsi_reserve reload"), Prints("registered key 6c9d0000 on 4 paths of 2 LUNs\n"));
    EXPECT_THAT(c.call("action=on nodename=node3 devices=/dev/sda"), Prints("Success: Powered ON\n"));
    EXPECT_EQ(lun(2).count(second), 2U);
    for (Node* node : {&b, &c})
        EXPECT_THAT(node->run("scsi_reserve check"), Exits(0, "0 errors, 0 warnings"));
}

TEST_F(KeyChange, AWaitingNodeMovesAsSoonAsItsKeyIsFree) {
    const Time freed = c.array.now() + std::chrono::seconds(3);
    c.array.after = [&](const auto&) {
        if (c.array.now() > freed && lun(1).count(first) == 0) b.run("scsi_reserve reload");
    };
    EXPECT_THAT(c.run("scsi_reserve reload --wait 10"), Exits(0, "registered key 6c9d0001"));
}

TEST_F(KeyChange, AnInterruptedChangeIsNoFenceAndALatePathFinishesIt) {
    std::string halfway;
    b.array.after = [&](const auto&) {
        if (halfway.empty() && lun(1).count(first) > 0)
            halfway = read_file(b.files.path("state/record"), mebibyte);
    };
    ASSERT_THAT(b.run("scsi_reserve reload"), Succeeds());
    b.array.after = {};
    replace_file(b.files.path("state/record"), halfway, 0600);
    for (const int path : {0, 1}) lun(2).registrations[b.wire(2, path).nexus] = second;

    EXPECT_THAT(b.run("fence_scsi_check"), Succeeds());
    for (const char* command : {"fence_scsi -n node3", "scsi_reserve check", "scsi_reserve stop"})
        EXPECT_THAT(b.run(command), Exits(1, "was interrupted")) << command;
    ASSERT_THAT(b.run("scsi_reserve add-path /dev/sda"), Succeeds());
    EXPECT_EQ(lun(2).count(first), 2U);
    EXPECT_THAT(b.call("nodename=node3"), Prints("Success: Powered OFF\n"));
}

TEST_F(KeyChange, TheWatchdogIsNotFooledByTheNextHolderOfOurKey) {
    ASSERT_THAT(b.run("scsi_reserve reload"), Succeeds());
    EXPECT_THAT(c.run("fence_scsi_check"), Succeeds());
    ASSERT_THAT(c.call("nodename=node2"), Succeeds());
    for (const int number : {1, 2}) lun(number).registrations[99] = first;
    EXPECT_THAT(b.run("fence_scsi_check"), Exits(2, "registered only by"));
}

TEST_F(KeyChange, AFencedNodeGetsNoNewKey) {
    ASSERT_THAT(c.call("nodename=node2"), Succeeds());
    ASSERT_THAT(c.run("scsi_reserve reload"), Succeeds());
    for (const bool array_tells : {true, false}) {
        if (!array_tells) hide_holders();
        for (const char* command : {"reload", "start", "add-path /dev/sda"})
            EXPECT_EQ(b.run(std::string("scsi_reserve ") + command).status, 1) << command;
        EXPECT_EQ(b.writable_paths(), 0);
    }
}

TEST_F(KeyChange, AFencedNodeDoesNotFenceWithTheKeyThatItsPeerHasMovedTo) {
    hide_holders();
    ASSERT_THAT(c.call("nodename=node2"), Succeeds());
    ASSERT_THAT(c.run("scsi_reserve reload"), Succeeds());
    EXPECT_THAT(b.run("scsi_reserve evict 77"), FailsWith("held by another host"));
    EXPECT_EQ(b.writable_paths(), 0);
}

TEST_F(KeyChange, AFencedNodeWithOldFilesDoesNotTakeItsSuccessorsKeyForItsOwn) {
    hide_holders();
    for (Node* node : {&b, &c}) ASSERT_THAT(node->run("scsi_reserve reload"), Succeeds());
    use_corosync({"node1", "node2", "node3"});
    for (const char* command :
         {"scsi_reserve reload", "scsi_reserve add-path /dev/sda", "fence_scsi -n node2"})
        EXPECT_THAT(a.run(command), Exits(1, "")) << command;
    EXPECT_EQ(a.writable_paths(), 0);
    EXPECT_EQ(b.writable_paths() + c.writable_paths(), 8);
}

TEST_F(KeyChange, TheWatchdogPassesWhileAChangeIsSlow) {
    const Descriptor changing =
        state::Store(b.files.path("state"), "").lock_membership(state::Store::Role::key_change, {});
    b.files.write("etc/sysconfig/stonith", "--power-timeout=1\n");
    EXPECT_THAT(b.run("fence_scsi_check"), Succeeds());
}

TEST_F(KeyChange, AChangeThatIsCutShortIsFinishedLater) {
    b.array.before = [&](const auto& sent) {
        const bool is_lost = sent.device == "/dev/sde" || sent.device == "/dev/sdf";
        return is_lost && sent.command.action_key == first ? std::optional(reservation::RawReply{})
                                                           : std::nullopt;
    };
    EXPECT_THAT(b.run("scsi_reserve reload"), FailsWith("unfinished"));
    b.array.before = {};
    EXPECT_THAT(b.run("fence_scsi_check"), Succeeds());
    EXPECT_THAT(b.run("scsi_reserve reload"), Succeeds());
    EXPECT_EQ(lun(1).count(first) + lun(2).count(first), 4U);
}

TEST_F(KeyChange, AKeyThatIsAnothersNextIsNotLeftOnADeadPath) {
    b.wire(1, 1).fault = Fault::dead;
    EXPECT_THAT(b.run("scsi_reserve reload"), Exits(1, "since a path is down"));
    EXPECT_EQ(lun(1).count(second), 2U);
}

TEST_F(KeyChange, ABootingNodeDoesNotTakeAKeyThatItsPeerStillHas) {
    c.new_boot();
    EXPECT_THAT(c.run("scsi_reserve start --force"),
                FailsWith("held by another host, on iqn.2003-01.test:20"));
    hide_holders();
    EXPECT_THAT(c.run("scsi_reserve start --force"), FailsWith("held by another host"));
    EXPECT_EQ(lun(1).count(third), 2U);
}

TEST_F(KeyChange, AnEarlierSessionsKeyGoesUnlessAnotherNodeIsToHaveIt) {
    new_sessions(b);
    new_sessions(c);
    ASSERT_THAT(b.run("scsi_reserve reload"), Succeeds());
    EXPECT_EQ(lun(1).count(second), 2U);
    EXPECT_THAT(b.run("scsi_reserve check"), Exits(0, "scsi_reserve evict 6c9d0001 --force"));
    ASSERT_THAT(b.run("scsi_reserve evict 6c9d0001 --force"), Succeeds());
    ASSERT_THAT(c.run("scsi_reserve reload"), Succeeds());
    EXPECT_EQ(lun(1).registrations.size(), 4U);
    EXPECT_EQ(b.writable_paths() + c.writable_paths(), 8);
}

TEST_F(KeyChange, CheckSaysWhomToFenceWhenNodesWaitForEachOther) {
    use_corosync({"node1", "node3", "node2"});
    EXPECT_THAT(b.run("scsi_reserve check"),
                Exits(1, "stop the cluster on node3, run 'scsi_reserve evict 6c9d0002 --force'"));
}

TEST_F(KeyChange, AKeyThatWasGivenByHandStaysUntilAnotherIsGiven) {
    ASSERT_THAT(b.run("scsi_reserve start --key 77"), Succeeds());
    EXPECT_THAT(b.run("scsi_reserve reload"), Exits(0, "registered key 77 "));
    EXPECT_THAT(b.run("fence_scsi -o on -n node2"), Succeeds());
    EXPECT_THAT(b.run("scsi_reserve check"), Exits(1, "scsi_reserve start --key 6c9d0000"));
    ASSERT_THAT(b.run("scsi_reserve start --key 6c9d0000"), Succeeds());
    use_corosync({"node7", "node8", "node9", "node2", "node3"});
    EXPECT_THAT(b.run("scsi_reserve reload"), Exits(0, "registered key 6c9d0003 "));
}

class NewAdapter : public Cluster {
protected:
    void SetUp() override {
        form(1, 1);
        b.new_boot();
        b.wire(1).nexus = 29;
        b.files.name_adapter(0, sim::Fabric::iscsi, 29);
    }
};

TEST_F(NewAdapter, OurKeyIsOurOldHardwaresIfEveryOtherNodeIsListed) {
    ASSERT_THAT(c.run("scsi_reserve start"), Succeeds());
    EXPECT_THAT(b.run("scsi_reserve start"), Succeeds());
    ASSERT_THAT(b.call("nodename=node3"), Succeeds());
    EXPECT_THAT(b.run("scsi_reserve reload"), Succeeds());
    EXPECT_THAT(b.run("scsi_reserve check"), Succeeds());
}

TEST_F(NewAdapter, OtherwiseItTakesTheOperatorsWord) {
    EXPECT_THAT(b.run("scsi_reserve start"), FailsWith("on iqn.2003-01.test:20"));
    EXPECT_THAT(b.call("action=on nodename=node2"), FailsWith("--take-over"));
    EXPECT_EQ(b.writable_paths(), 0);
    EXPECT_THAT(b.run("scsi_reserve start --take-over"), Succeeds());
    EXPECT_EQ(lun(1).registrations, (std::map<sim::Nexus, Key>{{10, key_a}, {29, key_b}}));
}

}  // namespace
}  // namespace sharedroot::test
