// Whether a node can be fenced, and whether those that are left have the quorum to do it.
#include <fstream>

#include "cib.h"
#include "tools/scratch.h"

namespace sharedroot::policy {
namespace {

using testing::HasSubstr;

std::string device(const std::string& id, const Pairs& parameters = {}, const Pairs& meta = {}) {
    return formatted("<primitive id='{}' class='stonith' type='fence_ipmilan'>{}{}</primitive>", id,
                     pairs("instance_attributes", parameters), pairs("meta_attributes", meta));
}

std::string obstacle_for_a(const Cib& cib, const std::vector<int>& lost = {}) {
    return why_unfenceable(Planned(cib.read()).plan.state, 0, lost);
}

TEST(FenceDevices, ADeviceMustListTheNode) {
    const auto with = [](const Pairs& parameters) {
        return obstacle_for_a({.options = {}, .resources = device("d", parameters)});
    };
    EXPECT_EQ(with({}), "");
    EXPECT_EQ(with({{"pcmk_host_list", "B,a"}}), "");
    EXPECT_EQ(with({{"pcmk_host_map", "B:1,2;A:3"}}), "");
    EXPECT_EQ(with({{"pcmk_host_list", "B AA"}}), "no fence device lists it");
    EXPECT_EQ(with({{"pcmk_host_map", "B:A"}}), "no fence device lists it");
    EXPECT_EQ(with({{"pcmk_host_check", "static-list"}}), "no fence device lists it");
    EXPECT_EQ(with({{"pcmk_host_list", "B"}, {"pcmk_host_check", "none"}}), "");
}

TEST(FenceDevices, ASurvivorMustBeAllowedToUseIt) {
    Cib cib{.nodes = {"A", "B", "C"}, .options = {}, .resources = device("d")};
    cib.locate("d", "B", -infinity);
    EXPECT_EQ(obstacle_for_a(cib), "");
    EXPECT_EQ(obstacle_for_a(cib, {0, 2}), "d may run on no node that is left");
}

TEST(FenceDevices, EveryDeviceOfSomeLevelMustWork) {
    Cib cib{.options = {}, .resources = device("good") + device("off", {}, {{"target-role", "Stopped"}})};
    const std::string first = "<fencing-topology><fencing-level target='A' index='1' devices='good,off'/>";
    cib.more_configuration = first + "</fencing-topology>";
    EXPECT_THAT(obstacle_for_a(cib), HasSubstr("off is disabled"));
    cib.more_configuration =
        first + "<fencing-level target-pattern='^A' index='2' devices='good'/></fencing-topology>";
    EXPECT_EQ(obstacle_for_a(cib), "");
}

TEST(FenceDevices, AWatchdogCountsOnlyIfTheClusterWaitsForIt) {
    Cib cib{.options = {{"have-watchdog", "true"}}};
    EXPECT_EQ(obstacle_for_a(cib), "there is no fence device");
    cib.options["stonith-watchdog-timeout"] = "10s";
    EXPECT_EQ(obstacle_for_a(cib), "");
}

bool keeps_quorum(Cluster cluster, const std::vector<int>& lost) {
    lose_nodes(cluster, lost);
    return cluster.quorum;
}

/// `first_node` is added to the entry of A.
Cluster under_corosync(const std::vector<std::string>& nodes, const std::string& quorum,
                       const std::string& first_node = "") {
    const test::Scratch scratch;
    const std::string path = scratch.root() + "/corosync.conf";
    std::ofstream file(path);
    file << "nodelist {\n";
    for (std::size_t i = 0; i < nodes.size(); ++i)
        file << formatted("node {{\nname: {}\nnodeid: {}\n{}\n}}\n", nodes[i], i + 1,
                          i == 0 ? first_node : "");
    file << "}\nquorum {\n" << quorum << "\n}\n" << std::flush;
    return read_cluster_text(Cib{.nodes = nodes}.text(), "cib.xml", {.corosync_file = path});
}

TEST(Quorum, OneOfTwoNeedsTwoNode) {
    EXPECT_TRUE(keeps_quorum(Cib().read(), {0}));
    EXPECT_FALSE(keeps_quorum(under_corosync({"A", "B"}, ""), {0}));
    EXPECT_TRUE(keeps_quorum(under_corosync({"A", "B"}, "two_node: 1"), {0}));
}

TEST(Quorum, VotesDevicesAndTieBreakersCount) {
    const std::vector<std::string> four{"A", "B", "C", "D"};
    EXPECT_FALSE(keeps_quorum(under_corosync(four, "", "quorum_votes: 3"), {0}));
    EXPECT_TRUE(keeps_quorum(under_corosync(four, "", "quorum_votes: 3"), {1, 2}));
    EXPECT_FALSE(keeps_quorum(under_corosync(four, "expected_votes: 6"), {3}));
    EXPECT_TRUE(keeps_quorum(under_corosync(four, "auto_tie_breaker: 1"), {2, 3}));
    EXPECT_FALSE(keeps_quorum(under_corosync(four, "auto_tie_breaker: 1"), {0, 3}));
    const auto arbiter = [](const char* algorithm) {
        return formatted("device {{\nmodel: net\nnet {{\nalgorithm: {}\n}}\n}}", algorithm);
    };
    EXPECT_FALSE(keeps_quorum(under_corosync(four, arbiter("ffsplit")), {0, 1, 2}));
    EXPECT_TRUE(keeps_quorum(under_corosync(four, arbiter("lms")), {0, 1, 2}));
}

TEST(Quorum, AQuorumDiskLetsTheLastNodeStand) {
    const auto with = [](const char* disk) {
        return read_cluster_text(
            formatted("<cluster>{}<clusternodes><clusternode name='A'/><clusternode name='B'/>"
                      "<clusternode name='C'/></clusternodes><rm/></cluster>",
                      disk),
            "cluster.conf");
    };
    EXPECT_FALSE(keeps_quorum(with(""), {0, 1}));
    EXPECT_TRUE(keeps_quorum(with("<quorumd label='q'/>"), {0, 1}));
    EXPECT_FALSE(keeps_quorum(with("<quorumd label='q' votes='1'/>"), {0, 1}));
}

}  // namespace
}  // namespace sharedroot::policy
