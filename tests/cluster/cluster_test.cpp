#include <gmock/gmock.h>

#include "cluster/cluster_conf.h"
#include "cluster/corosync_conf.h"
#include "cluster/keys.h"
#include "cluster/load.h"
#include "cluster/local_node.h"
#include "sim/sysfs.h"
#include "support/file.h"

namespace sharedroot::test {
namespace {

using namespace cluster;
using testing::ElementsAre;
using testing::HasSubstr;

std::string conf(const std::string& nodes, const std::string& more = "<cman cluster_id='10'/>") {
    return "<cluster name='cluster66'>" + more + "\n<clusternodes>\n" + nodes +
           "</clusternodes><fencedevices><fencedevice name='s' agent='/usr/sbin/fence_scsi'/>"
           "<fencedevice name='o' agent='fence_other' devices='/dev/other'/></fencedevices></cluster>";
}

std::string node(const std::string& name, int id, const std::string& children = "") {
    return formatted("<clusternode name='{}' nodeid='{}'>{}</clusternode>\n", name, id, children);
}

std::string conf_error(const std::string& text) {
    return error_of([&] { parse_cluster_conf(text, "f"); });
}

TEST(Keys, EqualThoseOfTheAgentsThatWeReplace) {
    EXPECT_EQ(hex(cman_key(shift_cluster_id("alpha1"), 1)), "18f30001");
    EXPECT_EQ(hex(cman_key(shift_cluster_id("MyCluster"), 10)), "b5b4000a");
    EXPECT_EQ(hex(cman_key(shift_cluster_id("build"), 2)), "ca80002");
    EXPECT_EQ(hex(cman_key(fnv_cluster_id("cluster66"), 2)), "56f90002");
    EXPECT_EQ(hex(cman_key(fnv_cluster_id("mycluster"), 1)), "ffb50001");
    EXPECT_EQ(hex(cman_key(10, 0x12345)), "a12345");
    EXPECT_EQ(hex(corosync_key(KeyValue::id, "mycluster", "any", 10)), "6c9d0010");
    EXPECT_EQ(hex(corosync_key(KeyValue::id, "zfs-cluster", "any", 1)), "80d0001");
    EXPECT_EQ(hex(corosync_key(KeyValue::hash, "mycluster", "node1", 0)), "6c9d1645");
    EXPECT_EQ(hex(corosync_key(KeyValue::hash, "mycluster", "node1", 1)), "6c9d1645");
    EXPECT_EQ(hex(corosync_key(KeyValue::hash, "mycluster", "node2", 1)), "6c9d7888");
}

TEST(ClusterConf, TheClusterIdComesFromCmanThenTheFileThenTheName) {
    const auto keys = [](const std::string& cman, std::optional<std::uint32_t> running = {}) {
        return parse_cluster_conf(conf(node("n", 2), cman), "f", running).nodes[0].keys;
    };
    const Key shift{0xd1720002}, fnv{0x56f90002};
    EXPECT_THAT(keys("<cman cluster_id='10'/>", 11), ElementsAre(Key{0xb0002}, Key{0xa0002}));
    EXPECT_THAT(keys("<cman cluster_id='10'/>"), ElementsAre(Key{0xa0002}));
    EXPECT_THAT(keys("<cman cluster_id='0'/>"), ElementsAre(shift, fnv));
    EXPECT_THAT(keys("<cman hash_cluster_id='on'/>"), ElementsAre(fnv, shift));
    EXPECT_THAT(keys("", 22265), ElementsAre(fnv, shift));
}

TEST(ClusterConf, OnlyOurOwnDevicesCount) {
    const Cluster cluster = parse_cluster_conf(
        conf(node("n", 1,
                  "<com_info><scsi failover='mapper'/></com_info><fence><method><device name='o' key='1'/>"
                  "<device name='s' key='0xBEEF'><scsi device=' /dev/sdb '/><vg "
                  "name='v'/></device></method></fence>")),
        "f");
    EXPECT_TRUE(cluster.devices.empty());
    EXPECT_THAT(cluster.nodes[0].keys, ElementsAre(Key{0xbeef}));
    ASSERT_EQ(cluster.nodes[0].devices.size(), 2U);
    EXPECT_EQ(cluster.nodes[0].devices[0].text, "/dev/sdb");
    EXPECT_TRUE(cluster.nodes[0].devices[1].volume_group);
}

TEST(ClusterConf, AFenceDeviceThatNoNodeUsesNamesNoLuns) {
    const auto lists = [](const std::string& children) {
        return parse_cluster_conf(
                   "<cluster name='c'><clusternodes>" + node("n", 1, children) +
                       "</clusternodes><fencedevices>"
                       "<fencedevice name='s' agent='fence_scsi' devices='/dev/a'/><fencedevice name='old' "
                       "agent='fence_scsi' devices='/dev/b'/>"
                       "</fencedevices></cluster>",
                   "f")
            .devices.size();
    };
    EXPECT_EQ(lists("<fence><method><device name='s'/></method></fence>"), 1U);
    EXPECT_EQ(lists(""), 2U);
}

TEST(ClusterConf, MistakesAreNamedWithTheirLine) {
    const auto unfence = [](const std::string& key) {
        return "<unfence><device name='s' key='" + key + "'/></unfence>";
    };
    EXPECT_THAT(conf_error(conf("<clusternode name='n'/>")), HasSubstr("f:3: node 'n' has no nodeid"));
    EXPECT_THAT(conf_error(conf(node("n", 0))), HasSubstr("f:3: nodeid '0'"));
    EXPECT_THAT(conf_error(conf(node("n", 1) + node("m", 1))), HasSubstr("f:4: duplicate nodeid 1"));
    EXPECT_THAT(conf_error(conf(node("n", 1) + node("N", 2))), HasSubstr("f:4: duplicate node name"));
    EXPECT_THAT(conf_error(conf(node("n", 1) + node("m", 2, unfence("80000000000a0001")))),
                HasSubstr("duplicate key"));
    EXPECT_THAT(conf_error(conf(node("n", 1, unfence("00")))), HasSubstr("f:3: key cannot be 0"));
    EXPECT_THAT(conf_error(conf(node("n", 1, unfence("1") + unfence("2")))), HasSubstr("two keys"));
    EXPECT_THAT(conf_error(conf(node("n", 1), "<cman cluster_id='70000'/>")), HasSubstr("f:1: cluster_id"));
    EXPECT_THAT(conf_error("<cib/>"), HasSubstr("not <cluster>"));
    std::string many;
    for (int id = 1; id <= 1025; ++id) many += node(formatted("n{}", id), id);
    EXPECT_THAT(conf_error(conf(many)), HasSubstr("limit of 1024"));
}

TEST(Nodes, ANameMustFitExactlyOne) {
    const Cluster cluster = parse_cluster_conf(conf(node("a.one.example", 1) + node("a.two.example", 2) +
                                                    node("1", 3) + node("10.0.0.4", 4) + node("b", 5)),
                                               "f");
    EXPECT_EQ(node_named(cluster, "A.Two.Example. ").id, 2U);
    EXPECT_EQ(node_named(cluster, "b.anywhere").id, 5U);
    EXPECT_THAT(error_of([&] { node_named(cluster, "a"); }), HasSubstr("ambiguous"));
    EXPECT_THAT(error_of([&] { node_named(cluster, "1"); }), HasSubstr("ambiguous"));
    for (const char* name : {"a.three.example", "10", "1.2.3.4", ""})
        EXPECT_EQ(find_node(cluster, name), nullptr) << name;
}

TEST(CorosyncConf, KeysFollowThePositionAndNotTheId) {
    const Cluster cluster = parse_corosync_conf(
        "\xEF\xBB\xBF# c\r\ntotem { # c\r\n\tcluster_name: mycluster \r\n}\r\nnodelist {\n node {\n "
        "ring0_addr: fe80::1\n"
        " nodeid: 7\n }\n node{\n name: two\n ring0_addr: 10.0.0.2\n }\n}\nquorum {\n node {\n name: no\n "
        "}\n}",
        "f", KeyValue::id);
    ASSERT_EQ(cluster.nodes.size(), 2U);
    EXPECT_THAT(node_named(cluster, "7").keys, ElementsAre(Key{0x6c9d0000}));
    EXPECT_EQ(node_named(cluster, "10.0.0.2").name, "two");
}

TEST(CorosyncConf, ASectionMayHaveAColon) {
    const Cluster cluster = parse_corosync_conf(
        "totem {\ncluster_name: mycluster\n}\nnodelist {\nnode: {\nname: a\n}\nnode {\nname: b\n}\n}", "f",
        KeyValue::id);
    EXPECT_THAT(node_named(cluster, "b").keys, ElementsAre(Key{0x6c9d0001}));
}

TEST(CorosyncConf, MistakesAreNamedWithTheirLine) {
    const auto error = [](const char* text) {
        return error_of([&] { parse_corosync_conf(text, "f", KeyValue::id); });
    };
    EXPECT_THAT(error("totem {\ncluster_name: a"), HasSubstr("f:2: section 'totem' is never closed"));
    EXPECT_THAT(error("\n}"), HasSubstr("f:2: this brace"));
    EXPECT_THAT(error("totem {\ncluster_name: \"a\"\n}"), HasSubstr("f:2: write the value bare"));
    EXPECT_THAT(error("totem {\ncluster_name:\u00a0a\n}"), HasSubstr("f:2: holds a no-break space"));
    EXPECT_THAT(error("totem { cluster_name: a }"), HasSubstr("f:1: expected"));
    EXPECT_THAT(error("totem {\n}"), HasSubstr("no cluster_name"));
    EXPECT_THAT(error("totem {\ncluster_name: a\n}"), HasSubstr("lists no nodes"));
}

TEST(LocalNode, EachClueGivesWayToThoseBeforeIt) {
    const Cluster cluster =
        parse_cluster_conf(conf(node("cmdline", 1) + node("file", 2) + node("cman", 3) +
                                node("mac", 4, "<com_info><eth mac='00:0C:29:AA:BB:CC '/></com_info>") +
                                node("host.example", 5) + node("address", 6, "<altname name='127.0.0.1'/>")),
                           "f");
    const sim::Sysfs files;
    std::optional<CmanStatus> cman;
    const auto local = [&] { return identify_local_node(cluster, files.sysroot(), cman, {}).name; };
    EXPECT_EQ(local(), "address");
    files.write("proc/sys/kernel/hostname", "HOST\n");
    EXPECT_EQ(local(), "host.example");
    files.write("sys/class/net/eth1/bonding_slave/perm_hwaddr", "00:0c:29:aa:bb:cc\n");
    EXPECT_EQ(local(), "mac");
    cman = parse_cman_status("Cluster Name: c\nCluster ID: 9\nNode name: cman\nNode Id: 3\n");
    EXPECT_EQ(local(), "cman");
    files.write("tmp/osr.nodeid", "2");
    EXPECT_EQ(local(), "file");
    files.write("proc/cmdline", "ro xnodeid=5 nodeid=1 quiet\n");
    EXPECT_EQ(local(), "cmdline");
    files.write("proc/cmdline", "nodeid=9\n");
    EXPECT_THAT(error_of(local), HasSubstr("has nodeid 9"));
}

TEST(Cman, IsAskedWhereItRuns) {
    const sim::Sysfs files;
    const auto program = files.write(
        "bin/cman_tool", "#!/bin/sh\necho \"Cluster Id: 22265\"; echo 'Node ID: 2'; test -e \"$0.up\"\n");
    std::filesystem::permissions(program, std::filesystem::perms::owner_all);
    const std::string path = std::getenv("PATH");
    setenv("PATH", files.path("bin").c_str(), 1);
    const NamedFiles named{
        files.write("cluster.conf", conf(node("one", 1) + node("two", 2), "")), {}, "/dev/null"};
    const auto key_of_two = [&] {
        return hex(parse_files(read_files(named, Cman::ask, {}), nullptr).node_list->nodes[1].keys.front());
    };
    EXPECT_EQ(key_of_two(), "d1720002");
    files.write("bin/cman_tool.up", "");
    EXPECT_EQ(key_of_two(), "56f90002");
    setenv("PATH", path.c_str(), 1);
}

TEST(FreezeGuard, FollowsLinksWithoutEnteringAClusterFileSystem) {
    const sim::Sysfs files;
    files.write("proc/self/mountinfo",
                formatted("1 0 8:1 / / rw - ext4 x rw\n2 1 8:2 / {0}/my\\040gfs rw shared:1 - gfs2 y rw\n"
                          "3 2 0:9 / {0}/my\\040gfs/tmp rw - tmpfs z rw\n",
                          files.root()));
    files.link("etc/cluster", "../my gfs/cluster");
    const FreezeGuard guard(files.sysroot());
    EXPECT_FALSE(guard.may_touch(files.path("etc/cluster/cluster.conf")));
    EXPECT_FALSE(guard.may_touch(files.path("my gfs/tmp/file")));
    EXPECT_TRUE(guard.may_touch(files.path("my gfs2/file")));
}

TEST(PublicFiles, AreReadOrRefusedForATrueReason) {
    const std::string folder = SHARED_DIR "/data/clusterconf/";
    if (list_directory(folder).empty()) GTEST_SKIP() << folder << " is absent";
    const std::map<std::string, std::string> refused = {
        {"osr-gfs-notok.conf", ":67: malformed XML"},
        {"osr-doctype-scsi-failover.conf", "'gfs-node3' has no nodeid"},
        {"rm-dependencies.conf", "<cluster> has no name"},
        {"rm-no-nodeid.conf", "'red' has no nodeid"},
        {"rm-duplicate-nodeid.conf", "duplicate nodeid 1"}};
    for (const std::string& name : list_directory(folder)) {
        if (!name.ends_with(".conf")) continue;
        const std::string text = read_file(folder + name, max_file_size);
        const std::string error = error_of([&] {
            name.starts_with("corosync") ? parse_corosync_conf(text, name, KeyValue::id)
                                         : parse_cluster_conf(text, name);
        });
        EXPECT_THAT(error, HasSubstr(refused.contains(name) ? refused.at(name) : "(no error)"));
    }
}

}  // namespace
}  // namespace sharedroot::test
