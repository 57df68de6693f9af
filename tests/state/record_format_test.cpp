// Add a file for each new format, and never edit an old one: releases must open what earlier ones stored.
#include "state/record_format.h"

#include <gmock/gmock.h>

#include "support/file.h"
#include "tools/scratch.h"

namespace sharedroot::test {
namespace {

using cluster::KeyValue;
using state::KnownNode;
using state::Record;
using testing::HasSubstr;

Record stored(const std::string& name) {
    return state::decode_record(read_file(SOURCE_DIR "/tests/state/" + name, mebibyte), name);
}

/// No member has its default.
Record full_record() {
    const cluster::DeviceList list{"vg1", "cluster.conf:4", true};
    const cluster::Node node{"n1",
                             "cluster.conf:3",
                             1,
                             {"alt"},
                             {"52:54:00:00:00:01"},
                             {"10.0.0.1"},
                             {Key{1}, Key{2}},
                             cluster::KeySource::cluster_conf,
                             {Key{3}},
                             {list},
                             false};
    const cluster::Configuration configuration{
        cluster::Cluster{"cluster.conf", "web", {node}, {list}, false, true, true},
        {"sysconfig", list, {"vg2"}, {Key{0x8000000000000000}}, false, KeyValue::hash, true, {"a warning"}},
        "frozen",
        {"cib.xml",
         "1:2 3 4.5",
         true,
         true,
         {list},
         {list},
         KeyValue::id,
         {{"r", "cib.xml:9", 7, true, {Key{4}}, true, "port"}},
         {"another"}}};
    return {"boot",
            true,
            Key{1},
            Key{5},
            {Key{6}},
            Key{7},
            true,
            state::CallersKeyValue{KeyValue::hash, KeyValue::id},
            false,
            "n1",
            1,
            {"iqn.a"},
            {{"naa.01", "/dev/sda"}},
            {{"/dev/sd.*", {"naa.01"}}},
            {"/dev/sdb"},
            {"/dev/sd.*"},
            {"naa.02"},
            {"naa.03"},
            {"naa.04"},
            {"naa.05"},
            {Key{}, Key{0x8000000000000000}},
            {{"n2", 2, KnownNode::Standing::split, {"alt2"}, {"old"}, {Key{8}}, {"iqn.b"}, 1, 2}},
            configuration};
}

TEST(RecordFormat, EveryMemberSurvives) {
    EXPECT_TRUE(state::decode_record(encode(full_record()), "f") == full_record());
    EXPECT_TRUE(state::decode_record(encode(Record{}), "f") == Record{});
}

TEST(RecordFormat, Format2OpensWhole) {
    EXPECT_TRUE(stored("record-format-2.json") == full_record());
}

TEST(RecordFormat, AFieldMayBeAbsentOrUnknown) {
    const Record record =
        state::decode_record(R"({"format": 2, "boot_id": "b", "key": "a", "later": 1})", "f");
    EXPECT_TRUE((record == Record{.boot_id = "b", .key = Key{0xa}}));
}

TEST(RecordFormat, Format1OpensWhole) {
    const std::string file = "/etc/cluster/cluster.conf";
    const KeySet keys{Key{0xd1720001}, Key{0x56f90001}};
    const cluster::Node node{.name = "node1",
                             .origin = file + ":3",
                             .id = 1,
                             .aliases = {"alt1"},
                             .keys = {Key{0xd1720001}, Key{0x56f90001}},
                             .devices = {{"vg1", file + ":4", true}}};
    const Record expected{
        .boot_id = "boot",
        .key = Key{0xd1720001},
        .aptpl = false,
        .node_name = "node1",
        .node_id = 1,
        .luns = {{"naa.01", "/dev/mapper/san1"}},
        .matches = {{"/dev/mapper/san.*", {"naa.01"}}},
        .device_lists = {"/dev/sdb"},
        .stopped_luns = {"naa.02"},
        .seen_keys = {Key{0xd1720001}, Key{0xd1720002}},
        .known_nodes = {{.name = "node1", .id = 1, .aliases = {"alt1"}, .keys = keys}},
        .configuration = cluster::Configuration{
            cluster::Cluster{file, "cluster66", {node}, {{"/dev/mapper/san.*", file + ":9"}}, false, true},
            {.file = "/etc/sysconfig/cluster",
             .volume_groups = {"vg2"},
             .foreign_keys = {Key{~0ULL}},
             .key_value = KeyValue::hash}}};
    EXPECT_EQ(encode(stored("record-format-1.json")), encode(expected));
}

// Release 0.1.0 wrote this one on n3, after n1 was fenced and taken out of corosync.conf.
TEST(RecordFormat, Format1KeepsTheKeysFromBeforeAnEdit) {
    const Record record = stored("record-format-1-from-a-cluster.json");
    EXPECT_EQ(record.key, Key{0xf9660002});
    EXPECT_EQ(record.key_by_hand, std::nullopt);
    EXPECT_EQ(record.node_id, 3U);
    EXPECT_EQ(record.luns.size(), 2U);
    EXPECT_TRUE(record.configuration->node_list->from_corosync);
    ASSERT_EQ(record.known_nodes.size(), 3U);
    EXPECT_EQ(record.known_nodes[0].keys, (KeySet{Key{0xf9660000}, Key{0xf9660001}}));
    EXPECT_EQ(record.known_nodes[2].name, "n1");
    EXPECT_EQ(record.known_nodes[2].standing, KnownNode::Standing::removed);
}

TEST(RecordFormat, DamageAndLaterFormatsAreRefused) {
    for (const std::string& text :
         {std::string(), std::string(R"({"format": 1, "boot_id": ""})"), std::string(R"({"format": 2})"),
          std::string(R"({"format": 2, "boot_id": "", "luns": 7})"), std::string(100000, '[')})
        EXPECT_THAT(error_of([&] { state::decode_record(text, "f"); }), HasSubstr("f: unusable record"));
    EXPECT_THAT(error_of([] { state::decode_record("{\"format\": 3}", "f"); }), HasSubstr("it has format 3"));
}

}  // namespace
}  // namespace sharedroot::test
