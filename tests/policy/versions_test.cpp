// What changed between Pacemaker 2.1.5 and 3.0.2. Whole files for the rest are in cases/.
#include "cib.h"

namespace sharedroot::policy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char *version_2 = "3.16.1", *version_3 = "3.20.0";

Planned natively(Cib cib, const char* feature_set) {
    cib.feature_set = feature_set;
    return Planned(cib.read(), {.native = true});
}

TEST(Versions, ANewerFileIsWarnedOf) {
    EXPECT_THAT(natively({}, "3.20.5").plan.warnings(), IsEmpty());
    EXPECT_THAT(natively({}, "3.21.0").plan.warnings(), ElementsAre(HasSubstr("newer than 3.0.2")));
}

TEST(Versions, OfTwoNamesForFencingEachVersionReadsItsOwn) {
    Cib cib{.options = {{"stonith-enabled", "true"}, {"fencing-enabled", "false"}}};
    EXPECT_TRUE(natively(cib, version_3).plan.state.options.fencing);
    EXPECT_FALSE(natively(cib, "3.20.5").plan.state.options.fencing);

    cib.options.erase("stonith-enabled");
    const Planned doubtful = natively(cib, version_2);
    EXPECT_FALSE(doubtful.plan.state.options.fencing);
    EXPECT_THAT(doubtful.plan.warnings(), ElementsAre(HasSubstr("knows only stonith-enabled")));
}

TEST(Versions, AMissingScoreAttributeNoLongerBans) {
    const Cib cib{.resources = primitive("r"),
                  .constraints =
                      "<rsc_location rsc='r'><rule score-attribute='speed'>"
                      "<expression attribute='#uname' operation='defined'/></rule></rsc_location>"};
    EXPECT_EQ(natively(cib, version_2).where("r"), "");
    EXPECT_EQ(natively(cib, version_3).where("r"), "A");
}

TEST(Versions, APrimaryLeavesItsRivalTheOnlyNodeUnlessItSticks) {
    for (const char* stickiness : {"1", "INFINITY"}) {
        Cib cib{.resources = primitive("a", {{"resource-stickiness", stickiness}}) + primitive("b")};
        cib.ran("a", "A");
        cib.locate("b", "B", -infinity);
        cib.colocate("b", "a", -infinity);
        EXPECT_EQ(natively(cib, version_2).where("b"), "");
        EXPECT_EQ(natively(cib, version_3).where("b"), stickiness == std::string("1") ? "A" : "");
    }
}

TEST(Versions, AReplicaStaysWhenAnotherCanTakeTheBetterNode) {
    Cib cib{.resources = holder("clone", "c", primitive("r"))};
    cib.ran("r", "B");
    cib.locate("c", "A", 100);
    EXPECT_THAT(natively(cib, version_2).steps(), testing::Contains("stop r on B"));
    EXPECT_THAT(natively(cib, version_3).steps(), ElementsAre("start r on A"));
}

TEST(Versions, ANewMemberWaitsForAnUnmanagedOneAboveIt) {
    Cib cib{
        .nodes = {"A"},
        .resources = holder("group", "g", primitive("new") + primitive("old", {{"is-managed", "false"}}))};
    cib.ran("old", "A");
    EXPECT_THAT(natively(cib, version_2).steps(), ElementsAre("start new on A"));
    EXPECT_THAT(natively(cib, version_3).steps(), IsEmpty());
}

TEST(Versions, ACountByOperationHoldsWhateverTheFeatureSet) {
    Cib cib{.resources = primitive("r", {{"migration-threshold", "1"}})};
    cib.attributes["A"]["fail-count-r#monitor_10000"] = "1";
    EXPECT_EQ(natively(cib, "3.0.5").where("r"), "B");
}

TEST(Versions, InfinityInLowerCaseIsZeroAndWarnedOf) {
    const Planned now =
        natively({.resources = primitive("r", {{"resource-stickiness", "infinity"}})}, version_3);
    EXPECT_EQ(now.cluster.configuration->resources[0].stickiness.value, 0);
    EXPECT_THAT(now.plan.warnings(), ElementsAre(HasSubstr("reads as 0")));
}

}  // namespace
}  // namespace sharedroot::policy
