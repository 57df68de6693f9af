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
            const std::string_view prefix = name.starts_with("fail-count-") ? "fail-count-" : "last-failure-";
            if (!name.starts_with(prefix)) continue;
            const std::string_view rest = std::string_view(name).substr(prefix.size());
            const std::size_t hash = rest.find('#');
            const Reference subject = state.configuration.find(rest.substr(0, hash));
            if (subject.resource == none ||
                state.options.counts_per_operation != (hash != std::string_view::npos))
                continue;

            FailCount& entry = counts[index][count_key(state, subject)];
            if (prefix == "last-failure-") {
                entry.last = std::max<Time>(entry.last, parse_integer<std::uint32_t>(value).value_or(0));
                continue;
            }
            const Score count = std::max(0, parse_score(value).value_or(0));
            entry.count = add_scores(entry.count, count);
            entry.line = node.line_of(name);
            entry.from_start |= count == infinity && rest.ends_with("#start_0");
        }
        for (auto& [key, entry] : counts[index]) {
            const Time timeout = state.configuration.resources[key.first].failure_timeout;
            entry.expired = timeout > 0 && entry.last > 0 && state.cluster.now > entry.last + timeout;
        }
    }
    return counts;
}

}  // namespace sharedroot::policy
