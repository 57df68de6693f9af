// Whose is each key? Every case runs on an array that names initiators and on one that does not.
#include "cluster/keys.h"
#include "cluster_fixture.h"

namespace sharedroot::test {
namespace {

using testing::AllOf;

constexpr const char* powered_off = "Success: Powered OFF\n";

class Identity : public Cluster {
protected:
    void reboot(Node& node) {
        std::filesystem::remove_all(node.files.path("state"));
        node.new_boot();
    }
};

class OnAnyArray : public Identity, public testing::WithParamInterface<bool> {
protected:
    void SetUp() override {
        build(2, 2);
        if (!GetParam()) hide_holders();
    }

    static void start(std::initializer_list<Node*> nodes) {
        for (Node* node : nodes) ASSERT_THAT(node->run("scsi_reserve start"), Succeeds());
    }

    static Ran mpath(Node& node, const std::string& lines) {
        return node.call(lines + " devices=/dev/sda,/dev/sde", "fence_mpath");
    }

    void use_host_map(const std::string& map = "node1:1;node2:2;node3:3") {
        use_corosync({"node1", "node2", "node3"});
        etc.write("sysconfig", "");
        write_cib("fence_mpath", "devices=/dev/sda,/dev/sde pcmk_host_map=" + map);
    }
};

INSTANTIATE_TEST_SUITE_P(NamesInitiators, OnAnyArray, testing::Bool());

TEST_P(OnAnyArray, AStrangersKeyStopsEveryFenceAndEveryAnswerAgrees) {
    start({&a, &b});
    ASSERT_THAT(c.run("scsi_reserve start --key 77"), Succeeds());
    a.array.sent.clear();
    const std::string doubt = GetParam() ? "key 77 on iqn.2003-01.test:30, iqn.2003-01.test:31 belongs to no"
                                         : "key 77 belongs to no";
    for (const char* call : {"nodename=node2", "nodename=node3", "key=a0002", "action=monitor"})
        EXPECT_THAT(a.call(call), FailsOn(2, doubt)) << call;
    EXPECT_THAT(a.run("fence_scsi -n node3 --dry-run"), FailsWith(doubt));
    EXPECT_THAT(a.call("action=status nodename=node3"), AllOf(Exits(0, "Status: ON"), Exits(0, doubt)));
    EXPECT_EQ(a.array.changes_sent(), 0U);
    EXPECT_THAT(a.run("scsi_reserve check"), Exits(1, doubt));

    ASSERT_THAT(a.run("scsi_reserve evict 77"), Succeeds());
    EXPECT_THAT(a.call("nodename=node2"), Prints(powered_off));
}

TEST_P(OnAnyArray, ADeclaredKeyIsSparedUnlessItIsTheVictims) {
    start({&a, &b});
    lun(1).registrations[99] = Key{0x8000000000000000};
    etc.write("sysconfig", "SCSI_RESERVATION_FOREIGN_KEYS='8000000000000000 a0002'");
    start({&a, &a});
    EXPECT_THAT(a.call("nodename=node2"), Prints(powered_off));
    EXPECT_EQ(b.writable_paths(), 0);
    EXPECT_TRUE(lun(1).can_write(99));
    EXPECT_THAT(a.run("scsi_reserve evict 8000000000000000"), Succeeds());
    EXPECT_FALSE(lun(1).can_write(99));
}

TEST_P(OnAnyArray, AVictimThatIsBackUnderAnotherKeyIsFoundOrStopsTheFence) {
    start({&b, &a});
    ASSERT_THAT(a.call("nodename=node2"), Succeeds());
    reboot(b);
    ASSERT_THAT(b.run("scsi_reserve start --key 77"), Succeeds());
    EXPECT_EQ(a.call("nodename=node2").status, GetParam() ? 0 : 1);
    EXPECT_EQ(b.writable_paths(), GetParam() ? 0 : 4);
}

TEST_P(OnAnyArray, AWrongKeyBesideANameHidesNothingAndHurtsNobody) {
    start({&a, &b, &c});
    reboot(a);
    EXPECT_THAT(a.call("nodename=node2 key=a0003"), FailsWith("key a0003"));
    EXPECT_THAT(a.call("nodename=node2 key=2"), Prints(powered_off));
    EXPECT_EQ(b.writable_paths(), 0);
    EXPECT_EQ(c.writable_paths(), 4);
}

TEST_P(OnAnyArray, NoNodeJoinsAsAnother) {
    EXPECT_THAT(a.run("fence_scsi -o on -n node2"), FailsWith("this is node1, not 'node2'"));
    EXPECT_THAT(a.call("action=on nodename=node2 key=99"), FailsWith("this is node1"));
    EXPECT_THAT(a.run("scsi_reserve start --key a0002"), FailsWith("key a0002 is node2's"));
    EXPECT_THAT(a.call("action=off nodename=node2 key=a0002 unfence=1"), FailsWith("two different things"));
    EXPECT_EQ(a.array.changes_sent(), 0U);
}

TEST_P(OnAnyArray, AMachineWithoutCluesIsTheNodeThatItIsToldOrWhoseKeyItIsGiven) {
    for (Node* node : {&b, &c}) node->set_host_name("localhost");
    ASSERT_THAT(b.run("fence_scsi -o on -n node2"), Succeeds());
    ASSERT_THAT(c.run("scsi_reserve start --key a0003"), Succeeds());
    EXPECT_THAT(c.call("nodename=node3"), FailsWith("yourself"));
    EXPECT_THAT(c.call("nodename=node2"), Prints(powered_off));
}

TEST_P(OnAnyArray, TheHostMapGivesKeysAndTheCibGivesDevices) {
    use_host_map();
    ASSERT_THAT(mpath(a, "action=on nodename=node1 port=1"), Succeeds());
    EXPECT_THAT(b.run("scsi_reserve start"), Prints("registered key 2 on 4 paths of 2 LUNs\n"));
    EXPECT_THAT(c.run("fence_scsi -o on -n node3 -d /dev/sda,/dev/sde"), Succeeds());
    EXPECT_THAT(a.run("scsi_reserve check"), Exits(0, "0 errors, 0 warnings"));
    EXPECT_THAT(a.run("scsi_reserve evict 2"), FailsWith("node2's"));
    EXPECT_THAT(mpath(a, "nodename=node3 port=3"), Prints(powered_off));
    EXPECT_EQ(c.writable_paths(), 0);
}

TEST_P(OnAnyArray, AKeyOutsideTheHostMapIsADoubt) {
    use_host_map();
    ASSERT_THAT(mpath(a, "action=on nodename=node1 port=1"), Succeeds());
    ASSERT_THAT(mpath(b, "action=on nodename=node2 port=12"), Succeeds());
    EXPECT_THAT(mpath(a, "nodename=node2 port=2"), FailsWith("key 12"));
    EXPECT_THAT(mpath(a, "nodename=node2 port=12"), Prints(powered_off));
}

TEST_P(OnAnyArray, ACibThatLagsBehindANewNodeOrIsDamagedStopsNoFence) {
    use_host_map("node1:1;node2:2");
    for (const auto& [node, number] : {std::pair{&a, 1}, {&b, 2}, {&c, 3}})
        ASSERT_THAT(mpath(*node, formatted("action=on nodename=node{0} port={0}", number)), Succeeds());
    etc.write("cib.xml", "<cib><configur");
    EXPECT_THAT(mpath(a, "nodename=node2 port=2"), Prints(powered_off));
    EXPECT_EQ(c.writable_paths(), 4);
}

TEST_P(OnAnyArray, ARemoteNodeIsFencedLikeAnyOther) {
    use_corosync({"node1", "node2"});
    write_cib("fence_scsi", "key_value=hash",
              "<primitive id='far' class='ocf' provider='pacemaker' type='remote'/>");
    start({&a, &b});
    const std::string key = a.run("scsi_reserve key far").out;
    for (const char* file : {"corosync-conf", "cib"})
        std::erase_if(c.locations, [&](const auto& place) { return place.first == file; });
    ASSERT_THAT(c.run("fence_scsi -o on -d /dev/sda,/dev/sde -k " + key), Succeeds());
    EXPECT_THAT(a.run("scsi_reserve check"), Succeeds());
    EXPECT_THAT(a.call("nodename=node2"), Prints(powered_off));
    EXPECT_THAT(a.call("nodename=far"), Prints(powered_off));
    EXPECT_EQ(c.writable_paths(), 0);
}

TEST_P(OnAnyArray, WithTheFilesFrozenAFenceKnowsAllThatTheySaid) {
    use_host_map();
    etc.write("sysconfig", "SCSI_RESERVATION_FOREIGN_KEYS=beef");
    start({&a, &b, &c});
    lun(1).registrations[99] = Key{0xbeef};
    lun(1).registrations[98] = Key{0xdead};
    a.files.write("proc/self/mountinfo", "2 1 8:2 / " + etc.root() + " rw - gfs2 y rw\n");
    for (const char* file : {"corosync.conf", "sysconfig", "cib.xml"})
        etc.write(file, "' <reading this would fail");
    EXPECT_THAT(a.run("scsi_reserve evict dead"), Prints("key dead is removed from every LUN\n"));
    EXPECT_THAT(a.call("nodename=node2"), Prints(powered_off));
    EXPECT_EQ(b.writable_paths(), 0);
    EXPECT_EQ(c.writable_paths(), 4);
}

// https://github.com/ClusterLabs/fence-agents/pull/289
TEST_P(OnAnyArray, AfterAnEditHasShiftedTheKeysTheRightNodeIsFenced) {
    use_corosync({"node1", "node9", "node2", "node3"});
    start({&a, &b, &c});
    use_corosync({"node1", "node2", "node3"});
    EXPECT_THAT(a.call("nodename=node3"), Prints(powered_off));
    EXPECT_EQ(c.writable_paths(), 0);
    EXPECT_EQ(b.writable_paths(), 4);
}

TEST_P(OnAnyArray, AKeyThatTwoNodesCouldHaveIsADoubt) {
    use_corosync({"node1", "node9", "node2", "node3"});
    start({&a, &b});
    use_corosync({"node1", "node2", "node3"});
    for (const char* victim : {"nodename=node2", "nodename=node3"})
        EXPECT_THAT(a.call(victim), FailsWith("may be node2's or node3's"));
    EXPECT_EQ(b.writable_paths(), 4);
}

TEST_P(OnAnyArray, ANodeGoesByItsOldNameUntilItRestarts) {
    use_corosync({"node1", "node2"});
    start({&a, &b});
    use_corosync({"node1", "other2"});
    start({&a});
    EXPECT_THAT(a.call("nodename=node2"), Prints(powered_off));
    EXPECT_EQ(b.writable_paths(), 0);
}

TEST_P(OnAnyArray, ANameThatHasMovedToAnotherIdIsADoubtUntilTheOperatorSettlesIt) {
    start({&a, &b, &c});
    etc.write("cluster.conf",
              "<cluster name='cluster66'><cman cluster_id='10'/><clusternodes><clusternode name='node1' "
              "nodeid='1'/>"
              "<clusternode name='node3' nodeid='2'/><clusternode name='node2' "
              "nodeid='3'/></clusternodes></cluster>");
    etc.write("sysconfig", "SCSI_RESERVATION_DEVICES='/dev/sd.*'");
    start({&a});
    EXPECT_THAT(a.call("nodename=node2"), FailsWith("the node list has changed"));
    ASSERT_THAT(a.run("scsi_reserve reload --trust-files"), Succeeds());
    EXPECT_THAT(a.call("nodename=node2"), Prints(powered_off));
    EXPECT_EQ(c.writable_paths(), 0);
}

TEST_P(OnAnyArray, OurKeyOnAnotherHostIsNoLicenceToFence) {
    use_corosync({"node1", "node2", "node3"});
    start({&b});
    use_corosync({"node2", "node3"});
    etc.write("sysconfig", "SCSI_RESERVATION_DEVICES='/dev/sd.*'");
    EXPECT_EQ(c.call("nodename=node2").status, 1);
    EXPECT_EQ(c.writable_paths(), 0);
    EXPECT_EQ(b.writable_paths(), 4);
}

TEST_P(OnAnyArray, ANodeKeepsItsKeyWhileTheCibIsDamagedOrLacksIt) {
    use_host_map();
    start({&a, &b});
    const std::string kept = "registered key 2 on";
    etc.write("cib.xml", "");
    EXPECT_THAT(b.run("scsi_reserve reload"), Exits(0, kept));
    use_host_map("node1:1;node3:3");
    EXPECT_THAT(b.run("scsi_reserve reload"), Exits(0, kept));
}

TEST_P(OnAnyArray, ACallersSchemeDoesNotHideTheKeysOfTheFilesScheme) {
    use_corosync({"node1", "node2", "node3"});
    start({&a, &b});
    reboot(a);
    start({&a});
    EXPECT_THAT(a.call("nodename=node2 key_value=hash"), Prints(powered_off));
    EXPECT_EQ(b.writable_paths(), 0);
}

TEST_F(Identity, ANodeThatSeemsToBeOnTwoMachinesMayHideOneThatIsNotFound) {
    build(1, 1);
    use_corosync({"node1", "node2", "node3"});
    for (Node* node : {&a, &b}) ASSERT_THAT(node->run("scsi_reserve start"), Succeeds());
    const Key hashed = cluster::corosync_key(cluster::KeyValue::hash, "mycluster", "node2", 0);
    lun(1).registrations[30] = hashed;
    EXPECT_THAT(a.call("nodename=node3"), FailsWith("may be node2's or node3's"));
}

TEST_F(Identity, NodesThatHaveExchangedAdaptersAreNotTakenForEachOther) {
    form(1, 1);
    ASSERT_THAT(c.run("scsi_reserve start"), Succeeds());
    ASSERT_THAT(a.run("scsi_reserve reload"), Succeeds());
    std::swap(lun(1).registrations[20], lun(1).registrations[30]);
    EXPECT_THAT(a.call("nodename=node2"), FailsWith("may be node2's or node3's"));
}

TEST_F(Identity, AKeyOnTheVictimsInitiatorIsTheVictimsThoughOurFilesAreStale) {
    form(1, 1);
    ASSERT_THAT(c.run("scsi_reserve start"), Succeeds());
    ASSERT_THAT(a.call("nodename=node2"), Succeeds());
    lun(1).registrations[30] = key_b;
    EXPECT_THAT(a.call("nodename=node2"), FailsWith("may be node2's or node3's"));
    EXPECT_THAT(a.call("nodename=node3"), Prints(powered_off));
    EXPECT_EQ(c.writable_paths(), 0);
}

TEST_F(Identity, TwoNodesWithOneInitiatorNameCannotBeFencedSingly) {
    form(1, 1);
    lun(1).registrations[20 + sim::next_session] = Key{0xa0003};
    EXPECT_THAT(a.call("nodename=node3"), FailsWith("may be node2's or node3's"));
}

TEST_F(Identity, FibreChannelPortsAreInitiatorsToo) {
    luns.push_back({.fabric = sim::Fabric::fibre_channel});
    for (Node* node : {&a, &b}) node->plug(lun(1), 1, 0);
    build(0);
    lun(1).registrations[99] = key_a;
    EXPECT_THAT(a.run("scsi_reserve start"), FailsWith("held by another host, on 0x21000024ff000063"));
}

TEST_F(Identity, AnArrayThatRenamesInitiatorsIsTreatedAsOneThatCannotTell) {
    build(1, 1);
    for (Node* node : {&a, &b}) node->files.name_adapter(0, sim::Fabric::iscsi, 77);
    for (Node* node : {&a, &b, &a}) ASSERT_THAT(node->run("scsi_reserve start"), Succeeds());
    reboot(a);
    EXPECT_THAT(a.run("scsi_reserve start"), Succeeds());
    EXPECT_THAT(a.call("nodename=node2"), Prints(powered_off));
}

TEST_F(Identity, AListOfHoldersThatIsCutShortIsReadAgain) {
    form(1, 1);
    for (int session = 1; session <= 200; ++session)
        lun(1).registrations[20 + session * sim::next_session] = key_b;
    lun(1).registrations[99 + 999 * sim::next_session] = Key{0x77};
    EXPECT_THAT(a.call("nodename=node2"), FailsWith("key 77 on iqn.2003-01.test:99"));
}

}  // namespace
}  // namespace sharedroot::test
