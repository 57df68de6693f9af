// What exit 0 from `off` proves. Times are on the simulation's clock.
#include <sys/stat.h>

#include "cluster_fixture.h"
#include "sim/lvm_image.h"
#include "state/store.h"
#include "support/file.h"

namespace sharedroot::test {
namespace {

using namespace std::chrono_literals;
using reservation::Op;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Fault = sim::Wire::Fault;
using Off = Cluster;

constexpr const char* fence_b = "agent=fence_scsi nodename=node2";
constexpr const char* powered_off = "Success: Powered OFF\n";

TEST_F(Off, RemovesEveryPathOfTheHolderAndLogsOneLine) {
    form();
    EXPECT_THAT(b.call("agent=fence_scsi nodename=node1"), Prints(powered_off));
    EXPECT_EQ(a.writable_paths(), 0);
    EXPECT_EQ(b.writable_paths(), 6);
    EXPECT_THAT(b.logged, ElementsAre(AllOf(HasSubstr("node2 (key a0002) fenced node1 in 5 ms on 3 LUNs"),
                                            HasSubstr(wwid(3)))));
    EXPECT_THAT(b.call("nodename=node1"), Prints("Success: Already OFF\n"));
}

TEST_F(Off, TakesFiveRoundTripsOn32Luns) {
    form(32, 1);
    a.array.latency = a.array.change_latency = 50ms;
    const Time start = a.array.now();
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
    EXPECT_EQ(a.array.now() - start, 5 * 50ms);
}

// https://github.com/ClusterLabs/fence-agents/issues/278
TEST_F(Off, RivalsArbitrateOnOneLunWhateverTheOrderOfTheirLists) {
    form();
    bool raced = false;
    std::set<std::string> changed;
    b.array.before = [&](const auto& sent) {
        if (changes_state(sent.command.op)) changed.insert(sent.device);
        if (!changed.empty() && !std::exchange(raced, true)) {
            EXPECT_THAT(a.call("nodename=node2 devices=/dev/sda,/dev/sde,/dev/sdi"), Succeeds());
        }
        return std::nullopt;
    };
    EXPECT_THAT(b.call("nodename=node1 devices=/dev/sdi,/dev/sde,/dev/sda"),
                FailsWith("fenced this one first"));
    EXPECT_THAT(changed, ElementsAre("/dev/sda"));
    EXPECT_EQ(a.writable_paths(), 6);
    EXPECT_THAT(b.logged, ElementsAre(HasSubstr("failed to fence node1")));
}

// https://github.com/ClusterLabs/fence-agents/pull/558
TEST_F(Off, WorksFromANewSessionButNotFromAFencedNode) {
    form();
    for (auto& [device, wire] : a.array.wires) wire.nexus += 100;
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
    EXPECT_EQ(b.writable_paths(), 0);
    EXPECT_THAT(b.call("nodename=node1"), FailsWith("has been fenced"));
    EXPECT_EQ(b.array.changes_sent(), 0U);
}

TEST_F(Off, RegistersNoPathWhileAnotherProcessOfThisNodeMayBe) {
    form(1, 1);
    a.wire(1).nexus += 100;
    const Descriptor other = state::Store(a.files.path("state"), "").lock_record({});
    EXPECT_THAT(a.call("nodename=node2 power_timeout=0.6"), FailsWith("another scsi_reserve or fence_scsi"));
    EXPECT_EQ(a.writable_paths(), 0);

    a.plug(lun(1), 1, 1);
    a.wire(1, 1).nexus = 10;
    EXPECT_THAT(a.call("nodename=node2"), Prints(powered_off));
}

// https://github.com/ClusterLabs/fence-agents/pull/592
TEST_F(Off, KeysAreNumbers) {
    form();
    for (const std::string key : {"zz", "0", "00", "0x", "", "10000000000000000", "8000000000000000", "-1"})
        EXPECT_THAT(a.call("key=" + key), FailsWith("key")) << key;
    EXPECT_TRUE(a.array.sent.empty());
    for (const std::string key : {"a0002", "A0002", "0xa0002", "0XA0002", "000000000000000a0002"}) {
        ASSERT_THAT(b.run("scsi_reserve start --force"), Succeeds());
        EXPECT_THAT(a.call("key=" + key), Prints(powered_off)) << key;
        EXPECT_EQ(b.writable_paths(), 0);
    }
}

TEST_F(Off, AVictimGoesByAnyOfItsNames) {
    form();
    for (const char* line :
         {"nodename=NODE2", "node=2 fail_time=1700000000", "node=node2.example.com", "port=alt2",
          "plug=alt2.example.com", "plug=node2 port=node3", "nodename=node2 plug=node3"}) {
        ASSERT_THAT(b.run("scsi_reserve start --force"), Succeeds());
        EXPECT_THAT(a.call(line), Prints(powered_off)) << line;
        EXPECT_EQ(b.writable_paths(), 0);
    }
}

TEST_F(Off, BadInputSendsNoChange) {
    form();
    EXPECT_THAT(a.call("nodename=node9"), FailsWith("unknown node 'node9'"));
    EXPECT_THAT(a.call("action=off"), FailsWith("Failed: nodename or key is required"));
    EXPECT_THAT(a.run("fence_scsi -n node2 --bogus"), FailsWith("--bogus"));
    for (const char* self : {"nodename=node1", "key=a0001", "key=80000000000a0001"})
        EXPECT_THAT(a.call(self), FailsWith("You can not fence yourself"));
    EXPECT_THAT(a.call("nodename=node2 devices=/dev/sda,/dev/sdz"),
                FailsWith("'/dev/sdz' matches no device"));
    EXPECT_THAT(a.call("nodename=node2 devices=/dev/sd("), FailsWith("does not compile"));
    EXPECT_THAT(a.call("nodename=node2 devices=,"), FailsWith("No devices found"));
    etc.write("cluster.conf", "<cluster>\n<a></cluster>");
    EXPECT_THAT(a.call(fence_b), FailsWith("cluster.conf:2: malformed XML"));
    EXPECT_EQ(a.array.changes_sent(), 0U);
}

TEST_F(Off, ReservesBeforeItSaysThatAnAbsentNodeIsOff) {
    form();
    lun(2).reservation.reset();
    EXPECT_THAT(a.call("nodename=node3"), Prints(powered_off));
    EXPECT_EQ(c.writable_paths(), 0);
}

TEST_F(Off, FailsOnBlankLuns) {
    build();
    EXPECT_THAT(a.call(fence_b), FailsWith("has not run 'fence_scsi -o on'"));
}

TEST_F(Off, DoesNotStartUnlessItCanFinish) {
    form();
    lun(3).reservation->type = reservation::Type::write_exclusive;
    EXPECT_THAT(a.call(fence_b), FailsOn(3, "key a0001 holds a reservation of type write exclusive"));
    lun(3).reservation.reset();
    a.wire(2, 0).fault = a.wire(2, 1).fault = Fault::dead;
    EXPECT_THAT(a.call(fence_b), FailsOn(2, "cannot be read"));
    a.unplug(2, 0);
    a.unplug(2, 1);
    EXPECT_THAT(a.call(fence_b), FailsOn(2, "has vanished"));
    EXPECT_EQ(a.array.changes_sent(), 0U);

    EXPECT_THAT(a.run("scsi_reserve forget " + wwid(2)), Succeeds());
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
}

// https://bugzilla.redhat.com/show_bug.cgi?id=644385
TEST_F(Off, AnArrayThatIgnoresCommandsIsNamed) {
    form();
    lun(2).ignores = Op::preempt_and_abort;
    EXPECT_THAT(a.call(fence_b), FailsOn(2, "the victim's key a0002 is still registered"));
    lun(2).ignores = Op::reserve;
    lun(2).reservation.reset();
    EXPECT_THAT(a.call(fence_b), FailsWith("has no reservation"));
}

TEST_F(Off, RepeatsIfMultipathdPutsTheKeyBack) {
    form();
    int returns = 2;
    a.array.after = [&](const auto& sent) {
        if (sent.command.op == Op::preempt_and_abort && sent.device == "/dev/sde" && returns-- > 0)
            lun(2).registrations[21] = key_b;
    };
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
    EXPECT_EQ(b.writable_paths(), 0);
}

TEST_F(Off, APathThatHangsAtAnyMomentCostsUnderASecond) {
    form();
    for (std::size_t moment = 0; moment < 18; ++moment) {
        ASSERT_THAT(b.run("scsi_reserve start --force"), Succeeds());
        a.array.sent.clear();
        std::size_t arrived = 0;
        a.array.before = [&](const auto&) {
            for (int number = 1; number <= 3; ++number)
                a.wire(number).fault = arrived >= moment ? Fault::hung : Fault::none;
            ++arrived;
            return std::nullopt;
        };
        const Time start = a.array.now();
        EXPECT_THAT(a.call(fence_b), Prints(powered_off));
        EXPECT_EQ(b.writable_paths(), 0);
        EXPECT_LT(a.array.now() - start, 1s) << moment;
    }
}

TEST_F(Off, AnswersByTheDeadlineWhenEverythingHangs) {
    form();
    for (auto& [device, wire] : a.array.wires) wire.fault = Fault::hung;
    const Time start = a.array.now();
    EXPECT_THAT(a.call("nodename=node2 power_timeout=5 delay=3"), FailsWith("timed out"));
    EXPECT_THAT(a.array.now() - start, AllOf(testing::Gt(7s), testing::Lt(8s)));
    EXPECT_EQ(a.array.changes_sent(), 0U);
}

TEST_F(Off, RemovesTheKeysOfBothCmanGenerations) {
    build(1, 2);
    write_cluster_conf("<scsi device='/dev/sda'/>", "");
    lun(1).registrations = {{20, Key{0x56f90002}}};
    ASSERT_THAT(a.run("scsi_reserve start"), Exits(0, "key 56f90001"));
    EXPECT_THAT(a.run("scsi_reserve key node3"), Prints("56f90003\n"));
    lun(1).registrations[21] = Key{0xd1720002};
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
    EXPECT_EQ(b.writable_paths(), 0);
}

TEST_F(Off, CoversClusteredVolumesEvenAfterAStartWithAList) {
    build(2, 1);
    write_cluster_conf("");
    const sim::Group group{"shared", "x"};
    const std::string image = pv_image('x', &group);
    a.wire(2).contents = b.wire(2).contents = &image;
    ASSERT_THAT(a.run("scsi_reserve start --devices /dev/sda"), Succeeds());
    ASSERT_THAT(b.run("scsi_reserve start"), Succeeds());
    EXPECT_THAT(a.call(fence_b), FailsWith(wwid(2)));
    ASSERT_THAT(a.run("scsi_reserve start"), Succeeds());
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
    EXPECT_EQ(b.writable_paths(), 0);
}

TEST_F(Off, NeedsAFrozenSysconfigOnlyIfNothingElseNamesDevices) {
    form();
    a.new_boot();
    a.locations[1].second = "/frozen/sysconfig";
    a.files.write("proc/self/mountinfo", "2 1 8:2 / /frozen rw - gfs2 y rw\n");
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
    write_cluster_conf("");
    a.files.write("proc/sys/kernel/random/boot_id", "third-boot");
    EXPECT_THAT(a.call(fence_b), FailsWith("/frozen/sysconfig: is on a cluster file system"));
}

// https://github.com/ClusterLabs/fence-agents/issues/62
TEST_F(Off, WorksWithoutItsRecordIfItsKeyCanBeDerived) {
    form();
    std::filesystem::remove_all(a.files.path("state"));
    a.files.write("proc/sys/kernel/hostname", "stranger");
    EXPECT_THAT(a.call(fence_b), FailsWith("run 'fence_scsi -o on'"));
    EXPECT_THAT(a.call("nodename=node2 local_node=1"), Prints(powered_off));
}

TEST_F(Off, IsNotStoppedByADamagedRecordOrAnUnusableStateDirectory) {
    form();
    a.files.write("state/record", "{\"format\":");
    EXPECT_THAT(a.call(fence_b), Exits(0, "unusable record"));
    ASSERT_THAT(b.run("scsi_reserve start --force"), Succeeds());
    EXPECT_THAT(a.run("fence_scsi -n node2 --state-dir /proc/none"), Prints(powered_off));
}

TEST_F(Off, LeavesAStateDirectoryOnAClusterFileSystemAlone) {
    form();
    a.files.write("state/record", "reading this would give a warning");
    a.files.write("proc/self/mountinfo", "2 1 8:2 / " + a.files.path("state") + " rw - ocfs2 y rw\n");
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
    EXPECT_THAT(a.run("scsi_reserve start"), FailsWith("mount a tmpfs there"));
}

TEST_F(Off, UsesTheRecordWhenTheConfigurationIsFrozenHungOrGone) {
    form();
    const std::string file = etc.path("cluster.conf");
    const auto fences = [&] {
        lun(1).registrations[20] = key_b;
        return a.call(fence_b);
    };
    std::filesystem::remove(file);
    EXPECT_THAT(fences(), Prints(powered_off));
    ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
    EXPECT_THAT(fences(), Prints(powered_off));

    std::filesystem::remove(file);
    etc.write("cluster.conf", "reading this would fail the fence");
    a.files.write("proc/self/mountinfo",
                  "1 0 8:1 / / rw - ext4 x rw\n2 1 8:2 / " + etc.root() + " rw - gfs2 y rw\n");
    EXPECT_THAT(fences(), Prints(powered_off));
    EXPECT_THAT(a.call("nodename=node2 logfile=" + etc.path("log")), Exits(0, "on a cluster file system"));
    EXPECT_FALSE(std::filesystem::exists(etc.path("log")));
    a.new_boot();
    EXPECT_THAT(a.call(fence_b), FailsWith("on a cluster file system"));
}

TEST_F(Off, KnowsANodeThatWasAddedAfterThisOneBooted) {
    form();
    write_cluster_conf("<scsi device='/dev/sd.*'/>", "<cman cluster_id='10'/>",
                       "<clusternode name='node4' nodeid='4'/>");
    ASSERT_THAT(c.run("scsi_reserve start --node node4"), Succeeds());
    EXPECT_THAT(a.call("nodename=node4"), Prints(powered_off));
    EXPECT_EQ(c.writable_paths(), 0);
}

TEST_F(Off, AListLimitsTheFenceUnlessFencedTookItFromClusterConf) {
    form();
    EXPECT_THAT(a.call("nodename=node2 devices=/dev/sda"), Prints(powered_off));
    EXPECT_EQ(b.writable_paths(), 4);
    EXPECT_THAT(a.call("agent=fence_scsi nodename=node2 devices=/dev/sda"), Prints(powered_off));
    EXPECT_EQ(b.writable_paths(), 0);
}

TEST_F(Off, NeedsNoConfigurationGivenKeysAndDevices) {
    build();
    for (Node* node : {&a, &b}) node->locations.erase(node->locations.begin(), node->locations.begin() + 2);
    ASSERT_THAT(a.run("fence_scsi -o on -k a1 -d /dev/sda,/dev/sde"), Prints("Success: Powered ON\n"));
    ASSERT_THAT(b.run("fence_scsi -o on -k a2 -d /dev/sda,/dev/sde"), Succeeds());
    EXPECT_THAT(a.run("fence_scsi -k a2 -d /dev/sda,/dev/sde"),
                Exits(0, std::string(powered_off) + "Note: this is about key a2 alone"));
    EXPECT_EQ(b.writable_paths(), 2);
}

TEST_F(Off, ADryRunIsNeverTakenForAFence) {
    form();
    EXPECT_THAT(a.run("fence_scsi -n node2 --dry-run"), Exits(0, "would send PREEMPT AND ABORT a0002"));
    EXPECT_THAT(a.call("nodename=node2 simulate=1"), Exits(1, "a dry run fences nothing"));
    EXPECT_THAT(a.call("nodename=node2 help=1"), FailsWith("cannot be set on a fence device"));
    EXPECT_EQ(a.array.changes_sent(), 0U);
}

}  // namespace
}  // namespace sharedroot::test
