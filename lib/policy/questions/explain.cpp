#include "policy/questions/explain.h"

#include "policy/questions/names.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

void find_leftover_moves(const Configuration& configuration, int resource, std::vector<Trap>& traps) {
    const std::vector<bool> tied = tied_tops(configuration, resource);
    for (const Location& location : configuration.locations) {
        const auto starts = [&](std::string_view prefix) { return location.id.starts_with(prefix); };
        if (tied[configuration.top_of(location.subject.resource)] &&
            (starts("cli-prefer-") || starts("cli-ban-") || starts("cli-standby-")))
            traps.push_back(
                {"leftover-move", formatted("{} (line {}) is left over from a move of {}, and holds until "
                                            "it is cleared with crm_resource -U",
                                            location.id, location.line,
                                            configuration.resources[location.subject.resource].id)});
    }
}

void find_overridden_limits(const Configuration& configuration, const std::vector<int>& primitives,
                            std::vector<Trap>& traps) {
    if (!configuration.options.start_failure_is_fatal.value || configuration.dialect.threshold_relocates)
        return;
    for (const int index : primitives) {
        const Resource& resource = configuration.resources[index];
        const Score threshold = resource.migration_threshold.value, cost = resource.failure_stickiness.value;
        const bool has_threshold = threshold > 1 && threshold < infinity;
        if (!has_threshold && (cost >= 0 || cost <= -infinity)) continue;
        traps.push_back(
            {"start-failure-is-fatal", formatted("start-failure-is-fatal is on, so one failed start bans a "
                                                 "node, whatever the {} of {} (line {})",
                                                 has_threshold ? "migration-threshold" : "failure stickiness",
                                                 has_threshold ? threshold : cost,
                                                 has_threshold ? resource.migration_threshold.line
                                                               : resource.failure_stickiness.line)});
        return;
    }
}

void find_native_stranding(const Plan& plan, const std::vector<int>& primitives, std::vector<Trap>& traps) {
    if (plan.state.mode.native) return;
    const Plan native = make_plan(plan.state.cluster, {.native = true});
    for (const int resource : primitives) {
        const std::size_t theirs = serving(native, resource).size();
        if (theirs >= serving(plan, resource).size()) continue;
        const std::string& id = plan.state.configuration.resources[resource].id;
        traps.push_back({"native-strands",
                         theirs == 0 ? formatted("{} itself would leave {} stopped ({}); see --native",
                                                 plan.state.dialect.name, id, why_stopped(native, resource))
                                     : formatted("{} itself would run only {} of {}; see --native",
                                                 plan.state.dialect.name, counted(theirs, "instance"), id)});
    }
}

}  // namespace

Explanation explain(const Plan& plan, int resource) {
    const Configuration& configuration = plan.state.configuration;
    const std::vector<int> primitives = primitives_of(configuration, resource);
    Explanation result{resource};
    for (const int primitive : primitives) {
        const auto& instances = plan.state.instances_of[primitive];
        result.instances.insert(result.instances.end(), instances.begin(), instances.end());
        if (!result.causes.empty() || !falls_short(plan, primitive)) continue;
        result.causes = chain_of_causes(plan, primitive);
        result.remedy = find_remedy(plan, result.causes);
    }
    find_leftover_moves(configuration, resource, result.traps);
    if (!configuration.options.fencing)
        result.traps.push_back({"no-fencing",
                                "fencing is off: after a node is lost it may run on two nodes at once, "
                                "and after a failed stop on none"});
    find_overridden_limits(configuration, primitives, result.traps);
    find_native_stranding(plan, primitives, result.traps);
    return result;
}

}  // namespace sharedroot::policy
