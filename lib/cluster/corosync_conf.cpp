#include "cluster/corosync_conf.h"

#include "cluster/keys.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::cluster {
namespace {

constexpr std::size_t max_depth = 16;

/// corosync would keep a quote or a comment as part of the value, and so hash it into every key.
std::string plain_value(std::string_view value, const std::string& origin) {
    if (value.empty() || value.find_first_of("#\"'") != std::string_view::npos)
        fail("{}: write the value bare: corosync knows no quotes, and no comments after a value", origin);
    return std::string(value);
}

void read_node_setting(Node& node, std::string_view name, std::string_view value, const std::string& origin) {
    if (name == "name") node.name = plain_value(value, origin);
    if (name == "nodeid") node.id = parse_node_id(value.substr(0, value.find('#')), origin);
    if (name.starts_with("ring") && name.ends_with("_addr"))
        node.aliases.insert(name == "ring0_addr" ? node.aliases.begin() : node.aliases.end(),
                            plain_value(value, origin));
}

}  // namespace

void visit_corosync_conf(std::string_view text, const std::string& file,
                         const std::function<void(const CorosyncLine&)>& visit) {
    std::vector<std::string_view> sections;
    int number = 0;
    for (const std::string_view raw : lines_of(without_bom(text))) {
        const std::string_view line = trimmed(raw), code = trimmed(line.substr(0, line.find('#')));
        ++number;
        if (code.empty()) continue;
        const std::string origin = formatted("{}:{}", file, number);
        refuse_invisible_characters(code, origin);
        if (code.ends_with('{')) {
            if (sections.size() == max_depth) fail("{}: sections nest deeper than {}", origin, max_depth);
            // corosync takes "node: {" for "node {".
            sections.push_back(trimmed(code.substr(0, code.find_first_of(":{"))));
            visit({.section = joined(sections, "."), .origin = origin});
        } else if (code == "}") {
            if (sections.empty()) fail("{}: this brace closes no section", origin);
            sections.pop_back();
        } else if (const auto colon = code.find(':'); colon < code.find_first_of("{}")) {
            const auto name = trimmed(line.substr(0, colon)), value = trimmed(line.substr(colon + 1));
            if (!name.empty()) visit({joined(sections, "."), name, value, origin});
        } else {
            fail("{}: expected 'name: value', 'section {{' or '}}' alone on the line", origin);
        }
    }
    if (!sections.empty()) fail("{}:{}: section '{}' is never closed", file, number, sections.back());
}

Cluster parse_corosync_conf(std::string_view text, const std::string& file, KeyValue scheme) {
    Cluster cluster{.file = file};
    visit_corosync_conf(text, file, [&](const CorosyncLine& line) {
        if (line.section == "totem" && line.name == "cluster_name")
            cluster.name = plain_value(line.value, line.origin);
        if (line.section != "nodelist.node") return;
        if (line.opens_section()) cluster.nodes.push_back({.origin = line.origin});
        read_node_setting(cluster.nodes.back(), line.name, line.value, line.origin);
    });
    if (cluster.name.empty()) fail("{}: totem has no cluster_name, which the keys are made from", file);

    for (std::size_t position = 0; position < cluster.nodes.size(); ++position) {
        Node& node = cluster.nodes[position];
        if (node.name.empty() && node.aliases.empty())
            fail("{}: this node has neither a name nor a ring address", node.origin);
        if (node.name.empty()) node.name = node.aliases.front();
        node.keys = {corosync_key(scheme, cluster.name, node.name, position)};
    }
    check_nodes(cluster);
    return cluster;
}

}  // namespace sharedroot::cluster
