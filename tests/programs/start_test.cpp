// Joining and leaving: scsi_reserve start, add-path and stop, and the agent's `on`.
#include <sys/stat.h>

#include "cluster_fixture.h"
#include "sim/lvm_image.h"
#include "state/store.h"
#include "support/file.h"

namespace sharedroot::test {
namespace {

using namespace std::chrono_literals;
using reservation::Op;
using testing::HasSubstr;
using testing::Not;
using Fault = sim::Wire::Fault;
using Start = Cluster;
using Stop = Cluster;

TEST_F(Start, RegistersEveryPathReservesAndKeepsNoPassword) {
    form();
    EXPECT_EQ(a.writable_paths() + b.writable_paths(), 12);
    EXPECT_EQ(c.writable_paths(), 0);
    EXPECT_TRUE(lun(3).aptpl);
    const std::string record = a.files.path("state/record");
    EXPECT_THAT(read_file(record, mebibyte), Not(HasSubstr("s3cret")));
    struct stat status {};
    ASSERT_EQ(stat(record.c_str(), &status), 0);
    EXPECT_EQ(status.st_mode & 0777, 0600U);
}

// https://access.redhat.com/solutions/316073
TEST_F(Start, NamingOnePathRegistersAll) {
    build(1, 4);
    a.files.link("dev/disk/by-path/one", "../../sdc");
    EXPECT_THAT(a.call("action=on nodename=node1 devices=/dev/disk/by-path/one"),
                Prints("Success: Powered ON\n"));
    EXPECT_EQ(lun(1).count(key_a), 4U);
    EXPECT_EQ(read_file(a.files.path("state/cluster.dev"), mebibyte), "/dev/disk/by-path/one\n");
}

// https://github.com/ClusterLabs/fence-agents/issues/576, and pull/594
TEST_F(Start, RepeatingItLeavesNoGapAfterAnyCommand) {
    form(2, 4);
    for (Node* node : {&a, &b}) {
        node->array.after = [&](const auto&) {
            EXPECT_EQ(a.writable_paths() + b.writable_paths(), 16);
            EXPECT_EQ(c.writable_paths(), 0);
        };
        for (const char* command : {"scsi_reserve start", "scsi_reserve restart", "scsi_reserve reload",
                                    "scsi_reserve start --force", "fence_scsi -n node3"})
            EXPECT_THAT(node->run(command), Succeeds());
    }
    EXPECT_EQ(lun(1).registrations.size(), 8U);
}

// https://github.com/ClusterLabs/fence-agents/issues/517
TEST_F(Start, AfterARebootTheOldSessionsKeyIsNotTrusted) {
    form();
    a.new_boot();
    for (auto& [device, wire] : a.array.wires) wire.nexus += 100;
    EXPECT_THAT(a.run("scsi_reserve status"), Exits(3, "has not started"));
    a.array.after = [&](const auto&) { EXPECT_EQ(c.writable_paths(), 0); };
    EXPECT_THAT(a.run("scsi_reserve start"), Succeeds());
    EXPECT_EQ(a.writable_paths(), 6);
    EXPECT_THAT(b.call("nodename=node1"), Succeeds());
    EXPECT_EQ(lun(1).count(key_a), 0U);
}

// https://github.com/ClusterLabs/fence-agents/issues/631, https://bugzilla.redhat.com/show_bug.cgi?id=1214919
TEST_F(Start, CompletesAnUnevenRegistrationAndRebuildsTheState) {
    build(2, 2);
    lun(1).registrations = {{10, key_a}};
    EXPECT_THAT(a.call("action=on nodename=node1 devices=/dev/sda,/dev/sde"), Succeeds());
    EXPECT_EQ(lun(1).count(key_a) + lun(2).count(key_a), 4U);
    for (const char* stem : {"state/cluster", "state/cluster/fence_scsi"}) {
        EXPECT_EQ(read_file(a.files.path(stem) + ".key", mebibyte), "a0001\n");
        EXPECT_EQ(read_file(a.files.path(stem) + ".dev", mebibyte), "/dev/sda\n/dev/sde\n");
    }
}

TEST_F(Start, AFencedNodeStaysFencedUntilItRebootsOrIsUnfenced) {
    form();
    ASSERT_THAT(a.call("nodename=node2 devices=/dev/sde"), Succeeds());
    for (const char* command : {"start", "restart", "reload", "stop", "start --devices /dev/sda",
                                "add-path /dev/sdf", "start --wait 5", "start --key 99", "start --take-over",
                                "reload --trust-files", "forget naa.5000000000000002"})
        EXPECT_THAT(b.run(std::string("scsi_reserve ") + command), FailsWith("has been fenced: reboot it"))
            << command;
    EXPECT_THAT(b.run("scsi_reserve start --node node3"), FailsWith("this boot registered key a0002"));
    b.files.write("proc/vmcore", "");
    EXPECT_THAT(b.run("scsi_reserve start --force"), FailsWith("kdump"));
    EXPECT_EQ(b.array.changes_sent(), 0U);

    std::filesystem::remove(b.files.path("proc/vmcore"));
    b.new_boot();
    EXPECT_THAT(b.run("scsi_reserve start"), Succeeds());
    EXPECT_EQ(b.writable_paths(), 6);
}

TEST_F(Start, ASiteMayAskForAnOperatorBeforeANodeRejoins) {
    form();
    etc.write("sysconfig", "SCSI_RESERVATION_REJOIN=manual");
    b.new_boot();
    EXPECT_THAT(b.run("scsi_reserve start --boot"), Succeeds());
    ASSERT_THAT(a.call("nodename=node2"), Succeeds());
    EXPECT_THAT(b.run("scsi_reserve start --boot"), FailsWith("an operator must run"));
    EXPECT_THAT(b.run("scsi_reserve start --force"), Succeeds());
}

// https://bugzilla.redhat.com/show_bug.cgi?id=738384
TEST_F(Start, EightNodesRacingToReserveAllSucceed) {
    build(1, 1);
    std::deque<Node> nodes;
    for (int n = 1; n <= 8; ++n) nodes.emplace_back(n, etc.root()).plug(lun(1), 1, 0);
    const auto on = [&](std::size_t n) {
        return nodes[n].run(formatted("fence_scsi -o on -k {} -d /dev/sda", n + 1));
    };
    for (std::size_t n = 0; n + 1 < nodes.size(); ++n)
        nodes[n].array.before = [&, n](const auto& sent) {
            if (sent.command.op == Op::reserve && !lun(1).reservation) {
                EXPECT_THAT(on(n + 1), Succeeds());
            }
            return std::nullopt;
        };
    EXPECT_THAT(on(0), Succeeds());
    EXPECT_EQ(lun(1).registrations.size(), 8U);
    EXPECT_EQ(lun(1).reservation->holder, 80);
}

TEST_F(Start, LosingTheRaceToAReservationThatDoesNotFenceFails) {
    build(1, 1);
    a.array.after = [&](const auto& sent) {
        if (sent.command.op != Op::register_key) return;
        lun(1).registrations[99] = Key{0x99};
        lun(1).reservation = {99, reservation::Type::exclusive_access};
    };
    EXPECT_THAT(a.run("scsi_reserve start"), FailsWith("type exclusive access, which does not fence"));
}

// https://bugzilla.redhat.com/show_bug.cgi?id=640343
TEST_F(Start, UnitAttentionsAreRetriedButNotForEver) {
    build(1, 4);
    for (int path = 0; path < 4; ++path) lun(1).unit_attentions[10 + path] = 3;
    EXPECT_THAT(a.run("scsi_reserve start"), Prints("registered key a0001 on 4 paths of 1 LUN\n"));
    for (int path = 0; path < 4; ++path) lun(1).unit_attentions[20 + path] = 3;
    EXPECT_THAT(b.call("action=status nodename=node2"), Exits(2, "Status: OFF"));
    for (int path = 0; path < 4; ++path) lun(1).unit_attentions[20 + path] = 1'000'000;
    const Time start = b.array.now();
    EXPECT_THAT(b.run("scsi_reserve start"), FailsWith("unit attention"));
    EXPECT_LT(b.array.now() - start, 20s);
}

TEST_F(Start, AnArrayThatIgnoresCommandsIsNamed) {
    build();
    for (const Op ignored : {Op::register_key, Op::reserve}) {
        lun(2) = {.ignores = ignored};
        EXPECT_THAT(a.run("scsi_reserve start"), FailsWith(wwid(2)));
        EXPECT_THAT(a.run("scsi_reserve status"), Exits(3, ""));
    }
}

TEST_F(Start, OneUnusableLunChangesNone) {
    build();
    lun(3).supports_reservations = false;
    EXPECT_THAT(a.run("scsi_reserve start"), FailsOn(3, "does not support persistent reservations"));
    lun(3).supports_reservations = true;
    EXPECT_THAT(a.run("scsi_reserve start --state-dir /proc/none"),
                FailsWith("cannot keep this boot's record"));
    EXPECT_THAT(a.run("scsi_reserve start --dry-run"),
                Exits(0, "would register key a0001 on /dev/sda, /dev/sdb"));
    EXPECT_EQ(a.array.changes_sent(), 0U);
}

TEST_F(Start, TwoLunsWithOneWwidAreNotTakenForPaths) {
    build(1, 2);
    a.wire(1, 1).lun = &luns.emplace_back();
    EXPECT_THAT(a.run("scsi_reserve start"), FailsWith("different LUNs have this WWID"));
}

TEST_F(Start, KeepsTheKeyThatAStockAgentRegistered) {
    build(1, 1);
    a.files.write("state/cluster/mpath.devices", "/dev/sda\t2\n");
    EXPECT_THAT(a.run("scsi_reserve start --dry-run"), Exits(0, "key a0001"));
    lun(1).registrations[10] = Key{2};
    EXPECT_THAT(a.run("scsi_reserve key"), Prints("2\n"));
    EXPECT_THAT(a.run("scsi_reserve start"), Exits(0, "registered key 2 "));
}

TEST_F(Start, ALivePathThatRefusesTheKeyIsAFailure) {
    build(1, 2);
    a.array.before = [](const auto& sent) {
        const bool full = sent.device == "/dev/sdb" && changes_state(sent.command.op);
        return full ? std::optional(sim::check_condition(5, 0x55, 4)) : std::nullopt;
    };
    EXPECT_THAT(a.run("scsi_reserve start"), FailsWith("through /dev/sdb failed"));
}

// https://github.com/opensvc/opensvc/issues/30
TEST_F(Start, ADeadOrHungPathIsWarnedOfAndRegisteredWhenItReturns) {
    build(1, 4);
    a.wire(1, 0).fault = Fault::hung;
    a.wire(1, 2).fault = Fault::dead;
    const Time start = a.array.now();
    EXPECT_THAT(a.run("scsi_reserve start"), Exits(0, "left unregistered: /dev/sdc: the path is offline"));
    EXPECT_LT(a.array.now() - start, 1s);
    EXPECT_EQ(a.writable_paths(), 2);
    EXPECT_THAT(a.run("scsi_reserve add-path /dev/sdc"), FailsWith("offline"));
    a.wire(1, 0).fault = a.wire(1, 2).fault = Fault::none;
    EXPECT_THAT(a.run("scsi_reserve status"), Exits(1, "registered on 2 of 4 live paths"));
    EXPECT_THAT(a.run("scsi_reserve add-path sdc"), Succeeds());
    EXPECT_EQ(a.writable_paths(), 4);
}

TEST_F(Start, ALatePathBacksOutOfAFenceAtAnyMoment) {
    form(1, 1);
    b.plug(lun(1), 1, 1);
    for (int moment = 0; moment < 12; ++moment) {
        lun(1).registrations = {{10, key_a}, {20, key_b}};
        int arrived = 0;
        b.array.before = [&](const auto&) {
            if (arrived++ == moment) {
                EXPECT_THAT(a.call("nodename=node2"), Succeeds());
            }
            return std::nullopt;
        };
        EXPECT_THAT(b.run("scsi_reserve add-path /dev/sdb"), Exits(1, "")) << moment;
        EXPECT_EQ(b.writable_paths(), 0) << moment;
    }
}

// https://bugzilla.redhat.com/show_bug.cgi?id=455330
TEST_F(Start, ANewLunIsJoinedByRestartOrFromUdevButNotByAFencedNode) {
    form(2, 1);
    luns.emplace_back();
    for (Node* node : {&a, &b, &c}) node->plug(lun(3), 3, 0);
    EXPECT_THAT(c.run("scsi_reserve add-path /dev/sdi"), Exits(0, "has not started"));
    EXPECT_THAT(a.run("scsi_reserve restart"), Succeeds());
    EXPECT_THAT(b.run("scsi_reserve add-path /dev/sdi"), Succeeds());
    EXPECT_EQ(b.writable_paths(), 3);
    EXPECT_EQ(c.writable_paths(), 0);

    ASSERT_THAT(a.call("nodename=node2"), Succeeds());
    b.plug(luns.emplace_back(), 4, 0);
    EXPECT_THAT(b.run("scsi_reserve add-path /dev/sdm"), FailsWith("has been fenced"));
    EXPECT_TRUE(lun(4).registrations.empty());
}

TEST_F(Start, UdevLeavesOtherDisksAlone) {
    build(2, 1);
    ASSERT_THAT(a.run("scsi_reserve start --devices /dev/sda"), Succeeds());
    write_cluster_conf("");
    EXPECT_THAT(a.run("scsi_reserve add-path /dev/sde"), Exits(0, "not one of the reserved LUNs"));
    EXPECT_TRUE(lun(2).registrations.empty());
}

TEST_F(Start, WaitsForALateLunIfAsked) {
    build(1, 1);
    a.wire(1).fault = Fault::dead;
    EXPECT_THAT(a.run("scsi_reserve start --wait 3"), Exits(1, wwid(1)));
    const Time arrival = a.array.now() + 10s;
    a.array.after = [&](const auto&) {
        a.wire(1).fault = a.array.now() < arrival ? Fault::dead : Fault::none;
    };
    EXPECT_THAT(a.run("scsi_reserve start --wait 30"), Exits(0, "waiting: a LUN"));
}

TEST_F(Start, AptplIsOnUnlessTurnedOffSoAPowerCycleUnfencesNobody) {
    form(1, 1);
    lun(1).power_cycle();
    EXPECT_EQ(c.writable_paths(), 0);
    EXPECT_THAT(a.call("action=on nodename=node1 aptpl=0"), Succeeds());
    EXPECT_THAT(a.run("scsi_reserve restart"), Succeeds());
    EXPECT_FALSE(lun(1).aptpl);
    EXPECT_THAT(a.call("action=on nodename=node1 aptpl=1"), Succeeds());
    EXPECT_TRUE(lun(1).aptpl);
}

TEST_F(Start, OnRefusesToRegisterAnotherNodesKeyHere) {
    form();
    EXPECT_THAT(a.call("action=on nodename=node2"), FailsWith("must run on the node that it names"));
    EXPECT_THAT(c.call("action=on nodename=node2 local_node=node3"), FailsWith("must run on the node"));
}

// https://github.com/opensvc/multipath-tools/issues/92
TEST_F(Start, RefusesOnlyAMultipathdThatWouldReplaceOurKey) {
    build(1, 1);
    lun(1).registrations[10] = Key{0xbeef};
    a.files.write("etc/multipath.conf",
                  "defaults {\n reservation_key 0xa0001\n}\nmultipaths {\n multipath {\n"
                  "  reservation_key \"0xbeef\"\n  wwid 35000000000000001\n }\n}\n");
    a.files.write("run/multipathd.pid", "7\n");
    a.files.write("proc/7/comm", "multipathd\n");
    EXPECT_THAT(a.run("scsi_reserve start"), FailsWith("multipath.conf:6"));
    a.files.write("proc/7/comm", "other\n");
    EXPECT_THAT(a.run("scsi_reserve start"), Succeeds());

    a.files.write("proc/7/comm", "multipathd\n");
    a.files.write("etc/multipath.conf", "defaults {\n reservation_key file\n}\n");
    a.files.write("etc/multipath/prkeys", "# keys\n0x00000000000a0001 35000000000000001\n");
    EXPECT_THAT(a.run("scsi_reserve check"), Exits(0, "multipathd would change APTPL"));
}

TEST_F(Stop, TheHolderKeepsItsKeyEvenAlone) {
    form();
    EXPECT_THAT(b.run("scsi_reserve stop --dry-run"), Exits(0, "would unregister"));
    EXPECT_EQ(b.writable_paths(), 6);
    EXPECT_THAT(b.run("scsi_reserve stop"), Exits(0, "unregistered key a0002"));
    EXPECT_THAT(a.run("scsi_reserve stop"), Exits(0, "kept key a0001: this node holds the reservation"));
    EXPECT_EQ(a.writable_paths(), 6);
    EXPECT_EQ(b.writable_paths(), 0);
    EXPECT_THAT(b.run("fence_scsi_check"), Succeeds());
    EXPECT_THAT(b.run("scsi_reserve stop"), Exits(0, "not started"));
    EXPECT_THAT(b.run("scsi_reserve start"), Succeeds());
}

TEST_F(Stop, KeepsTheKeyUnderAMountOrAnActiveVolume) {
    form();
    b.files.add_partition("sda", "sda1");
    b.files.write("proc/self/mountinfo", "1 0 8:sda1 / / rw - ext4 /dev/sda1 rw\n");
    b.files.add_mapping("dm-0", "vg-data", "LVM-x", {"sde"});
    b.files.add_mapping("dm-1", "idle", "mpath-x", {"sdi", "sdj"});
    const Ran ran = b.run("scsi_reserve stop");
    EXPECT_THAT(ran, Exits(0, "/dev/sda1 is mounted on /"));
    EXPECT_THAT(ran, Exits(0, "/dev/mapper/vg-data is active"));
    EXPECT_THAT(b.run("scsi_reserve add-path /dev/sdi"), Exits(0, "nothing to do"));
    EXPECT_EQ(b.writable_paths(), 4);
}

TEST_F(Stop, AFenceDuringStopIsRemembered) {
    form();
    b.array.before = [&](const auto& sent) {
        if (changes_state(sent.command.op) && sent.command.action_key == Key{}) a.call("nodename=node2");
        return std::nullopt;
    };
    EXPECT_THAT(b.run("scsi_reserve stop"), FailsWith("has been fenced"));
    EXPECT_THAT(b.run("scsi_reserve start"), FailsWith("has been fenced"));
}

TEST_F(Stop, WaitsForThisNodesOwnFence) {
    form();
    const Descriptor fence =
        state::Store(b.files.path("state"), "").lock_membership(state::Store::Role::fence, {});
    EXPECT_THAT(b.run("scsi_reserve stop --timeout 0.1"), FailsWith("another scsi_reserve or fence_scsi"));
    EXPECT_TRUE(b.array.sent.empty());
}

}  // namespace
}  // namespace sharedroot::test
