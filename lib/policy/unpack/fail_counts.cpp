#include "policy/model/failures.h"
#include "policy/unpack/steps.h"
#include "support/text.h"

namespace sharedroot::policy {

std::pair<int, int> count_key(const ClusterState& state, Reference reference) {
    const Configuration& configuration = state.configuration;
    const bool unique = configuration.resources[configuration.top_of(reference.resource)].unique;
    return {reference.resource, unique ? reference.number : none};
}

FailCounts read_fail_counts(const ClusterState& state) {
    FailCounts counts(state.nodes.size());
    for (int index = 0; index < state.node_count(); ++index) {
        const Node& node = state.cluster.nodes[index];
        for (const auto& [name, value] : node.attributes) {
            const auto about = FailureAttribute::parse(name);
            // An upgraded cluster may still hold counts in the old form, and ignores them.
            if (!about || (state.dialect.counts_per_operation && about->operation.empty())) continue;
            const Reference subject = state.configuration.find(about->subject);
            if (subject.resource == none) continue;

            FailCount& entry = counts[index][count_key(state, subject)];
            if (!about->is_count) {
                entry.last = std::max<Time>(entry.last, parse_integer<std::uint32_t>(value).value_or(0));
                continue;
            }
            const Score count = std::max(0, parse_score(value).value_or(0));
            entry.count = add_scores(entry.count, count);
            entry.line = node.line_of(name);
            entry.from_start |= count == infinity && about->operation == operation_key(Verb::start, 0);
        }
        for (auto& [key, entry] : counts[index]) {
            const Time timeout = state.configuration.resources[key.first].failure_timeout;
            entry.expired = timeout > 0 && entry.last > 0 && state.cluster.now > entry.last + timeout;
        }
    }
    return counts;
}

/// A failure inside a container, or of a guest's connection, counts towards the container's threshold too. A
/// bundle's parts each answer for themselves.
void charge_containers(const ClusterState& state, FailCounts& counts) {
    for (auto& on_node : counts)
        for (const auto& [key, inside] : FailCounts::value_type(on_node)) {
            const Resource& resource = state.configuration.resources[key.first];
            if (resource.container == none || resource.bundle != none || inside.expired || inside.count == 0)
                continue;
            FailCount& outer = on_node[{resource.container, none}];
            if (outer.expired || outer.count == 0) outer = {.line = inside.line};
            outer.count = add_scores(outer.count, inside.count);
        }
}

}  // namespace sharedroot::policy
