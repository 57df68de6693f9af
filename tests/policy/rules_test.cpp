// Rules of the resource managers that few clusters meet.
#include "cib.h"
#include "policy/questions/what_if.h"

namespace sharedroot::policy {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::string promotable(const Pairs& meta = {}) {
    return holder("clone", "ms", primitive("db", meta), {{"promotable", "true"}});
}

TEST(Rules, AnExclusiveLocationRulesOutTheOtherNodes) {
    Cib cib{.resources = primitive("r")};
    cib.locate("r", "A", 500);
    cib.locate("r", "B", 0, "resource-discovery='exclusive'");
    EXPECT_EQ(Planned(cib.read()).where("r"), "B");
}

TEST(Rules, AShutdownLockHoldsAResourceUntilItsLimit) {
    Cib leaving{.resources = primitive("r")};
    leaving.options["shutdown-lock"] = "true";
    leaving.options["shutdown-lock-limit"] = "60s";
    leaving.attributes["A"]["shutdown"] = "1000";
    Cib gone = leaving;
    leaving.ran("r", "A");
    EXPECT_THAT(Planned(leaving.read()).steps(), ElementsAre("stop r on A"));

    gone.history["A"] = "<lrm_resource id='r' shutdown-lock='1000'/>";
    EXPECT_EQ(Planned(read_cluster_text(gone.text(), "cib.xml", {.now = 1060})).where("r"), "");
    EXPECT_EQ(Planned(read_cluster_text(gone.text(), "cib.xml", {.now = 1061})).where("r"), "B");
}

TEST(Rules, WithShutdownLocksAndNoFencingALostNodeKeepsItsResources) {
    Cib cib{.resources = primitive("r")};
    cib.ran("r", "A");
    const auto after_loss = [&] {
        Cluster cluster = cib.read();
        suppose(cluster, {{"lose", "A"}});
        return Planned(cluster).steps();
    };
    EXPECT_THAT(after_loss(), ElementsAre("start r on B"));
    cib.options["shutdown-lock"] = "true";
    EXPECT_THAT(after_loss(), IsEmpty());
}

TEST(Rules, RestartTypeFollowsAnOptionalOrder) {
    Cib cib{.resources = primitive("a") + primitive("b", {{"restart-type", "restart"}}) + primitive("c")};
    for (const char* id : {"b", "c"}) {
        cib.ran(id, "A");
        cib.locate(id, "A", 1);
        cib.order("a", id, "kind='Optional'");
    }
    EXPECT_THAT(Planned(cib.read()).steps(), ElementsAre("stop b on A", "start a on A", "start b on A"));
}

TEST(Rules, ADisabledDependantStillWeighsOnItsPrimary) {
    Cib cib{.resources = primitive("a") + primitive("off", {{"target-role", "Stopped"}})};
    cib.colocate("off", "a", infinity);
    cib.locate("off", "B", 10);
    EXPECT_THAT(Planned(cib.read()).steps(), ElementsAre("start a on B"));
}

TEST(Rules, WhatComesAfterABlockedResourceStops) {
    Cib cib{.resources = primitive("a") + primitive("b")};
    cib.ran("a", "A", {{"start", 0}, {"stop", 1}});
    cib.ran("b", "B");
    cib.order("a", "b");
    EXPECT_THAT(Planned(cib.read()).steps(), ElementsAre("stop b on B"));
}

TEST(Rules, NothingStartsBesideABlockedPrimary) {
    Cib cib{.resources = primitive("a") + primitive("b")};
    cib.ran("a", "A", {{"start", 0}, {"stop", 1}});
    cib.colocate("b", "a", infinity);
    EXPECT_THAT(Planned(cib.read()).steps(), IsEmpty());
}

TEST(Rules, WhatRunsBesideABlockedPrimaryStaysUnlessItIsOrdered) {
    Cib cib{.resources = primitive("a") + primitive("b")};
    cib.ran("a", "A", {{"start", 0}, {"stop", 1}});
    cib.ran("b", "A");
    cib.colocate("b", "a", infinity);
    for (const bool native : {false, true})
        EXPECT_THAT(Planned(cib.read(), {.native = native}).steps(), IsEmpty());
    cib.order("a", "b", "kind='Optional'");
    EXPECT_THAT(Planned(cib.read(), {.native = true}).steps(), ElementsAre("stop b on A"));
}

TEST(Rules, ASerializedReplicaNeedsNoPartner) {
    Cib cib{.resources = holder("clone", "first", primitive("a")) +
                         holder("clone", "then", primitive("b"), {{"interleave", "true"}})};
    cib.locate("first", "A", -infinity);
    cib.order("first", "then", "kind='Serialize'");
    EXPECT_EQ(Planned(cib.read()).where("b"), "A B");
}

TEST(Rules, AnOrderOfSetsDoesNotHeedCloneMin) {
    Cib plain{.resources = holder("clone", "pair", primitive("a"), {{"clone-min", "2"}}) + primitive("b")};
    plain.locate("pair", "B", -infinity);
    Cib sets = plain;
    plain.order("pair", "b");
    sets.constraints +=
        "<rsc_order><resource_set><resource_ref id='pair'/><resource_ref id='b'/></resource_set></rsc_order>";
    EXPECT_EQ(Planned(plain.read()).where("b"), "");
    EXPECT_EQ(Planned(sets.read()).where("b"), "B");
}

TEST(Rules, AFailedStopIsFencedEvenIfTheResourceIsUnmanaged) {
    Cib cib{.options = {{"have-watchdog", "true"}},
            .resources = primitive("r", {{"is-managed", "false"}}) + primitive("other")};
    cib.ran("r", "A", {{"start", 0}, {"stop", 1}});
    EXPECT_THAT(Planned(cib.read()).steps(), ElementsAre("fence A", "start other on B"));
}

TEST(Rules, AGroupIsNotPulledFromUnderAnUnmanagedMember) {
    Cib cib{.resources = holder("group", "g", primitive("fs") + primitive("db", {{"is-managed", "false"}}))};
    for (const char* id : {"fs", "db"}) cib.ran(id, "A");
    cib.attributes["A"]["standby"] = "on";
    const Planned now(cib.read());
    EXPECT_THAT(now.steps(), IsEmpty());
    EXPECT_EQ(now.where("fs"), "A");
}

TEST(Rules, AnUnmanagedRivalStopsNothingThatAlreadyRuns) {
    Cib cib{.nodes = {"A"}, .resources = primitive("a") + primitive("rival", {{"is-managed", "false"}})};
    for (const char* id : {"a", "rival"}) cib.ran(id, "A");
    cib.colocate("rival", "a", -infinity);
    EXPECT_THAT(Planned(cib.read()).steps(), IsEmpty());
}

TEST(Rules, WhereRoomCountsADisplacedResourceKeepsItsTurn) {
    Cib cib{.nodes = {"A", "B", "C"},
            .resources = primitive("a", {{"resource-stickiness", "9"}}) +
                         primitive("b", {{"resource-stickiness", "5"}})};
    cib.options["placement-strategy"] = "utilization";
    cib.ran("a", "A");
    cib.ran("b", "B");
    cib.attributes["A"]["standby"] = "on";
    EXPECT_EQ(Planned(cib.read()).where("a"), "B");
}

TEST(Rules, OnlyHeartbeatRunsAnonymousInstancesSideBySide) {
    const Pairs twice{{"globally-unique", "false"}, {"clone-max", "2"}, {"clone-node-max", "2"}};
    Cib cib{.nodes = {"A"}, .heartbeat = true, .resources = holder("clone", "c", primitive("r"), twice)};
    for (const char* id : {"r:0", "r:1"}) cib.ran(id, "A");
    EXPECT_THAT(Planned(cib.read()).steps(), IsEmpty());
    cib.heartbeat = false;
    EXPECT_THAT(Planned(cib.read()).steps(), ElementsAre("stop r on A"));
}

TEST(Rules, ANodesOwnScoreCountsForEveryResource) {
    std::string text = Cib{.resources = primitive("r")}.text();
    text.insert(text.find("uname='B'"), "score='7' ");
    const Planned now(read_cluster_text(text, "cib.xml"));
    EXPECT_EQ(now.where("r"), "B");
    EXPECT_EQ(now.terms(now.plan.assignment[0].scores, 1), "7 the node's own score (line 2)");
}

TEST(Rules, TheSearchRunsNothingBesideABlockedInstance) {
    Cib cib{.nodes = {"A"}, .resources = holder("clone", "c", primitive("base")) + primitive("top")};
    cib.ran("base", "A", {{"start", 0}, {"stop", 1}});
    cib.colocate("top", "c", infinity);
    EXPECT_THAT(Planned(cib.read()).steps(), IsEmpty());
}

TEST(Rules, AFailedMigrationIsStoppedOnItsTargetEvenOnceTheSourceIsClean) {
    Cib cib{.resources = primitive("vm", {{"allow-migrate", "true"}})};
    cib.locate("vm", "A", 10);
    cib.history["A"] =
        "<lrm_resource id='vm'><lrm_rsc_op operation='migrate_to' call-id='1' rc-code='1' migrate_target='B' "
        "last-rc-change='20'/><lrm_rsc_op operation='stop' call-id='2' rc-code='0'/></lrm_resource>";
    cib.history["B"] =
        "<lrm_resource id='vm'><lrm_rsc_op operation='monitor' rc-code='7' "
        "last-rc-change='10'/></lrm_resource>";
    EXPECT_THAT(Planned(cib.read()).steps(), ElementsAre("stop vm on B", "start vm on A"));
}

TEST(Rules, OnFailStopStopsEveryAnonymousInstance) {
    const std::string op = "<operations><op name='monitor' interval='10s' on-fail='stop'/></operations>";
    Cib cib{.resources = holder("clone", "c", primitive("r", {}, op))};
    cib.ran("r", "A", {{"start", 0}, {"monitor", 1}});
    cib.ran("r", "B");
    EXPECT_EQ(Planned(cib.read()).where("r"), "");
}

TEST(Rules, WhatNeedsNoFencingIsNotRestartedForItsCopyOnALostNode) {
    Cib cib{.options = {}, .resources = "<primitive id='fencer' class='stonith'/>"};
    for (const char* node : {"A", "B"}) cib.ran("fencer", node);
    Cluster cluster = cib.read();
    lose_nodes(cluster, {0});
    EXPECT_THAT(Planned(cluster).steps(), ElementsAre("fence A"));
}

TEST(Rules, ANumberedPromotionScoreCountsWhenTheClusterStarts) {
    Cib cib{.resources = promotable()};
    cib.attributes["B"]["master-db:0"] = "10";
    EXPECT_EQ(Planned(cib.read()).where("db"), "A B*");
}

TEST(Rules, TheSearchPromotesNothingWhosePrimaryCannotStart) {
    Cib cib{.resources = promotable() + primitive("ip") + primitive("off", {{"target-role", "Stopped"}})};
    cib.attributes["A"]["master-db"] = "10";
    cib.colocate("ms", "ip", infinity, "rsc-role='Promoted'");
    cib.order("off", "ip");
    EXPECT_THAT(Planned(cib.read()).steps(), ElementsAre("start db on A", "start db on B"));
}

TEST(Rules, TheSearchPromotesAnotherInstanceIfThatRunsMore) {
    Cib cib{.resources = promotable() + primitive("app", {}, pairs("utilization", {{"cpu", "2"}})),
            .capacity = {{"A", "1"}, {"B", "2"}}};
    cib.options["placement-strategy"] = "utilization";
    cib.attributes = {{"A", {{"master-db", "10"}}}, {"B", {{"master-db", "5"}}}};
    cib.colocate("app", "ms", infinity, "with-rsc-role='Promoted'");
    EXPECT_EQ(Planned(cib.read(), {.native = true}).where("app"), "");
    const Planned now(cib.read());
    EXPECT_EQ(now.where("db"), "A B*");
    EXPECT_EQ(now.where("app"), "B");
    EXPECT_TRUE(now.plan.proven_best);

    cib.attributes["B"]["master-db"] = "-1";
    EXPECT_EQ(Planned(cib.read()).where("db"), "A* B");
}

TEST(Rules, WithoutQuorumAStrandedResourceIsNoProof) {
    const Pairs free{{"requires", "nothing"}};
    Cib cib{.resources = primitive("a", free) + primitive("b", free)};
    cib.locate("b", "B", -infinity);
    cib.colocate("b", "a", -infinity);
    cib.locate("a", "A", 10);
    Cluster cluster = cib.read();
    cluster.quorum = false;
    const Planned now(cluster);
    EXPECT_EQ(now.where("b"), "");
    EXPECT_FALSE(now.plan.proven_best);
}

}  // namespace
}  // namespace sharedroot::policy
