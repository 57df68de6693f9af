#include "state/known_nodes.h"

#include <gmock/gmock.h>

#include "support/format.h"
#include "support/text.h"

namespace sharedroot::test {
namespace {

using Nodes = std::vector<std::pair<std::string, std::uint32_t>>;

/// What is known after these node lists, in which a node's key is its id: "NAME[KEYS]{FORMER NAMES}".
std::string after(const std::vector<Nodes>& lists) {
    std::vector<state::KnownNode> known;
    for (const Nodes& nodes : lists) {
        cluster::Cluster list;
        for (const auto& [name, id] : nodes)
            list.nodes.push_back({.name = name, .id = id, .keys = {Key{id}}});
        known = state::with_members(known, list);
        EXPECT_TRUE(state::with_members(known, list) == known);
    }
    std::vector<std::string> words;
    for (const state::KnownNode& node : known) {
        using enum state::KnownNode::Standing;
        const char* standing = node.standing == removed ? "removed " : node.standing == split ? "split " : "";
        words.push_back(
            formatted("{}{}[{}]{{{}}}", standing, node.name, hex(node.keys), joined(node.former_names)));
    }
    return joined(words, " ");
}

TEST(KnownNodes, ANodeIsFollowedThroughANewNameAndThenANewId) {
    EXPECT_EQ(after({{{"a", 1}}, {{"b", 1}}, {{"b", 2}}}), "b[1, 2]{1, a}");
}

TEST(KnownNodes, ARemovedNodeKeepsItsKeysAndGivesUpItsId) {
    EXPECT_EQ(after({{{"a", 1}, {"b", 2}}, {{"a", 1}}, {{"a", 1}, {"c", 2}}}),
              "a[1]{} c[2]{} removed b[2]{}");
}

TEST(KnownNodes, AMemberThatTakesAnothersIdDoesNotBecomeIt) {
    EXPECT_EQ(after({{{"a", 1}, {"b", 2}}, {{"b", 1}}}), "b[1, 2]{2} removed a[1]{}");
}

TEST(KnownNodes, NodesThatSwapNamesMayBeEither) {
    EXPECT_EQ(after({{{"a", 1}, {"b", 2}}, {{"b", 1}, {"a", 2}}}),
              "b[1]{2, a} a[2]{1, b} split a[1]{} split b[2]{}");
}

}  // namespace
}  // namespace sharedroot::test
