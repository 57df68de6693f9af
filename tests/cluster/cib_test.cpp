#include "cluster/cib.h"

#include <gmock/gmock.h>

#include "cluster/corosync_conf.h"
#include "cluster/nodes.h"
#include "support/file.h"
#include "support/text.h"
#include "tools/scratch.h"

namespace sharedroot::test {
namespace {

using namespace cluster;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Cib parse(const std::string& text) {
    return parse_cib([&](xml::Handler& handler) { xml::stream_text(text, "cib", handler); }, "cib");
}

Cib with_resources(const std::string& resources, const std::string& nodes = "") {
    return parse("<cib><configuration><nodes>" + nodes + "</nodes><resources>" + resources +
                 "</resources></configuration></cib>");
}

std::string pair(const std::string& name, const std::string& value) {
    return formatted("<nvpair name='{}' value='{}'/>", name, value);
}

std::string device(const std::string& agent, const std::string& pairs, const std::string& more = "") {
    return formatted(
        "<primitive class='stonith' type='{}'><instance_attributes>{}</instance_attributes>{}</primitive>",
        agent, pairs, more);
}

/// "NAME=KEY NAME=KEY", for the cluster of n1 and n2.
std::string keys(const Cib& cib, KeyValue scheme = KeyValue::id, const std::string& second = "name: n2") {
    Cluster list = parse_corosync_conf(
        "totem {\ncluster_name: mycluster\n}\nnodelist {\nnode {\nname: n1\nnodeid: 1\n}\nnode {\n" + second +
            "\nnodeid: 2\n}\n}",
        "f", KeyValue::id);
    list.from_corosync = true;
    std::vector<std::string> words;
    const Cluster all = cluster_of({.node_list = list, .cib = cib}, scheme).value();
    words.reserve(all.nodes.size());
    for (const Node& node : all.nodes)
        words.push_back(node.name + '=' + (node.keys.empty() ? "" : hex(node.keys.front())));
    return joined(words, " ");
}

TEST(Cib, TheMapGivesKeysOnlyWhereTheAgentIsSentThemAsKeys) {
    const std::string map = pair("pcmk_host_map", "N1:0xA; n2=b");
    EXPECT_EQ(keys(with_resources(device("fence_mpath", map))), "n1=a n2=b");
    EXPECT_EQ(keys(with_resources(device("fence_scsi", map + pair("pcmk_host_argument", "key")))),
              "n1=a n2=b");
    EXPECT_EQ(keys(with_resources(device("fence_scsi", map))), "n1=6c9d0000 n2=6c9d0001");
    EXPECT_EQ(keys(with_resources(device("fence_ipmilan", map))), "n1=6c9d0000 n2=6c9d0001");
}

TEST(Cib, ADevicesKeyIsThatOfTheOneNodeThatItFences) {
    const std::string first = device("fence_mpath", pair("key", "7") + pair("pcmk_host_list", "n1"));
    EXPECT_EQ(keys(with_resources(first + "<group>" +
                                  device("fence_mpath", pair("plug", "8") + pair("pcmk_host_list", "n2")) +
                                  "</group>")),
              "n1=7 n2=8");
    EXPECT_EQ(keys(with_resources(device("fence_scsi", pair("key", "7") + pair("pcmk_host_list", "n1,n2")))),
              "n1=6c9d0000 n2=6c9d0001");
}

TEST(Cib, RemoteNodesAndListedNamesAreNodes) {
    const Cib cib =
        with_resources(device("fence_scsi", pair("pcmk_host_list", "n1 n2 node1")) +
                           "<primitive id='node2' class='ocf' provider='pacemaker' type='remote'/>"
                           "<primitive class='ocf' type='VirtualDomain'><meta_attributes>" +
                           pair("remote-node", "guest") + "</meta_attributes></primitive>",
                       "<node id='9' uname='long-gone'/>");
    EXPECT_EQ(keys(cib), "n1=6c9d0000 n2=6c9d0001 node2= guest= node1=");
    EXPECT_THAT(keys(cib, KeyValue::hash),
                testing::AllOf(HasSubstr("node2=6c9d7888"), HasSubstr("node1=6c9d1645")));
}

TEST(Cib, ANodeThatCorosyncKnowsByAddressGoesByItsHostName) {
    const Cib cib = with_resources(device("fence_mpath", pair("pcmk_host_map", "n1:1;two:2")),
                                   "<node id='2' uname='two'/>");
    EXPECT_EQ(keys(cib, KeyValue::id, "ring0_addr: 10.0.0.2"), "n1=1 10.0.0.2=2");
}

TEST(Cib, TemplatesReferencesAndScoresWorkAsInPacemaker) {
    const Cib cib = with_resources(
        "<primitive template='t'><instance_attributes score='1'>" + pair("devices", "/dev/low") +
        "</instance_attributes><instance_attributes id-ref='high'/></primitive>"
        "<template id='t' class='stonith' type='fence_scsi'><instance_attributes>" +
        pair("key_value", "hash") + pair("devices", "/dev/template") +
        "</instance_attributes></template>"
        "<primitive class='stonith' type='fence_other'><instance_attributes id='high' score='INFINITY'>" +
        pair("devices", "/dev/high") + pair("passwd", "s3cret") + "</instance_attributes></primitive>");
    EXPECT_THAT(cib.devices, ElementsAre(DeviceList{"/dev/high", "cib:1"}));
    EXPECT_EQ(cib.key_value, KeyValue::hash);
    EXPECT_THAT(cib.warnings, IsEmpty());
}

TEST(Cib, AStoppedDeviceCountsOnlyIfThereIsNoOther) {
    const std::string stopped =
        device("fence_mpath", pair("pcmk_host_map", "n1:1;n2:2"),
               "<meta_attributes>" + pair("target-role", "Stopped") + "</meta_attributes>");
    EXPECT_EQ(keys(with_resources(stopped)), "n1=1 n2=2");
    EXPECT_EQ(keys(with_resources(stopped + device("fence_scsi", ""))), "n1=6c9d0000 n2=6c9d0001");
}

TEST(Cib, ADeviceIsStoppedWithItsGroupOrClone) {
    const std::string old = device("fence_mpath", pair("pcmk_host_map", "n1:1;n2:2"));
    const std::string stopped = "<meta_attributes>" + pair("target-role", "Stopped") + "</meta_attributes>";
    const std::string current = device("fence_scsi", ""), derived = "n1=6c9d0000 n2=6c9d0001";
    EXPECT_EQ(keys(with_resources(current + "<group>" + old + stopped + "</group>")), derived);
    EXPECT_EQ(keys(with_resources("<clone>" + stopped + "<group>" + old + "</group></clone>" + current)),
              derived);
    const std::string sibling = "<primitive class='ocf'>" + stopped + "</primitive>";
    EXPECT_EQ(keys(with_resources(current + "<group>" + old + sibling + "</group>")), "n1=1 n2=2");
}

TEST(Cib, WhatCannotBeUnderstoodIsLeftOutAndNamed) {
    const Cib cib = with_resources(
        device("fence_mpath", pair("pcmk_host_map", "n1:zz;n2:2"),
               "<instance_attributes><rule/>" + pair("devices", "/dev/sdb") + "</instance_attributes>"));
    EXPECT_THAT(cib.warnings,
                ElementsAre(HasSubstr("'devices' depends on a rule"), HasSubstr("cib:1: key 'zz'")));
    EXPECT_THAT(cib.devices, IsEmpty());
    EXPECT_EQ(keys(cib), "n1=6c9d0000 n2=2");
    EXPECT_THAT(error_of([] { parse("<cluster/>"); }), HasSubstr("not <cib>"));
}

TEST(Cib, NothingAfterTheResourcesIsRead) {
    const std::string head = "<cib><configuration><nodes/><resources>" +
                             device("fence_scsi", pair("devices", "/dev/a")) + "</resources>";
    EXPECT_EQ(parse(head + std::string(mebibyte, ' ') + "<<< not XML").devices.size(), 1U);
}

}  // namespace
}  // namespace sharedroot::test
