// What callers of the stock agents rely on.
#include "cluster_fixture.h"
#include "support/file.h"
#include "support/xml.h"

namespace sharedroot::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using Fault = sim::Wire::Fault;
using Agent = Cluster;
using Watchdog = Cluster;

std::vector<std::string> names_at(const xml::Element& root, const char* path) {
    std::vector<std::string> names;
    for (const xml::Element* element : root.all(path)) names.emplace_back(element->find("name").value());
    return names;
}

// https://github.com/ClusterLabs/fence-agents/issues/530
TEST_F(Agent, MetadataOffersUnfencingAndNoReboot) {
    const xml::Element root = xml::parse_tree(a.call("action=metadata", "fence_mpath").out, "metadata");
    EXPECT_EQ(root.find("name"), "fence_mpath");
    EXPECT_THAT(names_at(root, "actions/action"),
                ElementsAre("on", "off", "status", "monitor", "metadata", "manpage", "validate-all"));
    EXPECT_EQ(root.all("actions/action")[0]->find("automatic"), "1");
    EXPECT_THAT(names_at(root, "parameters/parameter"),
                IsSupersetOf({"plug", "port", "suppress-errors", "sg_turs_path"}));
    EXPECT_THAT(names_at(root, "parameters/parameter"), Not(Contains("nodename")));
    EXPECT_THAT(a.call("action=reboot nodename=node2"), FailsWith("Failed: Unrecognised action 'reboot'"));
}

TEST_F(Agent, EveryAdvertisedParameterIsAcceptedSilently) {
    const xml::Element root = xml::parse_tree(a.run("fence_scsi -o meta-data").out, "metadata");
    for (const std::string& name : names_at(root, "parameters/parameter")) {
        const bool file = name == "logfile" || name.starts_with("debug");
        const std::string value = name == "key_value" ? "hash" : file ? etc.path("log") : "1";
        const Ran ran = a.call(name + '=' + value + " action=validate-all");
        EXPECT_THAT(ran, Succeeds()) << name;
        EXPECT_EQ(ran.err, "") << name;
    }
}

TEST_F(Agent, TheFlagsOfEachGenerationWork) {
    form();
    for (const char* flags :
         {"-n node2", "-o OFF -k a0002 -a -H 1 -q", "--act=disable --nodename node2 --readonly",
          "-o on -o off --plug=node3,node2 --sg_persist-path /x --power-wait=1"}) {
        ASSERT_THAT(b.run("fence_scsi -u -n node2"), Prints("Success: Powered ON\n"));
        EXPECT_THAT(a.run(std::string("fence_scsi ") + flags), Prints("Success: Powered OFF\n")) << flags;
        EXPECT_EQ(b.writable_paths(), 0);
    }
    EXPECT_THAT(a.run("fence_scsi -V"), Prints(SHAREDROOT_VERSION "\n"));
    EXPECT_THAT(a.run("fence_scsi -h"), Exits(0, "--power-timeout"));
}

TEST_F(Agent, StdinIsReadAsPeopleWriteIt) {
    form();
    EXPECT_THAT(a.call_verbatim("\xEF\xBB\xBF# note\r\n\r\n action = \"status\" "
                                "\r\nnodename=node3\nNodeName=node2\r\npower-timeout=5"),
                Prints("Status: ON\n"));
    const Ran ran = a.call("action=status nodename=node2 passwd=s3cret");
    EXPECT_THAT(ran, Exits(0, "standard input:3: ignoring unknown option 'passwd'"));
    EXPECT_THAT(ran.err, Not(HasSubstr("s3cret")));
    EXPECT_THAT(a.call_verbatim("nodename=node2\naction status"),
                FailsWith("standard input:2: expected name=value"));
    EXPECT_THAT(a.call_verbatim("nodename=x\x1b[2J"), FailsWith("'x\\x1b[2J'"));
}

TEST_F(Agent, OutputGoesWhereTheOptionsSay) {
    form();
    EXPECT_THAT(a.call("nodename=node2 verbose=1 logfile=" + etc.write("log", "old")), Prints(""));
    EXPECT_THAT(read_file(etc.path("log"), mebibyte),
                testing::AllOf(HasSubstr("PREEMPT AND ABORT a0002"), HasSubstr("Powered OFF"),
                               Not(HasSubstr("old"))));
    EXPECT_EQ(a.call("nodename=node9 quiet=yes debug=" + etc.path("debug")).err, "");
    EXPECT_THAT(read_file(etc.path("debug"), mebibyte), HasSubstr("unknown node"));
}

TEST_F(Agent, ValidationChecksValuesAndDerivesNothing) {
    EXPECT_THAT(a.call("action=validate-all nodename=node1 port=node1 devices=/dev/a"), Prints(""));
    EXPECT_THAT(a.call("action=validate-all port=node1", "fence_mpath"), Prints(""));
    for (const std::string bad :
         {"key=00", "key_value=name", "aptpl=maybe", "delay=soon", "devices=a|open", "devices=/dev/sd["})
        EXPECT_THAT(a.call("action=validate-all " + bad), FailsWith("")) << bad;
}

// https://github.com/ClusterLabs/pcs/pull/378
TEST_F(Agent, PcsCanAddADevice) {
    build();
    use_corosync({"node1", "node2"});
    etc.write("sysconfig", "");
    EXPECT_THAT(a.run("fence_scsi --action=status --devices=/dev/sda --plug=node1"), Exits(2, "Status: OFF"));
    ASSERT_THAT(a.run("fence_scsi --action=on --devices /dev/sda,/dev/sde --plug=node1"), Succeeds());
    ASSERT_THAT(a.run("fence_scsi --action=on --devices /dev/sdi --plug=node1"), Succeeds());
    EXPECT_EQ(lun(3).count(Key{0x6c9d0000}), 2U);
    EXPECT_EQ(read_file(a.files.path("state/cluster.dev"), mebibyte), "/dev/sda\n/dev/sde\n/dev/sdi\n");
    EXPECT_THAT(a.run("scsi_reserve status"), Exits(0, wwid(1)));
    EXPECT_THAT(a.run("fence_scsi --action=status --devices=/dev/sda --plug=node2"), Exits(2, "Status: OFF"));
    a.wire(1, 0).fault = a.wire(1, 1).fault = Fault::dead;
    EXPECT_THAT(a.run("fence_scsi --action=status --devices=/dev/sda --plug=node2"),
                Exits(1, "cannot be read"));
}

TEST_F(Agent, StatusDoesNotCallANodeOffThatCanWrite) {
    form();
    lun(2).reservation.reset();
    EXPECT_THAT(a.call("action=status nodename=node3"), Exits(0, "Status: ON"));
}

// https://github.com/ClusterLabs/fence-agents/pull/548
TEST_F(Agent, MonitorWarnsOfADeadPathAndFailsOnADeadLun) {
    build();
    EXPECT_THAT(a.call("action=monitor"), Prints(""));
    a.wire(2, 0).fault = Fault::dead;
    EXPECT_THAT(a.call("action=monitor"), Exits(0, "a path is down: /dev/sde"));
    a.wire(2, 1).fault = Fault::dead;
    EXPECT_THAT(a.call("action=monitor"), FailsWith(wwid(2)));
    etc.write("cluster.conf", "<");
    EXPECT_THAT(b.call("action=monitor devices=/dev/sda"), FailsWith("malformed XML"));
}

// https://github.com/ClusterLabs/fence-agents/issues/285
TEST_F(Agent, ToFenceMpathThePlugIsAKey) {
    build();
    ASSERT_THAT(a.call("action=on plug=0x1 devices=/dev/sda", "fence_mpath"), Succeeds());
    EXPECT_EQ(read_file(a.files.path("state/cluster/mpath.devices"), mebibyte), "/dev/sda\t1\n");
    for (const std::string key : {"plug=a2", "port=a2", "plug=a2 port=B", "port=a2 plug=B"}) {
        ASSERT_THAT(b.run("fence_mpath -o on -k a2 -d /dev/sda"), Succeeds());
        EXPECT_THAT(a.call("nodename=B action=off devices=/dev/sda " + key, "fence_mpath"),
                    Prints("Success: Powered OFF\nNote: this is about key a2 alone: the files do not say "
                           "whose the other keys are\n"));
    }
    EXPECT_THAT(a.call("plug=rh80-03", "fence_mpath"), FailsWith("not a hexadecimal number"));
}

TEST_F(Agent, DlmConfCanNameThisNodeWithoutHidingTheVictim) {
    form(1, 1);
    EXPECT_THAT(a.call("local_node=node1 fail_time=1"), FailsWith("write local_name"));
    EXPECT_THAT(a.call("local_name=node1 node=2 fail_time=1"), Prints("Success: Powered OFF\n"));
}

TEST_F(Agent, TakesOverFromTheStockAgentWithoutAnOn) {
    form();
    write_cluster_conf("");
    a.files.write("proc/sys/kernel/hostname", "unknown");
    std::filesystem::remove_all(a.files.path("state"));
    a.files.write("state/cluster/fence_scsi.key", "a0001\n");
    a.files.write("state/cluster/fence_scsi.dev", "/dev/sda\n/dev/sde\n/dev/sdi\n");
    EXPECT_THAT(a.call("nodename=node2"), Succeeds());
    EXPECT_EQ(b.writable_paths(), 0);
    EXPECT_THAT(a.run("fence_scsi_check"), Succeeds());
    lun(2) = {};
    EXPECT_THAT(a.run("fence_scsi_check"), Exits(2, wwid(2)));
}

TEST_F(Agent, TheDeviceTestReportsEachDiskAndLeavesRegisteredOnesAlone) {
    build(3, 1);
    lun(1).registrations[10] = key_a;
    lun(3).supports_reservations = false;
    const Ran ran = a.run("fence_scsi_test -s");
    const std::string rule(37, '-');
    EXPECT_EQ(
        ran.out,
        "Attempted to register with devices:\n" + rule +
            "\n\t/dev/sda\tSuccess\n\t/dev/sde\tSuccess\n\t/dev/sdi\tFailure\n" + rule +
            "\nNumber of devices tested: 3\nNumber of devices passed: 2\nNumber of devices failed: 1\n");
    EXPECT_EQ(ran.status, 1);
    EXPECT_EQ(a.array.changes_sent(), 2U);
    EXPECT_TRUE(lun(2).registrations.empty());
    EXPECT_THAT(a.run("fence_scsi_test -t fence"), Succeeds());
    EXPECT_THAT(a.run("fence_scsi_test -t nodes"), Succeeds());
    EXPECT_THAT(a.run("fence_scsi_test -c"), FailsWith("No devices found"));
    EXPECT_THAT(a.run("fence_scsi_test"), FailsWith("choose"));
}

// https://github.com/ClusterLabs/fence-agents/pull/20
TEST_F(Watchdog, FailsIfAnyOneLunLacksTheKey) {
    form();
    EXPECT_THAT(c.run("fence_scsi_check_hardreboot test"), Prints(""));
    EXPECT_THAT(b.run("fence_scsi_check_hardreboot test"), Prints(""));
    ASSERT_THAT(a.call("nodename=node2 devices=/dev/sdi"), Succeeds());
    EXPECT_THAT(b.run("fence_scsi_check"), Exits(2, wwid(3)));
    EXPECT_THAT(b.run("fence_scsi_check repair 5"), Exits(5, ""));
    EXPECT_EQ(b.reboots, 0);
    b.run("fence_scsi_check_hardreboot");
    EXPECT_EQ(b.reboots, 1);
}

// https://github.com/ClusterLabs/fence-agents/pull/294
TEST_F(Watchdog, RetriesAsSysconfigSays) {
    form(1, 1);
    a.files.write("etc/sysconfig/stonith", "# tuning\nRETRY=2\nretry-sleep=\"7\"\n");
    a.wire(1).fault = Fault::dead;
    const Time start = a.array.now();
    EXPECT_THAT(a.run("fence_mpath_check_hardreboot"), Exits(2, "offline"));
    EXPECT_EQ((a.array.now() - start) / 7s, 2);
    EXPECT_EQ(a.reboots, 1);

    a.array.after = [&](const auto&) { a.wire(1).fault = Fault::none; };
    EXPECT_THAT(a.run("fence_scsi_check_hardreboot"), Succeeds());
    EXPECT_EQ(a.reboots, 1);
}

}  // namespace
}  // namespace sharedroot::test
