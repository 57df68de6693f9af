#include <fstream>

#include "cib.h"

namespace sharedroot::policy {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Nodes A, B and C, all up; `owners` says where services run.
Cluster cluster_with(const std::string& rm, const Pairs& owners = {}) {
    std::string nodes, status = "<clustat><nodes><node name='disk' qdisk='1'/>";
    for (const char* node : {"A", "B", "C"}) {
        nodes += formatted("<clusternode name='{}'/>", node);
        status += formatted("<node name='{}' state='1' rgmanager='1'/>", node);
    }
    status += "</nodes><groups>";
    for (const auto& [name, owner] : owners)
        status += formatted("<group name='service:{}' state='112' owner='{}'/>", name, owner);
    const std::string path = testing::TempDir() + "clustat-" + std::to_string(getpid());
    std::ofstream(path) << status << "</groups></clustat>";
    Cluster cluster = read_cluster_text(
        formatted("<cluster><clusternodes>{}</clusternodes><rm>{}</rm></cluster>", nodes, rm), "cluster.conf",
        {.status_file = path});
    unlink(path.c_str());
    return cluster;
}

/// A service whose domain has B before A.
std::string web_in(const std::string& flags, const std::string& service = "") {
    return formatted(
        "<failoverdomains><failoverdomain name='d' {}><failoverdomainnode name='A' priority='2'/>"
        "<failoverdomainnode name='B' priority='1'/></failoverdomain></failoverdomains><service name='web' "
        "domain='d' {}/>",
        flags, service);
}

std::string host_after(const std::string& rm, int failures) {
    Cluster cluster = cluster_with(rm, {{"web", "B"}});
    add_failure(cluster, {.resource = 0, .node = 1, .times = failures});
    return Planned(cluster).where("service:web");
}

TEST(Rgmanager, FailsBackOnlyToABetterRank) {
    EXPECT_EQ(Planned(cluster_with(web_in("ordered='1'"), {{"web", "A"}})).where("service:web"), "B");
    EXPECT_EQ(Planned(cluster_with(web_in(""), {{"web", "B"}})).where("service:web"), "B");
    EXPECT_EQ(
        Planned(cluster_with(web_in("ordered='1' nofailback='1'"), {{"web", "C"}})).where("service:web"),
        "B");
}

TEST(Rgmanager, NofailbackHoldsUntilTheOwnerDies) {
    Cluster cluster = cluster_with(web_in("ordered='1' nofailback='1'"), {{"web", "A"}});
    EXPECT_THAT(Planned(cluster).steps(), IsEmpty());
    lose_nodes(cluster, {0});
    EXPECT_THAT(Planned(cluster).steps(), ElementsAre("fence A", "start service:web on B"));
}

TEST(Rgmanager, ARestrictedDomainKeepsAServiceOffOtherNodes) {
    for (const bool restricted : {false, true}) {
        Cluster cluster = cluster_with(web_in(restricted ? "restricted='1'" : ""));
        for (const int node : {0, 1}) cluster.nodes[node].set("standby", "on");
        EXPECT_EQ(Planned(cluster).where("service:web"), restricted ? "" : "C");
    }
}

TEST(Rgmanager, RecoveryPoliciesAndRestartLimits) {
    EXPECT_EQ(host_after(web_in("ordered='1'"), 50), "B");
    EXPECT_EQ(host_after(web_in("ordered='1'", "max_restarts='2'"), 2), "B");
    EXPECT_EQ(host_after(web_in("ordered='1'", "max_restarts='2'"), 3), "A");
    EXPECT_EQ(host_after(web_in("ordered='1'", "recovery='relocate'"), 1), "A");
    EXPECT_EQ(host_after(web_in("ordered='1'", "recovery='disable'"), 1), "");
}

TEST(Rgmanager, ExclusiveAutostartAndDepend) {
    const Planned now(
        cluster_with("<service name='solo' exclusive='1'/><service name='x'/><service name='y'/>"
                     "<service name='off' autostart='yes'/><service name='needy' depend='service:off'/>",
                     {{"x", "A"}, {"y", "B"}}));
    EXPECT_THAT(now.steps(), ElementsAre("start service:solo on C"));
}

TEST(Rgmanager, BlankFieldsAreUnsetAndADanglingRefIsSkipped) {
    const Planned now(cluster_with(
        "<service name='x' recovery='' autostart='' restart_expire_time=''/><service ref='ghost'/>"));
    EXPECT_THAT(now.steps(), ElementsAre("start service:x on A"));
    EXPECT_THAT(now.plan.warnings(), ElementsAre(testing::HasSubstr("no <service> named 'ghost'")));
}

TEST(Rgmanager, ADisabledManagerStartsNothing) {
    EXPECT_THAT(Planned(read_cluster_text("<cluster><clusternodes><clusternode name='A'/></clusternodes>"
                                          "<rm disabled='1'><service name='x'/></rm></cluster>",
                                          "cluster.conf"))
                    .steps(),
                IsEmpty());
}

TEST(Rgmanager, DependenciesAreNotActedOn) {
    const Planned now(cluster_with(
        "<service name='web'/><service name='db'/><dependencies><dependency name='service:web'>"
        "<target name='service:db' require='always' colocate='never'/></dependency></dependencies>",
        {{"web", "A"}, {"db", "A"}}));
    EXPECT_THAT(now.steps(), IsEmpty());
    EXPECT_THAT(now.plan.warnings(), ElementsAre(testing::HasSubstr("does not act on <dependencies>")));
}

TEST(Rgmanager, ADependencyOnAnUnknownServiceIsMet) {
    EXPECT_THAT(Planned(cluster_with("<service name='web' depend='service:ghost'/>")).steps(),
                ElementsAre("start service:web on A"));
}

TEST(Rgmanager, DomainNamesIgnoreCase) {
    EXPECT_EQ(
        Planned(
            cluster_with(
                "<failoverdomains><failoverdomain name='Only_B' restricted='1'><failoverdomainnode name='B'/>"
                "</failoverdomain></failoverdomains><service name='web' domain='only_b'/>"))
            .where("service:web"),
        "B");
}

TEST(Rgmanager, EveryKindOfServiceIsPlannedOrRefused) {
    EXPECT_THAT(Planned(cluster_with("<pvevm vmid='204'/>")).steps(), ElementsAre("start pvevm:204 on A"));
    EXPECT_THAT([] { cluster_with("<oracledb name='x'/>"); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("<oracledb> is not supported")));
}

}  // namespace
}  // namespace sharedroot::policy
