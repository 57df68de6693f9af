#include "state/known_nodes.h"

#include <algorithm>
#include <utility>

#include "support/text.h"

namespace sharedroot::state {
namespace {

using Standing = KnownNode::Standing;

KnownNode as_listed(const cluster::Node& node) {
    KnownNode known{.name = node.name,
                    .id = node.id,
                    .aliases = {node.aliases.begin(), node.aliases.end()},
                    .keys = node.other_keys};
    known.keys.insert(node.keys.begin(), node.keys.end());
    return known;
}

void answer_to_names_of(KnownNode& heir, const KnownNode& earlier) {
    heir.former_names.insert(earlier.former_names.begin(), earlier.former_names.end());
    if (!equal_ignoring_case(earlier.name, heir.name)) heir.former_names.insert(lower_case(earlier.name));
    if (earlier.id && earlier.id != heir.id) heir.former_names.insert(std::to_string(*earlier.id));
}

}  // namespace

std::set<std::size_t> heirs_of(const KnownNode& node, const cluster::Cluster& cluster) {
    std::set<std::size_t> heirs, by_address;
    // Once a node has gone, its name, id and addresses are free for any other.
    if (node.standing == Standing::removed) return heirs;
    for (std::size_t i = 0; i < cluster.nodes.size(); ++i) {
        const cluster::Node& member = cluster.nodes[i];
        // A name that is left in a fence device's host list does not keep its node in the cluster.
        if (node.id && !member.id) continue;
        if (equal_ignoring_case(member.name, node.name) || (node.id && member.id == node.id)) heirs.insert(i);
        const auto is_known = [&](const std::string& alias) {
            return alias == node.name || node.aliases.contains(alias);
        };
        if (is_known(member.name) || std::ranges::any_of(member.aliases, is_known)) by_address.insert(i);
    }
    return heirs.empty() ? by_address : heirs;
}

std::vector<KnownNode> with_members(std::vector<KnownNode> known, const cluster::Cluster& cluster) {
    unsigned edits = 0;
    Names names;
    for (const KnownNode& node : known) {
        edits = std::max(edits, node.removed_at);
        if (node.standing == Standing::member) names.insert(lower_case(node.name));
    }
    std::vector<KnownNode> result, others;
    result.reserve(cluster.nodes.size());
    for (const cluster::Node& node : cluster.nodes) result.push_back(as_listed(node));

    std::map<std::size_t, unsigned> added_at;
    std::set<std::size_t> successors;
    unsigned now = edits;
    for (KnownNode& node : known) {
        std::set<std::size_t> heirs = heirs_of(node, cluster);
        // When a member keeps its name and takes this node's id, one of the two has gone, most likely this
        // one.
        if (heirs.size() == 1 && node.standing == Standing::member) {
            const std::string name = lower_case(result[*heirs.begin()].name);
            if (name != lower_case(node.name) && names.contains(name))
                successors.merge(std::exchange(heirs, {}));
        }
        // Of two that share out this node's name and id, one may be a new machine.
        if (heirs.size() > 1 && node.standing == Standing::member)
            successors.insert(heirs.begin(), heirs.end());
        for (const std::size_t heir : heirs) {
            if (node.standing == Standing::member) answer_to_names_of(result[heir], node);
            added_at[heir] = std::max(added_at[heir], node.added_at);
        }
        if (heirs.size() == 1) {
            result[*heirs.begin()].keys.insert(node.keys.begin(), node.keys.end());
            result[*heirs.begin()].initiators.insert(node.initiators.begin(), node.initiators.end());
            // A split node may as well have been the heir that has gone.
            if (node.standing != Standing::split) continue;
            heirs.clear();
        }
        if (heirs.empty() && node.standing != Standing::removed) node.removed_at = now = edits + 1;
        node.standing = heirs.empty() ? Standing::removed : Standing::split;
        others.push_back(std::move(node));
    }
    for (std::size_t i = 0; i < result.size(); ++i)
        result[i].added_at = added_at.contains(i) && !successors.contains(i) ? added_at[i] : now;
    std::ranges::move(others, std::back_inserter(result));
    return result;
}

void note_names_in_cib(std::vector<KnownNode>& known, const cluster::Cib& cib) {
    Names names;
    for (const KnownNode& node : known)
        if (node.standing == Standing::member && node.id) names.insert(lower_case(node.name));
    for (const cluster::CibNode& named : cib.nodes) {
        const auto member = std::ranges::find(known, named.id, &KnownNode::id);
        if (named.id && member != known.end() && member->standing == Standing::member &&
            !equal_ignoring_case(member->name, named.name) && names.contains(lower_case(named.name)))
            member->former_names.insert(lower_case(named.name));
    }
}

}  // namespace sharedroot::state
