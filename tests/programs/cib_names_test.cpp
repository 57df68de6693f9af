// The CIB's names and devices, where they do not simply repeat corosync.conf's.
#include <sys/stat.h>

#include "cluster/keys.h"
#include "cluster_fixture.h"
#include "support/text.h"

namespace sharedroot::test {
namespace {

constexpr const char* powered_off = "Success: Powered OFF\n";

class CibNames : public Cluster {
protected:
    void SetUp() override {
        build(2, 1);
        use_corosync({"node1", "node2", "node3"});
    }

    /// Node N is listed as `pattern`, with N for each {0}.
    void list_nodes(const std::string& pattern) {
        std::string text = "totem {\ncluster_name: mycluster\n}\nnodelist {\n";
        for (int number = 1; number <= 3; ++number)
            text += "node {\n" + fmt::format(fmt::runtime(pattern), number) + "\n}\n";
        etc.write("corosync.conf", text + "}\n");
    }

    void write_sections(const std::string& nodes, const std::string& resources) {
        etc.write("cib.xml", formatted("<cib><configuration><nodes>{}</nodes><resources>{}</resources>"
                                       "</configuration></cib>",
                                       nodes, resources));
    }

    static std::string device(const std::string& agent, const std::string& parameters,
                              const std::string& role = "Started") {
        std::string pairs;
        for (const auto pair : split(parameters))
            pairs += formatted("<nvpair name='{}' value='{}'/>", pair.substr(0, pair.find('=')),
                               pair.substr(pair.find('=') + 1));
        return formatted(
            "<primitive class='stonith' type='{}'><instance_attributes>{}</instance_attributes>"
            "<meta_attributes><nvpair name='target-role' value='{}'/></meta_attributes></primitive>",
            agent, pairs, role);
    }

    void start_as(const std::string& first, const std::string& second) {
        ASSERT_THAT(a.run("scsi_reserve start --node " + first), Succeeds());
        ASSERT_THAT(b.run("scsi_reserve start --node " + second), Succeeds());
    }

    void expect_fence_of_b(const std::string& lines) {
        EXPECT_THAT(a.call(lines), Prints(powered_off));
        EXPECT_EQ(b.writable_paths(), 0);
    }
};

TEST_F(CibNames, AnAddressIsTheIdOfANodeThatHasNone) {
    list_nodes("ring0_addr: 10.0.0.{0}");
    write_sections("<node id='167772162' uname='node2'/>", device("fence_scsi", "pcmk_host_list=node2"));
    start_as("10.0.0.1", "10.0.0.2");
    expect_fence_of_b("nodename=node2");
}

TEST_F(CibNames, AHostMapLeadsToAMember) {
    list_nodes("ring0_addr: node{0}-hb\nnodeid: {0}");
    write_cib("fence_scsi", "pcmk_host_map=node1:node1-hb;node2:node2-hb");
    start_as("1", "2");
    expect_fence_of_b("nodename=node2 port=node2-hb");
}

TEST_F(CibNames, ANameThatMayBeANamelessMembersIsADoubt) {
    list_nodes("ring0_addr: 10.0.0.{0}\nnodeid: {0}");
    write_cib("fence_scsi", "pcmk_host_list=node2");
    start_as("1", "2");
    EXPECT_THAT(a.call("nodename=node2"), FailsWith("lists as 10.0.0.2"));
    EXPECT_THAT(a.run("scsi_reserve check"), Exits(1, "give each node its name"));
}

TEST_F(CibNames, PacemakersNameIsHashedAndNotTheAddress) {
    list_nodes("ring0_addr: 10.0.0.{0}\nnodeid: {0}");
    write_sections("<node id='2' uname='node2'/>", device("fence_scsi", "key_value=hash"));
    const Key key = cluster::corosync_key(cluster::KeyValue::hash, "mycluster", "node2", 0);
    EXPECT_THAT(a.run("scsi_reserve key 2"), Prints(hex(key) + '\n'));
}

TEST_F(CibNames, ARemoteNodeIsNotTheMemberWithItsShortName) {
    write_cib("fence_scsi", "key_value=hash",
              "<primitive id='node2.dr' provider='pacemaker' type='remote'/>");
    start_as("node1", "node2");
    EXPECT_THAT(a.call("nodename=node2.dr"), Prints("Success: Already OFF\n"));
    EXPECT_EQ(b.writable_paths(), 2);
}

TEST_F(CibNames, EitherOfANodesTwoKeysFencesIt) {
    write_sections("", device("fence_mpath", "devices=/dev/sda pcmk_host_map=node1:1;node2:2") +
                           device("fence_mpath", "devices=/dev/sde pcmk_host_map=node1:11;node2:12"));
    for (const char* lines : {"port=1 devices=/dev/sda", "port=11 devices=/dev/sde"})
        ASSERT_THAT(a.call(std::string("action=on ") + lines, "fence_mpath"), Exits(0, "several keys"));
    for (const char* lines : {"port=2 devices=/dev/sda", "port=12 devices=/dev/sde"})
        ASSERT_THAT(b.call(std::string("action=on ") + lines, "fence_mpath"), Succeeds());
    EXPECT_THAT(a.call("port=2 devices=/dev/sda", "fence_mpath"), Prints(powered_off));
    EXPECT_FALSE(lun(1).can_write(b.wire(1).nexus));
}

TEST_F(CibNames, StoppingADeviceDoesNotRetireItsLuns) {
    etc.write("sysconfig", "");
    const std::string first = device("fence_scsi", "devices=/dev/sda");
    write_sections("", first + device("fence_scsi", "devices=/dev/sde"));
    start_as("node1", "node2");
    write_sections("", first + device("fence_scsi", "devices=/dev/sde", "Stopped"));
    ASSERT_THAT(a.call("action=on nodename=node1 devices=/dev/sda"), Succeeds());
    expect_fence_of_b("node=2");
}

TEST_F(CibNames, AStoppedDeviceMayNameALunThatIsLongGone) {
    write_sections("", device("fence_scsi", "devices=/dev/gone", "Stopped"));
    start_as("node1", "node2");
    expect_fence_of_b("node=2");
}

TEST_F(CibNames, ADraftOfTheFilesLeavesNoTraceInTheRecord) {
    start_as("node1", "node2");
    const auto real = a.locations[0];
    a.locations[0].second = etc.write("draft",
                                      "totem {\ncluster_name: mycluster\n}\nnodelist {\n"
                                      "node {\nname: node1\nnodeid: 1\n}\nnode {\nname: node2\nnodeid: 3\n}\n"
                                      "node {\nname: node3\nnodeid: 2\n}\n}\n");
    EXPECT_THAT(a.call("action=monitor"), FailsWith("the node list has changed"));
    a.locations[0] = real;
    expect_fence_of_b("nodename=node2");
}

TEST_F(CibNames, ARemoteNodesKeyDoesNotKeepTheMembersFromTheirNewOnes) {
    write_sections("", device("fence_scsi", "key=beef pcmk_host_list=far") +
                           "<primitive id='far' class='ocf' provider='pacemaker' type='remote'/>");
    ASSERT_THAT(b.run("scsi_reserve start"), Succeeds());
    use_corosync({"node2", "node3"});
    EXPECT_THAT(b.run("scsi_reserve reload"), Exits(0, "registered key 6c9d0000"));
}

TEST_F(CibNames, AStrangersKeyIsNotCreditedToAMemberWithoutDisks) {
    write_sections("<node id='3' uname='node3'/>", device("fence_mpath", "pcmk_host_map=node1:1;node2:2"));
    start_as("node1", "node2");
    lun(1).registrations[21] = Key{0x12};
    EXPECT_THAT(a.run("scsi_reserve check"),
                Exits(1, "key 12 on iqn.2003-01.test:21 belongs to no known node"));
    EXPECT_THAT(a.call("nodename=node2 port=2", "fence_mpath"), FailsWith("belongs to no known node"));
}

TEST_F(CibNames, ANameThatTheRunningClusterHasForAnotherIdIsADoubt) {
    write_sections("<node id='2' uname='node3'/><node id='3' uname='node2'/>", device("fence_scsi", ""));
    start_as("node1", "node2");
    EXPECT_THAT(a.call("nodename=node3"), FailsWith("'node3' may be node2's or node3's"));
}

TEST_F(CibNames, ANameLeftInTheHostListDoesNotKeepItsId) {
    write_sections("", device("fence_scsi", "pcmk_host_list=node1,node2,node3 key_value=hash"));
    ASSERT_THAT(a.run("scsi_reserve start"), Succeeds());
    use_corosync({"node1", "node2"});
    ASSERT_THAT(a.call("action=monitor"), Succeeds());
    use_corosync({"node1", "node2", "other3"});
    ASSERT_THAT(b.run("scsi_reserve start --node other3"), Succeeds());
    EXPECT_THAT(a.call("action=monitor"), Succeeds());
    expect_fence_of_b("node=3");
}

TEST_F(CibNames, AKeyThatCameBeforeTheCibHadItFollowsTheFilesAfterwards) {
    ASSERT_THAT(a.call("action=on nodename=node1 port=1", "fence_mpath"), Succeeds());
    write_sections("", device("fence_mpath", "pcmk_host_map=node1:1;node2:2;node3:3"));
    ASSERT_THAT(a.call("action=monitor", "fence_mpath"), Succeeds());
    write_sections("", device("fence_scsi", ""));
    EXPECT_THAT(a.run("scsi_reserve reload"), Exits(0, "registered key 6c9d0000"));
}

TEST_F(CibNames, ACibThatHangsStopsNoFenceEvenWithoutARecord) {
    etc.write("sysconfig", "SCSI_RESERVATION_DEVICES=/dev/sda\n");
    for (Node* node : {&a, &b}) ASSERT_THAT(node->run("scsi_reserve start"), Succeeds());
    a.new_boot();
    std::filesystem::remove(etc.path("cib.xml"));
    ASSERT_EQ(mkfifo(etc.path("cib.xml").c_str(), 0600), 0);
    EXPECT_THAT(a.call("nodename=node2 power_timeout=2"), Exits(0, powered_off));
    EXPECT_EQ(lun(1).registrations.size(), 1U);
}

}  // namespace
}  // namespace sharedroot::test
