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

}  // namespace
}  // namespace sharedroot::policy
