// Public reports of surprising placement. Those that need the search alone are the files in better/.
#include "cib.h"

namespace sharedroot::policy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Cib database(const Pairs& scores) {
    Cib cib{.resources = holder("clone", "ms", primitive("db"), {{"promotable", "true"}})};
    for (const auto& [node, score] : scores) cib.attributes[node]["master-db"] = score;
    return cib;
}

Cib promoted_on_a(const std::string& other) {
    Cib cib = database({{"A", "10"}, {"B", "5"}});
    cib.resources += other;
    cib.ran("db", "A", {{"start", 0}, {"promote", 0}});
    cib.ran("db", "B");
    return cib;
}

void enable_fencing(Cib& cib) {
    cib.options["stonith-enabled"] = "true";
    cib.resources += "<primitive id='fencer' class='stonith'/>";
    cib.ran("fencer", "B");
    cib.locate("fencer", "B", infinity);
}

// https://github.com/ClusterLabs/pacemaker/pull/3112
TEST(Reports, APrimaryMakesWayForItsRival) {
    Cib cib{.resources = primitive("a") + primitive("b")};
    cib.ran("a", "A");
    cib.locate("b", "B", -infinity);
    cib.colocate("b", "a", -infinity);
    EXPECT_THAT(Planned(cib.read()).steps(), ElementsAre("stop a on A", "start a on B", "start b on A"));
    EXPECT_THAT(Planned(cib.read(), {.native = true}).steps(), IsEmpty());
}

// https://github.com/SUSE/ha-sap-terraform-deployments/issues/686
TEST(Reports, OnlyACriticalDependantDragsTheDatabase) {
    for (const bool critical : {true, false}) {
        Cib cib = promoted_on_a(primitive("x", {{"critical", critical ? "true" : "false"}}));
        cib.colocate("x", "ms", infinity, "with-rsc-role='Promoted'");
        cib.attributes["A"]["fail-count-x#start_0"] = "INFINITY";
        const Planned now(cib.read());
        EXPECT_EQ(now.where("db"), critical ? "A B*" : "A* B");
        EXPECT_EQ(now.where("x"), critical ? "B" : "");
        EXPECT_EQ(now.terms(now.plan.assignment[now.instance("ms")].promotion, 0).find("dependant x") !=
                      std::string::npos,
                  critical);
    }
}

TEST(Reports, OptionalRoleColocationsAddUp) {
    Cib cib = promoted_on_a(primitive("ip"));
    cib.colocate("ip", "ms", 1001, "with-rsc-role='Promoted'");
    cib.colocate("ip", "ms", 100, "with-rsc-role='Unpromoted'");
    const Planned now(cib.read());
    EXPECT_EQ(now.where("ip"), "A");
    EXPECT_EQ(now.score("ip", 0), 1001);
    EXPECT_EQ(now.score("ip", 1), 100);
}

// https://github.com/ClusterLabs/pacemaker/pull/1374
TEST(Reports, IgnoredFailuresBanNothing) {
    Cib cib{.resources =
                primitive("r", {{"resource-stickiness", "100"}, {"migration-threshold", "1"}},
                          "<operations><op name='monitor' interval='10s' on-fail='ignore'/></operations>")};
    cib.ran("r", "A");
    Cluster cluster = cib.read();
    add_failure(cluster, {.resource = 0, .node = 0, .times = 5});
    EXPECT_THAT(Planned(cluster).steps(), IsEmpty());
}

// https://github.com/ClusterLabs/pacemaker/pull/916
TEST(Reports, AFatalStartOverridesTheThreshold) {
    Cib cib{.resources = primitive("r", {{"migration-threshold", "3"}})};
    cib.locate("r", "A", 100);
    cib.ran("r", "A", {{"start", 1}});
    cib.attributes["A"]["fail-count-r#start_0"] = "INFINITY";
    EXPECT_THAT(plan_as_text(Planned(cib.read()).plan), HasSubstr("start-failure-is-fatal"));
    EXPECT_EQ(Planned(cib.read()).where("r"), "B");
    cib.options["start-failure-is-fatal"] = "false";
    cib.attributes["A"]["fail-count-r#start_0"] = "1";
    EXPECT_THAT(Planned(cib.read()).steps(), ElementsAre("stop r on A", "start r on A"));
}

// https://github.com/ClusterLabs/pcs/issues/697
TEST(Reports, AMoveConstraintWaitsBehindAFailCount) {
    Cib cib{.resources = primitive("r", {{"resource-stickiness", "100"}})};
    cib.ran("r", "B");
    cib.locate("r", "A", infinity);
    EXPECT_EQ(Planned(cib.read()).where("r"), "A");
    cib.attributes["A"]["fail-count-r#start_0"] = "INFINITY";
    const Planned now(cib.read());
    EXPECT_THAT(now.steps(), IsEmpty());
    EXPECT_THAT(now.plan.warnings(), ElementsAre(HasSubstr("clearing its fail count")));
}

// https://github.com/ClusterLabs/PAF/issues/26 and /189
TEST(Reports, NoPromotionWithoutAScore) {
    for (const auto& [scores, why] :
         {std::pair{Pairs{{"B", "-INFINITY"}}, "attribute master-db"}, {{}, "no promotion score"}}) {
        Cib cib = database(scores);
        cib.ran("db", "B");
        if (!scores.empty()) cib.locate("ms", "B", infinity, "role='Promoted'");
        Cluster cluster = cib.read();
        lose_nodes(cluster, {0});
        const Planned now(cluster);
        EXPECT_EQ(now.where("db"), "B");
        EXPECT_THAT(now.terms(now.plan.assignment[now.instance("db")].promotion, 1), HasSubstr(why));
    }
}

// https://github.com/ClusterLabs/PAF/issues/188
TEST(Reports, AFailedStopBlocksUntilTheNodeIsFenced) {
    Cib cib{.resources = primitive("r")};
    cib.ran("r", "A", {{"start", 0}, {"stop", 1}});
    EXPECT_THAT(Planned(cib.read()).steps(), IsEmpty());
    EXPECT_THAT(Planned(cib.read()).plan.warnings(),
                ElementsAre(HasSubstr("fence that node or clear the failure")));
    enable_fencing(cib);
    EXPECT_THAT(Planned(cib.read()).steps(), ElementsAre("fence A", "start r on B"));
}

TEST(Reports, WhatCannotBeStoppedKeepsItsRivalsAndItsRoom) {
    for (const bool by_capacity : {false, true}) {
        const std::string size = pairs("utilization", {{"cpu", "1"}});
        Cib cib{.resources = primitive("base", {}, size) + primitive("stuck") +
                             primitive("new", {{"priority", "1"}}, size)};
        cib.ran("base", "A");
        cib.ran("stuck", "A", {{"start", 0}, {"stop", 1}});
        cib.order("base", "stuck");
        cib.locate("base", "A", -infinity);
        cib.locate("new", "B", -infinity);
        cib.capacity = {{"A", "1"}, {"B", "1"}};
        if (by_capacity)
            cib.options["placement-strategy"] = "utilization";
        else
            cib.colocate("new", "base", -infinity);
        EXPECT_THAT(Planned(cib.read()).steps(), IsEmpty());
    }
}

// https://github.com/ClusterLabs/pcs/issues/117
TEST(Reports, ALostNodeIsFencedOrWarnedOf) {
    Cib cib{.resources = primitive("vip")};
    cib.ran("vip", "A");
    const auto without_a = [&](bool quorum) {
        Cluster cluster = cib.read();
        lose_nodes(cluster, {0});
        cluster.quorum = quorum;
        return Planned(cluster);
    };
    EXPECT_THAT(without_a(true).steps(), ElementsAre("start vip on B"));
    EXPECT_THAT(without_a(true).plan.warnings(), ElementsAre(HasSubstr("nothing has stopped")));
    enable_fencing(cib);
    EXPECT_THAT(without_a(true).steps(), ElementsAre("fence A", "start vip on B"));
    EXPECT_THAT(without_a(false).steps(), ElementsAre("stop fencer on B"));
}

TEST(Reports, ATieNamesWhatSettledIt) {
    Cib cib{.resources = primitive("x") + primitive("r")};
    cib.ran("x", "A");
    EXPECT_THAT(plan_as_text(Planned(cib.read()).plan),
                testing::ContainsRegex("start r on B +tie at 0, won by fewest resources"));
}

TEST(Reports, AnInstancesScoreCanBeDerived) {
    Cib cib = database({{"B", "5"}});
    cib.ran("db", "B");
    const Planned now(cib.read());
    EXPECT_EQ(now.terms(now.plan.assignment[now.instance("db")].scores, 1),
              "1 default clone stickiness, 5 attribute master-db (line 5)");
}

TEST(Reports, TheHypervisorOutlastsAMigratingGuest) {
    for (const char* kind : {"kind='Mandatory'", "kind='Optional'"}) {
        Cib cib{.resources = holder("clone", "c", primitive("virt"), {{"interleave", "true"}}) +
                             primitive("vm", {{"allow-migrate", "true"}})};
        cib.colocate("vm", "c", infinity);
        cib.order("c", "vm", kind);
        for (const char* node : {"A", "B"}) cib.ran("virt", node);
        cib.ran("vm", "A");
        cib.attributes["A"]["standby"] = "on";
        EXPECT_THAT(Planned(cib.read()).steps(),
                    ElementsAre("migrate vm to B", "clean-up vm on A", "stop virt on A"));
    }
}

}  // namespace
}  // namespace sharedroot::policy
