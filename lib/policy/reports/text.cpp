#include "support/text.h"

#include "policy/reports/reports.h"
#include "policy/transition/reasons.h"
#include "support/format.h"

namespace sharedroot::policy {
namespace {

using Rows = std::vector<std::pair<std::string, std::string>>;

void add_section(std::string& text, std::string_view title, const Rows& rows) {
    if (rows.empty()) return;
    constexpr std::size_t widest = 60;
    std::size_t width = 0;
    for (const auto& row : rows) width = std::max(width, std::min(widest, row.first.size()));
    text += formatted("{}{}\n", text.empty() ? "" : "\n", title);
    for (const auto& [left, right] : rows)
        text += formatted("  {:<{}}  {}\n", printable(left), width, printable(right));
}

std::string why_stopped(const Plan& plan, int resource) {
    const auto& items = plan.situation.items_of[resource];
    if (items.empty()) return "its clone has no instances";
    for (const Step& step : plan.transition.blocked)
        if (step.action == Step::Action::start && plan.situation.items[step.item].resource_index == resource)
            return step.reason;
    return why_not_here(plan.situation, plan.assignment, items.front());
}

std::string whereabouts(const Plan& plan, int resource) {
    std::vector<std::string> nodes;
    for (const Presence& site : placement_of(plan, resource))
        nodes.push_back(plan.situation.cluster.nodes[site.node].name + (site.promoted ? " (promoted)" : ""));
    return nodes.empty() ? "STOPPED: " + why_stopped(plan, resource) : joined(nodes);
}

}  // namespace

std::vector<Presence> placement_of(const Plan& plan, int resource) {
    std::vector<Presence> sites;
    for (const int item : plan.situation.items_of[resource])
        sites.insert(sites.end(), plan.transition.placement[item].begin(),
                     plan.transition.placement[item].end());
    std::ranges::sort(sites, {}, [&](const Presence& site) {
        return std::pair(std::string_view(plan.situation.cluster.nodes[site.node].name), !site.promoted);
    });
    return sites;
}

std::string describe(const Situation& situation, const Step& step) {
    const std::string& node = situation.cluster.nodes[step.node].name;
    if (step.item == none) return formatted("{} {}", name_of(step.action), node);
    return formatted("{} {} {} {}", name_of(step.action), situation.name_of(step.item),
                     step.action == Step::Action::migrate ? "to" : "on", node);
}

std::string plan_as_text(const Plan& plan) {
    Rows steps, blocked, placement;
    for (const Step& step : plan.transition.steps)
        steps.emplace_back(formatted("{:>2}  {}", step.wave, describe(plan.situation, step)), step.reason);
    for (const Step& step : plan.transition.blocked)
        blocked.emplace_back(describe(plan.situation, step), step.reason);
    const auto& resources = plan.situation.configuration.resources;
    for (int i = 0; i < std::ssize(resources); ++i)
        if (resources[i].kind == Resource::Kind::primitive && !resources[i].orphan)
            placement.emplace_back(resources[i].id, whereabouts(plan, i));

    std::string text = steps.empty() ? "No actions.\n" : "";
    add_section(text, "Actions (those with the same number can run together)", steps);
    add_section(text, "Blocked", blocked);
    add_section(text, "Placement", placement);
    if (!plan.proven_best && !plan.situation.mode.native)
        text += "\nA placement that runs more has not been ruled out.\n";
    return text;
}

}  // namespace sharedroot::policy
