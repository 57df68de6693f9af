// Which LUNs a fence covers.
#include "cluster_fixture.h"
#include "sim/lvm_image.h"
#include "support/file.h"

namespace sharedroot::test {
namespace {

using namespace std::chrono_literals;
using Fault = sim::Wire::Fault;
using Scope = Cluster;

constexpr const char* fence_b = "agent=fence_scsi nodename=node2";
constexpr const char* powered_off = "Success: Powered OFF\n";

TEST_F(Scope, HasTheLunsThatOnlyTheVictimsListNames) {
    build(2, 1);
    write_cluster_conf("<scsi device='/dev/sda'/>");
    std::string text = read_file(etc.path("cluster.conf"), mebibyte);
    const std::string device = "<device name='scsi'/>";
    text.replace(text.find(device, text.find("node2")), device.size(),
                 "<device name='scsi'><scsi device='/dev/sde'/></device>");
    etc.write("cluster.conf", text);
    for (Node* node : {&a, &b, &c}) ASSERT_THAT(node->run("scsi_reserve start"), Succeeds());
    EXPECT_THAT(a.call(fence_b), FailsOn(2, "only other nodes' lists have this LUN"));
    EXPECT_THAT(a.call("agent=fence_scsi nodename=node2 devices=/dev/sda"), FailsOn(2, "not registered"));
    EXPECT_THAT(a.run("scsi_reserve check --json"), Exits(1, "devices-differ"));
    EXPECT_THAT(a.call("nodename=node3"), Prints(powered_off));
}

TEST_F(Scope, HasTheLunsThatOnlyTheStockAgentJoined) {
    form(2, 1);
    write_cluster_conf("<scsi device='/dev/sda'/>");
    std::filesystem::remove_all(a.files.path("state"));
    a.files.write("state/cluster.key", "a0001\n");
    a.files.write("state/cluster.dev", "/dev/sda\n/dev/sde\n/dev/retired\n");
    EXPECT_THAT(a.run("scsi_reserve devices"), Exits(0, wwid(2)));
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
    EXPECT_EQ(b.writable_paths(), 0);
}

TEST_F(Scope, AListWarnsOfJoinedLunsThatNoFenceDeviceCovers) {
    build(2, 1);
    write_cluster_conf("");
    for (Node* node : {&a, &b})
        ASSERT_THAT(node->run("scsi_reserve start --devices /dev/sda,/dev/sde"), Succeeds());
    EXPECT_THAT(a.call("nodename=node2 devices=/dev/sda"),
                Exits(0, "no fence device covers these LUNs, which this node has joined: LUN " + wwid(2)));
    write_cib("fence_scsi", "devices=/dev/sde");
    EXPECT_THAT(a.call("nodename=node2 devices=/dev/sda"), Prints("Success: Already OFF\n"));
}

TEST_F(Scope, ALunLeavesWithItsEntryAtTheNextStart) {
    build(2, 1);
    write_cluster_conf("");
    write_cib("fence_scsi", "devices=/dev/sda,/dev/sde");
    for (Node* node : {&a, &b})
        ASSERT_THAT(node->call("action=on local_node=" + std::string(node == &a ? "1" : "2") +
                               " devices=/dev/sda,/dev/sde"),
                    Succeeds());
    write_cib("fence_scsi", "devices=/dev/sda");
    a.unplug(2, 0);
    EXPECT_THAT(a.call(fence_b), FailsOn(2, "has vanished"));
    EXPECT_THAT(a.run("scsi_reserve reload"), Exits(0, "of 1 LUN"));
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
}

TEST_F(Scope, AForgottenLunStaysOutUnlessNodesStillUseIt) {
    form(2, 1);
    ASSERT_THAT(a.run("scsi_reserve forget /dev/sde"), Succeeds());
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
    EXPECT_EQ(b.writable_paths(), 0);

    lun(2) = {};
    for (const char* command : {"scsi_reserve start", "scsi_reserve add-path /dev/sde", "scsi_reserve check"})
        EXPECT_THAT(a.run(command), Succeeds()) << command;
    EXPECT_TRUE(lun(2).registrations.empty());
    ASSERT_THAT(b.run("scsi_reserve start --force"), Succeeds());
    EXPECT_THAT(a.call(fence_b), FailsOn(2, "forgotten but is still in use"));
}

TEST_F(Scope, ALunThatWasNeverJoinedCanBeForgottenByItsWwid) {
    build(2, 1);
    EXPECT_THAT(a.run("scsi_reserve forget " + wwid(2)), Exits(0, "forgotten"));
    EXPECT_THAT(a.run("scsi_reserve forget " + wwid(3)), FailsWith("this node has no LUN"));
    ASSERT_THAT(a.run("scsi_reserve start"), Succeeds());
    EXPECT_TRUE(lun(2).registrations.empty());
}

TEST_F(Scope, AnEntryThatLeadsThroughAFrozenFileSystemStandsForWhatItMatched) {
    build(2, 1);
    write_cluster_conf("<scsi device='/gfs/disk'/>");
    for (Node* node : {&a, &b}) {
        node->files.link("gfs/disk", "/dev/sda");
        ASSERT_THAT(node->run("scsi_reserve start"), Succeeds());
    }
    std::filesystem::remove(a.files.path("gfs/disk"));
    a.files.link("gfs/disk", "/dev/sde");
    a.files.write("proc/self/mountinfo", "2 1 8:2 / " + a.files.path("gfs") + " rw - gfs2 y rw\n");
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
}

TEST_F(Scope, StartAtBootUndoesNoFenceWhileALunIsOpen) {
    form(1, 1);
    ASSERT_THAT(a.call(fence_b), Succeeds());
    b.files.add_mapping("dm-0", "vg-data", "LVM-x", {"sda"});
    b.files.link("proc/999999/fd/3", "/dev/dm-0");
    EXPECT_THAT(b.run("scsi_reserve start --boot"), Exits(1, "is open in process 999999"));
    EXPECT_EQ(b.writable_paths(), 0);
    std::filesystem::remove_all(b.files.path("proc/999999"));
    EXPECT_THAT(b.run("scsi_reserve start --boot"), Succeeds());
}

/// LUN 1 holds the one clustered group that a has seen. LUN 2 has none so far, and LUN 3 no reservations.
class LvmScope : public Cluster {
protected:
    void SetUp() override {
        build(3, 1);
        write_cluster_conf("");
        lun(3).supports_reservations = false;
        for (Node* node : {&a, &b}) {
            node->wire(1).contents = &old_volume_;
            ASSERT_THAT(node->run("scsi_reserve start"), Succeeds());
        }
    }

    void b_joins_a_new_group() {
        a.wire(2).contents = b.wire(2).contents = &new_volume_;
        ASSERT_THAT(b.run("scsi_reserve start"), Succeeds());
    }

private:
    const sim::Group old_group_{"old", "x"}, new_group_{"new", "y"};
    const std::string old_volume_ = pv_image('x', &old_group_), new_volume_ = pv_image('y', &new_group_);
};

TEST_F(LvmScope, ASlowDiskIsWaitedFor) {
    b_joins_a_new_group();
    a.array.latency = 900ms;
    EXPECT_THAT(a.call(fence_b), FailsOn(2, "not registered"));
    EXPECT_THAT(a.run("scsi_reserve start"), Exits(0, "2 LUNs"));
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
}

TEST_F(LvmScope, AnUnreadableDiskIsADoubtThatDoesNotStopAnEviction) {
    b_joins_a_new_group();
    for (const Fault fault : {Fault::dead, Fault::hung}) {
        a.wire(2).fault = fault;
        EXPECT_THAT(a.call(fence_b), FailsWith("may be hidden: cannot read /dev/sde"));
        EXPECT_THAT(a.run("scsi_reserve check"), Exits(1, "may be hidden"));
    }
    EXPECT_THAT(a.run("scsi_reserve evict a0002 --force"), Succeeds());
}

TEST_F(LvmScope, ADiskThatCannotMatterIsNeitherADoubtNorWaitedFor) {
    a.wire(3).fault = Fault::hung;
    Time start = a.array.now();
    EXPECT_THAT(a.call("nodename=node3"), Succeeds());
    EXPECT_LT(a.array.now() - start, 100ms);

    etc.write("sysconfig", "LVM_VGS=old");
    a.wire(2).fault = Fault::hung;
    start = a.array.now();
    EXPECT_THAT(a.call(fence_b), Prints(powered_off));
    EXPECT_LT(a.array.now() - start, 1s);
}

TEST_F(Scope, OnASharedRootCheckFailsUntilTheRecordHasTheEdit) {
    form(1, 1);
    a.files.write("proc/self/mountinfo", "2 1 8:2 / " + etc.root() + " rw - gfs2 y rw\n");
    write_cluster_conf("\n<scsi device='/dev/sd.*'/>");
    EXPECT_THAT(a.run("scsi_reserve check"), Succeeds());
    etc.write("sysconfig", "SCSI_RESERVATION_FOREIGN_KEYS=77");
    lun(1).registrations[99] = Key{0x77};
    EXPECT_THAT(a.run("scsi_reserve check"), Exits(1, "fix: run 'scsi_reserve reload'"));
    ASSERT_THAT(a.run("scsi_reserve reload"), Succeeds());
    EXPECT_THAT(a.run("scsi_reserve check"), Succeeds());
    EXPECT_THAT(a.call("node=2"), Succeeds());
}

TEST_F(Scope, APeerThatHasStoppedCleanlyIsOnlyAWarning) {
    form(2, 1);
    lun(2).reservation->holder = b.wire(2).nexus;
    ASSERT_THAT(b.run("scsi_reserve stop"), Succeeds());
    EXPECT_THAT(a.run("scsi_reserve check"), Exits(0, "node2 (key a0002) is missing from some LUNs"));
}

TEST_F(Scope, AKeyThatStandsAloneIsStillNotAnotherNodes) {
    form(1, 1);
    ASSERT_THAT(c.run("scsi_reserve start --key 77"), Succeeds());
    EXPECT_THAT(c.call("nodename=node2 key=a0001"), FailsWith("the key given for it is node1's"));
    EXPECT_EQ(a.writable_paths(), 1);
}

}  // namespace
}  // namespace sharedroot::test
