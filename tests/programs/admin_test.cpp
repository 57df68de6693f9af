// What administrators ask of scsi_reserve.
#include <nlohmann/json.hpp>

#include "cluster_fixture.h"

namespace sharedroot::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class Admin : public Cluster {
protected:
    /// The kinds that `check` finds, each with "!" if it is an error.
    std::vector<std::string> findings(Node& node) {
        const auto without_attentions = [&] {
            auto copy = luns;
            for (sim::Lun& each : copy) each.unit_attentions.clear();
            return copy;
        };
        const auto before = without_attentions();
        const Ran ran = node.run("scsi_reserve check --json");
        EXPECT_TRUE(without_attentions() == before);
        std::vector<std::string> kinds;
        bool fatal = false;
        const json report = json::parse(ran.out);
        for (const json& finding : report.at("findings")) {
            fatal |= finding.at("severity") == "error";
            kinds.push_back(finding.at("kind").get<std::string>() +
                            (finding.at("severity") == "error" ? "!" : ""));
            EXPECT_NE(finding.at("fix"), "");
        }
        EXPECT_EQ(ran.status, fatal);
        return kinds;
    }
};

TEST_F(Admin, StatusNamesNodesPathsAndTheHolder) {
    form(1, 2);
    lun(1).registrations[99] = Key{0xdead};
    EXPECT_THAT(b.run("scsi_reserve status"),
                Exits(0,
                      "LUN                   DEVICE    PATHS  TYPE  node1  node2  node3  dead\n"
                      "naa.5000000000000001  /dev/sda  2/2    5     2*     2      -      1\n"));
    EXPECT_EQ(json::parse(b.run("scsi_reserve status --json").out).at("luns").at(0).at("registrants").at(0),
              (json{{"node", "node1"}, {"key", "a0001"}, {"paths", 2}, {"holder", true}}));
    lun(1).registrations.erase(99);
    ASSERT_THAT(a.call("nodename=node2"), Succeeds());
    EXPECT_THAT(b.run("scsi_reserve status"), Exits(1, "has been fenced"));
}

TEST_F(Admin, DevicesAndKeySendNothing) {
    build(1, 2);
    const json listing = json::parse(a.run("scsi_reserve devices --json").out);
    EXPECT_EQ(listing.at("source"), "cluster.conf");
    EXPECT_EQ(listing.at("luns").at(0).at("wwid"), wwid(1));
    EXPECT_EQ(listing.at("luns").at(0).at("paths"), (json{"/dev/sda", "/dev/sdb"}));
    EXPECT_THAT(a.run("scsi_reserve key"), Prints("a0001\n"));
    EXPECT_THAT(a.run("scsi_reserve key 3"), Prints("a0003\n"));
    EXPECT_THAT(a.run("scsi_reserve key --node alt2"), Prints("a0002\n"));
    EXPECT_THAT(a.run("scsi_reserve key --key 0x00AB"), Prints("ab\n"));
    EXPECT_THAT(a.run("scsi_reserve key nobody"), FailsWith("unknown node 'nobody'"));
    EXPECT_THAT(a.run("scsi_reserve frobnicate"), FailsWith("Usage"));
    EXPECT_THAT(a.run("scsi_reserve evict"), FailsWith("Usage: scsi_reserve evict KEY"));
    EXPECT_THAT(a.array.sent, IsEmpty());
}

TEST_F(Admin, CheckIsQuietOnAHealthyCluster) {
    form();
    EXPECT_THAT(findings(a), IsEmpty());
    EXPECT_THAT(findings(c), ElementsAre("not-started!", "not-registered!"));
}

TEST_F(Admin, CheckFindsAnUnregisteredPathBehindAStaleEntry) {
    form();
    b.wire(2, 1).nexus += 100;
    EXPECT_THAT(findings(b), ElementsAre("unregistered-path!"));
    EXPECT_THAT(b.run("scsi_reserve check"), Exits(1, "path /dev/sdf is not registered"));
    ASSERT_THAT(b.run("scsi_reserve start"), Succeeds());
    EXPECT_THAT(findings(b), IsEmpty());
}

TEST_F(Admin, CheckFindsWhatIsWrongOnTheLuns) {
    form();
    lun(1).reservation.reset();
    lun(2).reservation->type = reservation::Type::write_exclusive;
    lun(2).aptpl = false;
    lun(3).registrations = {{10, key_a}, {11, key_a}, {99, Key{0xdead}}};
    a.wire(1, 1).fault = sim::Wire::Fault::dead;
    EXPECT_THAT(findings(a), UnorderedElementsAre("no-reservation!", "wrong-reservation!", "aptpl-off",
                                                  "key-sets-differ!", "unknown-key!", "dead-path"));
}

TEST_F(Admin, CheckFindsWhatIsWrongInTheFiles) {
    build();
    write_cluster_conf("<scsi device='/dev/sd.*'/>", "");
    ASSERT_THAT(a.run("scsi_reserve start"), Succeeds());
    write_cluster_conf("<scsi device='/dev/sd.* /dev/gone'/>", "", "<clusternode name='node4' nodeid='4'/>");
    etc.write("sysconfig", "SCSI_RESERVATION_DEVICE=x");
    EXPECT_THAT(findings(a), UnorderedElementsAre("devices!", "no-fence-method!", "ambiguous-cluster-id",
                                                  "configuration"));
    EXPECT_THAT(a.run("scsi_reserve check"), Exits(1, "set <cman cluster_id=\"53618\"/>"));
}

TEST_F(Admin, EvictRemovesAStaleKeyButAsksBeforeANodes) {
    form();
    lun(2).registrations[99] = Key{0xdead};
    EXPECT_THAT(a.run("scsi_reserve evict dead --dry-run"), Exits(0, "would send PREEMPT"));
    EXPECT_EQ(lun(2).count(Key{0xdead}), 1U);
    EXPECT_THAT(a.run("scsi_reserve evict DEAD"), Succeeds());
    EXPECT_EQ(lun(2).count(Key{0xdead}), 0U);
    EXPECT_THAT(a.run("scsi_reserve evict a0001"), FailsWith("yourself"));
    EXPECT_THAT(a.run("scsi_reserve evict a0002"), FailsWith("node2's"));
    EXPECT_THAT(a.run("scsi_reserve evict a0002 --force"), Succeeds());
}

TEST_F(Admin, ClearNeedsAYes) {
    form();
    lun(2).reservation->type = reservation::Type::exclusive_access;
    EXPECT_THAT(b.run("scsi_reserve clear"), Exits(1, "not confirmed"));
    EXPECT_THAT(b.run("scsi_reserve clear --dry-run"), Exits(0, "would be cleared (keys: a0001, a0002)"));
    EXPECT_EQ(b.array.changes_sent(), 0U);
    b.input = "yes\n";
    EXPECT_THAT(b.run("scsi_reserve clear"), Succeeds());
    EXPECT_EQ(c.writable_paths(), 6);
    EXPECT_THAT(b.run("scsi_reserve start"), Succeeds());
}

TEST_F(Admin, ForgettingEveryLunDoesNotLiftAFence) {
    form(1, 1);
    ASSERT_THAT(a.call("nodename=node2"), Succeeds());
    b.wire(1).fault = sim::Wire::Fault::dead;
    EXPECT_THAT(b.run("scsi_reserve forget naa.0"), FailsWith("has no LUN 'naa.0'"));
    ASSERT_THAT(b.run("scsi_reserve forget " + wwid(1)), Succeeds());
    b.wire(1).fault = sim::Wire::Fault::none;
    EXPECT_THAT(b.run("scsi_reserve stop"), Succeeds());
    EXPECT_THAT(b.run("scsi_reserve start"), FailsWith("whether this node was fenced"));
}

}  // namespace
}  // namespace sharedroot::test
