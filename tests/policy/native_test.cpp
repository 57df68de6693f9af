// Corners in which --native follows crm_simulate, each shrunk from a generated cluster.
#include "cib.h"

namespace sharedroot::policy {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

Planned natively(const Cib& cib) {
    return Planned(cib.read(), {.native = true});
}

std::string promotable(const std::string& inside, Pairs meta = {}) {
    meta["promotable"] = "true";
    return holder("clone", "c", inside, meta);
}

TEST(Native, ADependantsDislikeThatRoundsToNothingCountsForTheNode) {
    Cib cib{.resources = primitive("a") + primitive("b")};
    cib.locate("b", "B", -50);
    cib.colocate("b", "a", 500);
    EXPECT_EQ(natively(cib).where("a"), "B");
}

TEST(Native, ABanOfAGroupWeighsOnceOnItsPrimary) {
    Cib cib{.resources = holder("group", "g", primitive("a") + primitive("b")) + promotable(primitive("db")),
            .attributes = {{"A", {{"master-db", "10000"}}}, {"B", {{"master-db", "10"}}}}};
    cib.locate("g", "A", -infinity);
    cib.colocate("g", "c", 500, "with-rsc-role='Promoted'");
    EXPECT_EQ(natively(cib).where("db"), "A* B");
}

TEST(Native, AnExclusiveLocationConfinesOnlyATopResource) {
    for (const std::string subject : {"g", "a"}) {
        Cib cib{.resources = holder("group", "g", primitive("a"))};
        cib.locate(subject, "A", -infinity, "resource-discovery='exclusive'");
        EXPECT_EQ(natively(cib).where("a"), subject == "g" ? "" : "B");
    }
}

TEST(Native, ACloneIsFollowedOnItsOwnNodesWhateverTheAttribute) {
    Cib cib{.resources = holder("clone", "c", primitive("base")) + primitive("r"),
            .attributes = {{"A", {{"site", "1"}}}, {"B", {{"site", "1"}}}}};
    cib.locate("c", "B", -infinity);
    cib.locate("r", "A", -infinity);
    cib.colocate("r", "c", infinity, "node-attribute='site'");
    EXPECT_EQ(natively(cib).where("r"), "");
    EXPECT_EQ(Planned(cib.read()).where("r"), "B");
}

TEST(Native, ACloneNamedWithoutARoleDoesNotLiftAPromotionScore) {
    Cib cib{.resources = holder("clone", "base", primitive("r")) + promotable(primitive("db"))};
    cib.colocate("c", "base", infinity, "rsc-role='Promoted'");
    EXPECT_EQ(natively(cib).where("db"), "A B");
}

TEST(Native, AReplicaWithNoPartnerToBePromotedAfterDoesNotStart) {
    Cib cib{.resources = holder("clone", "base", primitive("r")) +
                         promotable(primitive("db"), {{"interleave", "true"}})};
    cib.locate("base", "B", -infinity);
    cib.order("base", "c", "then-action='promote'");
    EXPECT_EQ(natively(cib).where("db"), "A");
}

TEST(Native, AOneWayOrderOnACountOfReplicasLeavesWhatRuns) {
    Cib cib{.nodes = {"A"},
            .resources = holder("clone", "c", primitive("base"), {{"clone-min", "2"}}) + primitive("r")};
    for (const char* id : {"base", "r"}) cib.ran(id, "A");
    cib.order("c", "r", "symmetrical='false'");
    EXPECT_THAT(natively(cib).steps(), IsEmpty());
}

TEST(Native, TheExpectedCopyIsNotStartedAgain) {
    Cib cib{.resources = primitive("r", {{"multiple-active", "stop_unexpected"}})};
    for (const char* node : {"A", "B"}) cib.ran("r", node);
    cib.locate("r", "B", 100);
    EXPECT_THAT(natively(cib).steps(), ElementsAre("stop r on A"));
}

TEST(Native, AnIgnoredFailureSuspendsTheThreshold) {
    Cib cib{.nodes = {"A"},
            .resources = primitive(
                "r", {}, "<operations><op name='start' interval='0' on-fail='ignore'/></operations>"),
            .attributes = {{"A", {{"fail-count-r#start_0", "INFINITY"}}}}};
    EXPECT_EQ(natively(cib).where("r"), "");
    cib.ran("r", "A", {{"start", 1}});
    EXPECT_THAT(natively(cib).steps(), Not(Contains("stop r on A")));
}

TEST(Native, AFailureInsideAContainerCountsTowardsItsThreshold) {
    Cib cib{
        .resources = primitive("vm", {{"migration-threshold", "2"}}) + primitive("r", {{"container", "vm"}}),
        .attributes = {{"A", {{"fail-count-r#monitor_10000", "1"}}}}};
    cib.locate("vm", "A", 100);
    EXPECT_EQ(natively(cib).where("vm"), "A");
    cib.attributes["A"]["fail-count-vm#monitor_10000"] = "1";
    EXPECT_EQ(natively(cib).where("vm"), "B");
}

TEST(Native, AFailedDemotionHasThePolicyOfThePromotedMonitor) {
    Cib cib{
        .nodes = {"A"},
        .resources = promotable(primitive(
            "db", {},
            "<operations><op name='monitor' interval='9s' role='Promoted' on-fail='block'/></operations>"))};
    cib.ran("db", "A", {{"promote", 0}, {"demote", 1}});
    EXPECT_THAT(natively(cib).steps(), IsEmpty());
}

TEST(Native, ASecondGroupIsPromotedBesideOneInMaintenance) {
    Cib cib{
        .resources = promotable(holder("group", "g", primitive("db"))),
        .attributes = {{"A", {{"master-db", "10"}}}, {"B", {{"master-db", "100"}, {"maintenance", "true"}}}}};
    cib.ran("db", "A");
    cib.ran("db", "B", {{"promote", 0}});
    EXPECT_EQ(natively(cib).where("db"), "A* B*");
    EXPECT_EQ(Planned(cib.read()).where("db"), "A B*");
}

TEST(Native, NothingStartsAfterTheStopOfACloneThatRunsNowhere) {
    Cib cib{.nodes = {"A"}, .resources = holder("clone", "c", primitive("base")) + primitive("r")};
    cib.order("c", "r", "first-action='stop' then-action='start' symmetrical='false'");
    EXPECT_EQ(natively(cib).where("r"), "");
    EXPECT_EQ(Planned(cib.read()).where("r"), "A");
}

TEST(Native, AMemberThatCannotBeProbedHoldsUpItsWholeClone) {
    Cib cib{.options = {{"have-watchdog", "true"}},
            .resources = holder("clone", "c", holder("group", "g", primitive("a") + primitive("b")))};
    cib.ran("a", "A");
    Cluster cluster = cib.read();
    cluster.nodes[1].join = Node::Join::pending;
    EXPECT_THAT(Planned(cluster, {.native = true}).steps(), ElementsAre("stop a on A"));
    EXPECT_THAT(Planned(cluster).steps(), IsEmpty());
}

TEST(Native, AnUnknownContainerIsIgnoredWithAWarning) {
    const Planned now = natively({.resources = primitive("r", {{"container", "gone"}})});
    EXPECT_EQ(now.where("r"), "A");
    EXPECT_THAT(now.plan.warnings(), ElementsAre(testing::HasSubstr("container is 'gone'")));
}

TEST(Native, ABundleServesForItsUnpromotedRoleInAnyRole) {
    Cib cib{.nodes = {"A"},
            .resources = "<bundle id='b'><podman promoted-max='1'/><network control-port='3121'/>" +
                         primitive("db", {{"container-attribute-target", "host"}}) + "</bundle>" +
                         primitive("r"),
            .attributes = {{"A", {{"master-db", "5"}}}}};
    cib.colocate("r", "b", infinity, "with-rsc-role='Unpromoted'");
    EXPECT_EQ(natively(cib).where("db"), "b-0*");
    EXPECT_EQ(natively(cib).where("r"), "A");
}

TEST(Native, AFailedStopLapsesUnlessItsBlockWasAskedFor) {
    for (const std::string policy :
         {"", "<operations><op name='stop' interval='0' on-fail='block'/></operations>"}) {
        Cib cib{.resources = primitive("r", {{"failure-timeout", "30"}}, policy)};
        cib.ran("r", "A", {{"start", 0}, {"stop", 1}});
        Cluster cluster = cib.read();
        cluster.nodes[0].history.back().when = cluster.now - 60;
        const Planned now(cluster, {.native = true});
        EXPECT_EQ(now.plan.state.instances[now.instance("r")].blocked, !policy.empty());
    }
}

}  // namespace
}  // namespace sharedroot::policy
