// Restarts for changed parameters. The digests here are those that Pacemaker 2.1.5 records.
#include "cib.h"
#include "policy/readers/digest.h"

namespace sharedroot::policy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// `r` is configured with `now`, and was started with the recorded attributes.
Planned started_with(const Pairs& now, const std::string& recorded, const std::string& type = "Dummy") {
    Cib cib{.nodes = {"A"},
            .resources = "<primitive id='r' class='ocf' provider='p' type='Dummy'>" +
                         pairs("instance_attributes", now) + "</primitive>"};
    cib.history["A"] = formatted(
        "<lrm_resource id='r' class='ocf' provider='p' type='{}'><lrm_rsc_op operation='start' "
        "call-id='1' rc-code='0' interval='0' {}/></lrm_resource>",
        type, recorded);
    return Planned(cib.read());
}

std::string digest(const std::string& name, const Attributes& parameters) {
    return formatted(" {}='{}'", name, digest_of(parameters));
}

const auto restarts = ElementsAre("stop r on A", "start r on A");

TEST(Definitions, DigestsAreTheClustersOwn) {
    EXPECT_EQ(digest_of({}), "f2317cad3d54cec5d7d7aa7d0bf35cf8");
    EXPECT_EQ(digest_of({{"ip", "192.0.2.1"}}), "41005c9a2565afb987cfccc1bc5521b9");
}

TEST(Definitions, AnotherParameterOrAgentRestarts) {
    const std::string recorded = digest("op-digest", {{"ip", "1"}});
    EXPECT_THAT(started_with({{"ip", "1"}}, recorded).steps(), IsEmpty());
    EXPECT_THAT(started_with({{"ip", "2"}}, recorded).steps(), restarts);
    EXPECT_THAT(started_with({{"ip", "1"}}, recorded, "Other").steps(), restarts);
    EXPECT_THAT(started_with({{"ip", "2"}}, "").steps(), IsEmpty());
}

TEST(Definitions, AContainerRestartsWhenItsSettingsChange) {
    const auto running = [](const std::string& image, const std::string& feature_set = "3.16.1") {
        Cib cib{.nodes = {"A"},
                .feature_set = feature_set,
                .resources = "<bundle id='b'><podman image='" + image + "'/></bundle>"};
        cib.history["A"] =
            "<lrm_resource id='b-podman-0' class='ocf' provider='heartbeat' type='podman'><lrm_rsc_op "
            "operation='start' call-id='1' rc-code='0' interval='0' "
            "op-digest='7660982a5734f22e3e87cf904940e2d9'/></lrm_resource>";
        return Planned(cib.read());
    };
    EXPECT_THAT(running("i").steps(), IsEmpty());
    EXPECT_THAT(running("j").steps(), ElementsAre("stop b-podman-0 on A", "start b-podman-0 on A"));
    EXPECT_THAT(running("j", "3.0.14").plan.warnings(),
                ElementsAre(HasSubstr("only a later version may restart")));
}

TEST(Definitions, WhatTheAgentCanReloadDoesNotRestart) {
    const std::string recorded = digest("op-digest", {{"ip", "1"}, {"log", "a"}}) +
                                 digest("op-restart-digest", {{"ip", "1"}}) + " op-force-restart=' ip '";
    EXPECT_THAT(started_with({{"ip", "1"}, {"log", "b"}}, recorded).steps(), IsEmpty());
    EXPECT_THAT(started_with({{"ip", "2"}, {"log", "a"}}, recorded).steps(), restarts);
}

TEST(Definitions, AMaskedPasswordIsNoChangeAndAnotherIsWarnedOf) {
    const std::string recorded = digest("op-digest", {{"passwd", "x"}}) + digest("op-secure-digest", {}) +
                                 " op-secure-params=' passwd '";
    const Planned masked = started_with({{"passwd", "****"}}, recorded);
    EXPECT_THAT(masked.steps(), IsEmpty());
    EXPECT_THAT(masked.plan.warnings(), IsEmpty());
    EXPECT_THAT(started_with({{"passwd", "y"}}, recorded).plan.warnings(),
                ElementsAre(HasSubstr("a private parameter of r")));
}

TEST(Definitions, AnotherDiskToUnfenceRestartsAllThatNeedsIt) {
    for (const char* devices : {"/dev/sdb", "/dev/sdb,/dev/sdc"}) {
        Cib cib{.nodes = {"A"},
                .options = {},
                .resources = "<primitive id='scsi' class='stonith' type='fence_scsi'>" +
                             pairs("instance_attributes", {{"devices", devices}}) +
                             pairs("meta_attributes", {{"provides", "unfencing"}}) + "</primitive>" +
                             primitive("fs")};
        cib.attributes["A"] = {
            {"#node-unfenced", "1"},
            {"#digests-all", "scsi:fence_scsi:" + digest_of({{"devices", "/dev/sdb"}}) + ","}};
        for (const char* id : {"scsi", "fs"}) cib.ran(id, "A");
        const auto steps = Planned(cib.read()).steps();
        if (devices == std::string("/dev/sdb"))
            EXPECT_THAT(steps, IsEmpty());
        else
            EXPECT_THAT(steps, testing::IsSupersetOf({"unfence A", "stop fs on A", "start fs on A"}));
    }
}

TEST(Definitions, NothingMigratesFromANodeThatIsToBeUnfenced) {
    Cib cib{.options = {},
            .resources = "<primitive id='scsi' class='stonith' type='fence_scsi'>" +
                         pairs("meta_attributes", {{"provides", "unfencing"}}) + "</primitive>" +
                         primitive("vm", {{"allow-migrate", "true"}})};
    cib.ran("vm", "A");
    cib.locate("vm", "B", 10);
    cib.locate("scsi", "A", 10);
    EXPECT_THAT(Planned(cib.read()).steps(),
                testing::IsSupersetOf({"unfence A", "stop vm on A", "start vm on B"}));
    cib.attributes["A"]["#node-unfenced"] = "1";
    EXPECT_THAT(Planned(cib.read()).steps(), testing::Contains(HasSubstr("migrate vm")));
}

}  // namespace
}  // namespace sharedroot::policy
