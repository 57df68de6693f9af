// Tickets, remote and guest nodes, and bundles.
#include "cib.h"
#include "policy/questions/what_if.h"

namespace sharedroot::policy {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

const Pairs fencing_by_watchdog{{"have-watchdog", "true"}, {"stonith-watchdog-timeout", "10"}};

Planned supposing(const Cib& cib, const WhatIfs& what_ifs) {
    Cluster cluster = cib.read();
    suppose(cluster, what_ifs);
    return Planned(cluster);
}

Cib with_ticket(const std::string& attributes) {
    Cib cib{.options = fencing_by_watchdog,
            .resources = holder("clone", "ms", primitive("db"), {{"promotable", "true"}, {"clone-max", "1"}}),
            .constraints = "<rsc_ticket rsc='ms' ticket='site' " + attributes + "/>",
            .attributes = {{"A", {{"master-db", "10"}}}},
            .more_status = "<tickets><ticket_state id='site' granted='true'/></tickets>"};
    cib.ran("db", "A", {{"start", 0}, {"promote", 0}});
    return cib;
}

TEST(Tickets, EachLossPolicy) {
    const auto revoked = [](const std::string& attributes) {
        return supposing(with_ticket(attributes), {{"revoke", "site"}}).steps();
    };
    EXPECT_THAT(Planned(with_ticket("").read()).steps(), IsEmpty());
    EXPECT_THAT(revoked(""), ElementsAre("demote db on A", "stop db on A"));
    EXPECT_THAT(revoked("rsc-role='Promoted'"), ElementsAre("demote db on A"));
    EXPECT_THAT(revoked("loss-policy='fence'"), ElementsAre("fence A"));
    EXPECT_THAT(revoked("loss-policy='freeze'"), IsEmpty());
}

TEST(Tickets, StandbyStopsWithoutFencing) {
    Cib cib = with_ticket("loss-policy='fence'");
    cib.more_status = "<tickets><ticket_state id='site' granted='true' standby='true'/></tickets>";
    EXPECT_THAT(Planned(cib.read()).steps(), ElementsAre("demote db on A", "stop db on A"));
}

/// `app` runs on the node `far`, which is reached from A.
Cib reaching(const std::string& resources, const std::vector<std::string>& on_a) {
    Cib cib{.options = fencing_by_watchdog, .resources = resources + primitive("app"), .remotes = {"far"}};
    for (const std::string& id : on_a) {
        cib.ran(id, "A");
        cib.locate(id, "A", 1);
    }
    cib.ran("app", "far");
    cib.locate("app", "far", 100);
    return cib;
}

Cib with_remote() {
    return reaching("<primitive id='far' class='ocf' provider='pacemaker' type='remote'/>", {"far"});
}

Cib with_guest() {
    return reaching(primitive("vm", {{"remote-node", "far"}}), {"vm", "far"});
}

TEST(RemoteNodes, AConnectionIsMadeAgainWithoutTouchingTheNode) {
    EXPECT_THAT(Planned(with_remote().read()).steps(), IsEmpty());
    EXPECT_THAT(supposing(with_remote(), {{"lose", "A"}}).steps(),
                UnorderedElementsAre("fence A", "start far on B"));
}

TEST(RemoteNodes, AConnectionThatFailedOnALostNodeIsOnlyMadeAgain) {
    EXPECT_THAT(supposing(with_remote(), {{"fail", "far@A"}, {"lose", "A"}}).steps(),
                UnorderedElementsAre("fence A", "start far on B"));
}

TEST(RemoteNodes, ALostOneIsFencedBeforeItsResourcesStartElsewhere) {
    const Planned now = supposing(with_remote(), {{"lose", "far"}});
    EXPECT_THAT(now.steps(), ElementsAre("fence far", "stop far on A", "start far on A", "start app on B"));
}

TEST(RemoteNodes, ItsResourcesLeaveBeforeItsConnectionCloses) {
    Cib cib = with_remote();
    for (const char* node : {"A", "B"}) cib.locate("far", node, -infinity);
    EXPECT_THAT(Planned(cib.read()).steps(),
                ElementsAre("stop app on far", "stop far on A", "start app on A"));
}

TEST(RemoteNodes, TheyHaveNoVote) {
    Cib cib = with_remote();
    cib.nodes = {"A", "B", "C", "D"};
    EXPECT_FALSE(supposing(cib, {{"lose", "C"}, {"lose", "D"}}).cluster.quorum);
}

TEST(GuestNodes, TheyAreFencedWithTheirHostAndFilledAgain) {
    EXPECT_THAT(supposing(with_guest(), {{"lose", "A"}}).steps(),
                ElementsAre("fence A", "fence far", "start vm on B", "start far on B", "start app on far"));
}

TEST(GuestNodes, AFailedContainerIsStoppedInPlaceOfAFence) {
    EXPECT_THAT(supposing(with_guest(), {{"fail", "vm@A"}}).steps(),
                ElementsAre("stop far on A", "stop vm on A", "fence far", "start vm on A", "start far on A",
                            "start app on far"));
}

TEST(GuestNodes, TheyShareTheMaintenanceOfTheirHost) {
    Cib cib = with_guest();
    cib.locate("app", "far", -infinity);
    EXPECT_THAT(Planned(cib.read()).steps(), ElementsAre("stop app on far", "start app on B"));
    cib.attributes["A"]["maintenance"] = "true";
    EXPECT_THAT(Planned(cib.read()).steps(), IsEmpty());
}

Cib with_bundle() {
    return {.feature_set = "3.20.0",
            .resources =
                "<bundle id='b'><podman replicas='2' promoted-max='1'/><network control-port='3121'/>" +
                primitive("db", {{"container-attribute-target", "host"}}) + "</bundle>" + primitive("ip"),
            .attributes = {{"A", {{"master-db", "5"}}}, {"B", {{"master-db", "10"}}}}};
}

TEST(Bundles, ContainersThenConnectionsThenThePrimitive) {
    Cib cib = with_bundle();
    cib.colocate("ip", "b", infinity, "with-rsc-role='Promoted'");
    cib.order("b", "ip", "first-action='promote' then-action='start'");
    EXPECT_THAT(
        Planned(cib.read()).steps(),
        ElementsAre("start b-podman-0 on A", "start b-podman-1 on B", "start b-0 on A", "start b-1 on B",
                    "start db on b-0", "start db on b-1", "promote db on b-1", "start ip on B"));
}

TEST(Bundles, AHardErrorDoesNotBanThePrimitiveFromItsContainer) {
    Cib cib = with_bundle();
    cib.remotes = {"b-0"};
    for (const char* part : {"b-podman-0", "b-0"}) cib.ran(part, "A");
    cib.ran("db", "b-0", {{"start", 0}, {"monitor", 5}});
    EXPECT_EQ(Planned(cib.read()).where("db"), "b-0 b-1*");
}

TEST(Bundles, AnAddressRestartsWithoutItsContainer) {
    Cib cib{.nodes = {"A"},
            .resources = "<bundle id='b'><podman/><network ip-range-start='192.0.2.1'/></bundle>"};
    cib.ran("b-podman-0", "A");
    cib.ran("b-ip-192.0.2.1", "A", {{"start", 0}, {"monitor", 7}});
    EXPECT_THAT(Planned(cib.read()).steps(),
                ElementsAre("stop b-ip-192.0.2.1 on A", "start b-ip-192.0.2.1 on A"));
}

TEST(Bundles, AContainerStopsWithAnAddressThatCannotRun) {
    Cib cib{.nodes = {"A"},
            .resources = "<bundle id='b'><podman/><network ip-range-start='192.0.2.1'/></bundle>"};
    cib.ran("b-podman-0", "A");
    cib.ran("b-ip-192.0.2.1", "A", {{"start", 0}, {"monitor", 6}});
    EXPECT_THAT(Planned(cib.read()).steps(), ElementsAre("stop b-podman-0 on A", "stop b-ip-192.0.2.1 on A"));
}

TEST(Bundles, NothingElseRunsInsideAndAReplicaWithoutAHostStaysDown) {
    Cib cib = with_bundle();
    cib.locate("b", "B", -infinity);
    for (const char* node : {"A", "B"}) cib.locate("ip", node, -infinity);
    const Planned now(cib.read());
    EXPECT_EQ(now.where("db"), "b-0*");
    EXPECT_EQ(now.where("ip"), "");
}

}  // namespace
}  // namespace sharedroot::policy
