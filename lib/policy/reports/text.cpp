#include "support/text.h"

#include "policy/questions/causes.h"
#include "policy/questions/names.h"
#include "policy/reports/reports.h"
#include "policy/reports/table.h"
#include "support/format.h"

namespace sharedroot::policy {

std::string describe(const ClusterState& state, const Step& step) {
    const std::string& node = state.cluster.nodes[step.node].name;
    if (step.instance == none) return formatted("{} {}", name_of(step.action), node);
    return formatted("{} {} {} {}", name_of(step.action), state.name_of(step.instance),
                     step.action == Step::Action::migrate ? "to" : "on", node);
}

std::string plan_as_text(const Plan& plan, const StorageFindings& storage, const Shortfall& shortfall) {
    const Cluster& cluster = plan.state.cluster;
    Rows access, steps, blocked, placement;
    for (const StorageFinding& finding : storage)
        access.push_back({cluster.nodes[finding.node].name,
                          finding.fenced() ? "is fenced: it has no key on any LUN" : finding.access});
    for (const Step& step : plan.transition.steps)
        steps.push_back({formatted("{:>2}  {}", step.wave, describe(plan.state, step)), step.reason});
    for (const Step& step : plan.transition.blocked)
        blocked.push_back({describe(plan.state, step), step.reason});
    for (const int resource : services_of(*cluster.configuration)) {
        const Sites sites = placement_of(plan, resource);
        placement.push_back(
            {cluster.configuration->resources[resource].id,
             sites.empty() ? "STOPPED: " + why_stopped(plan, resource) : joined(site_names(cluster, sites))});
    }

    std::string text;
    add_section(text, "Storage", access);
    if (steps.empty()) add_paragraph(text, "No actions.");
    add_section(text, "Actions (those with the same number can run together)", steps);
    add_section(text, "Blocked", blocked);
    add_section(text, "Placement", placement);
    Rows native;
    for (const Shortfall::Loss& loss : shortfall.losses) native.push_back({loss.text});
    if (!native.empty()) native.push_back({advice_for(shortfall)});
    add_section(text, "The cluster will not do this by itself", native);
    if (!plan.proven_best && !plan.state.mode.native)
        add_paragraph(text, "A placement that runs more has not been ruled out.");
    return text;
}

}  // namespace sharedroot::policy
