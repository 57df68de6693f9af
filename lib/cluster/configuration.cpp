#include "cluster/configuration.h"

#include <algorithm>
#include <functional>
#include <map>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::cluster {
namespace {

bool is_short_form(std::string_view brief, std::string_view full) {
    return !is_address(full) && equal_ignoring_case(brief, full.substr(0, full.find('.')));
}

template <class Test>
bool any_name(const Node& node, const Test& test) {
    return test(node.name) || std::ranges::any_of(node.aliases, test);
}

template <class Value>
void claim(std::map<Value, const Node*>& owners, const Value& value, const Node& node,
           const std::string& what) {
    const Node* owner = owners.emplace(value, &node).first->second;
    if (owner != &node)
        fail("{}: duplicate {}: node '{}' shares it with '{}' at {}", node.origin, what, node.name,
             owner->name, owner->origin);
}

}  // namespace

KeyValue parse_key_value(const std::string& word) {
    if (equal_ignoring_case(word, "id")) return KeyValue::id;
    if (equal_ignoring_case(word, "hash")) return KeyValue::hash;
    fail("key_value has to be 'id' or 'hash', not '{}'", word);
}

std::vector<std::string> warnings_of(const Configuration& configuration) {
    std::vector<std::string> warnings = configuration.sysconfig.warnings;
    warnings.insert(warnings.end(), configuration.cib.warnings.begin(), configuration.cib.warnings.end());
    return warnings;
}

bool is_our_agent(std::string_view name) {
    return name == "fence_scsi" || name == "fence_mpath" || name == "fence_scsi_sharedroot";
}

bool is_address(std::string_view name) {
    return name.find(':') != std::string_view::npos ||
           name.find_first_not_of("0123456789.") == std::string_view::npos;
}

bool Node::has_key(Key key) const {
    return std::ranges::count(keys, key) > 0;
}

const std::string* host_name_of(const Node& node) {
    if (!is_address(node.name)) return &node.name;
    const auto found = std::ranges::find_if_not(node.aliases, is_address);
    return found == node.aliases.end() ? nullptr : &*found;
}

const Node* find_node(const Cluster& cluster, std::string_view name) {
    name = trimmed(name);
    if (name.ends_with('.')) name.remove_suffix(1);
    const auto id = parse_integer<std::uint32_t>(name);
    const std::function<bool(const Node&)> exactly = [&](const Node& node) {
        return (id && node.id == id) ||
               any_name(node, [&](std::string_view own) { return equal_ignoring_case(own, name); });
    };
    const std::function<bool(const Node&)> without_domain = [&](const Node& node) {
        return any_name(
            node, [&](std::string_view own) { return is_short_form(name, own) || is_short_form(own, name); });
    };
    for (const auto& matches : {exactly, without_domain}) {
        const Node* found = nullptr;
        for (const Node& node : cluster.nodes) {
            if (!matches(node)) continue;
            if (found)
                fail("{}: '{}' is ambiguous: it fits both '{}' and '{}'", cluster.file, name, found->name,
                     node.name);
            found = &node;
        }
        if (found) return found;
    }
    return nullptr;
}

const Node& node_named(const Cluster& cluster, std::string_view name) {
    if (const Node* node = find_node(cluster, name)) return *node;
    constexpr std::size_t most_shown = 16;
    std::vector<std::string> names;
    for (const Node& node : cluster.nodes)
        if (names.size() <= most_shown) names.push_back(names.size() < most_shown ? node.name : "...");
    fail("{}: unknown node '{}'; the nodes are {}", cluster.file, name, joined(names));
}

const Node* owner_of(const Cluster& cluster, Key key) {
    for (const Node& node : cluster.nodes)
        for (const Key own : node.keys)
            if (key == own || key == trial_key(own)) return &node;
    return nullptr;
}

void check_nodes(const Cluster& cluster) {
    if (cluster.nodes.empty()) fail("{}: lists no nodes", cluster.file);
    if (cluster.nodes.size() > max_nodes)
        fail("{}: lists more nodes than the limit of {}", cluster.file, max_nodes);
    std::map<std::string, const Node*> names;
    std::map<std::uint32_t, const Node*> ids;
    std::map<Key, const Node*> keys;
    for (const Node& node : cluster.nodes) {
        claim(names, lower_case(node.name), node, "node name");
        if (node.id) claim(ids, *node.id, node, formatted("nodeid {}", *node.id));
        for (const Key key : with_trial_keys(node.keys)) claim(keys, key, node, "key " + hex(key));
    }
}

std::uint32_t parse_node_id(std::string_view text, const std::string& origin) {
    const auto id = parse_integer<std::uint32_t>(trimmed(text));
    if (!id || *id == 0) fail("{}: nodeid '{}' is not a positive number", origin, text);
    return *id;
}

}  // namespace sharedroot::cluster
