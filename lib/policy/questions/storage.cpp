#include "policy/questions/storage.h"

#include <set>
#include <utility>

#include "policy/questions/what_if.h"
#include "support/format.h"

namespace sharedroot::policy {
namespace {

using Action = Step::Action;

/// By step: why it must wait; empty if it need not.
std::vector<std::string> obstacles(const Plan& plan, const StorageFindings& findings) {
    // With fencing off the plan waits for no one, yet what ran on a lost node may still write from there.
    Cluster wary = plan.state.cluster;
    own_configuration(wary).options.fencing = true;
    const ClusterState before = unpack(wary, {});
    const std::vector<Step>& steps = plan.transition.steps;
    std::vector<std::string> reasons(steps.size());
    for (const StorageFinding& finding : findings) {
        if (finding.fenced() || !before.nodes[finding.node].unclean) continue;
        if (!plan.state.options.fencing && plan.state.nodes[finding.node].online) continue;
        std::set<int> ran_there;
        for (const Instance& instance : before.instances)
            if (instance.active_on(finding.node) && !plan.state.options.fencing)
                ran_there.insert(instance.resource_index);
        std::vector<bool> depends(steps.size());
        for (std::size_t i = 0; i < steps.size(); ++i) {
            const Step& step = steps[i];
            const bool takes_over = (step.action == Action::start || step.action == Action::promote) &&
                                    ran_there.contains(plan.state.instances[step.instance].resource_index);
            const bool waits =
                takes_over || std::ranges::any_of(step.after, [&](int other) { return depends[other]; });
            depends[i] = waits || (step.action == Action::fence && step.node == finding.node);
            if (waits && step.action != Action::fence)
                reasons[i] += formatted("{}{} {}", reasons[i].empty() ? "" : "; ",
                                        wary.nodes[finding.node].name, finding.access);
        }
    }
    return reasons;
}

/// Takes a step's result out of the placement.
void undo(Plan& plan, const Step& step) {
    if (step.instance == none) return;
    std::vector<Presence>& sites = plan.transition.placement[step.instance];
    const auto is_here = [&](const Presence& site) { return site.node == step.node; };
    if (step.action == Action::start || step.action == Action::migrate) std::erase_if(sites, is_here);
    if (step.action == Action::stop || step.action == Action::clean_up) sites.push_back({step.node});
    for (Presence& site : sites)
        if (is_here(site)) site.promoted = step.action == Action::demote;
}

}  // namespace

std::vector<std::string> credit_fences(Cluster& cluster, const StorageFindings& findings) {
    std::vector<std::string> warnings;
    for (const StorageFinding& finding : findings) {
        if (!finding.fenced()) continue;
        // It keeps its vote: a node that is cut off from the disks may still be a member.
        if (const Node& node = cluster.nodes[finding.node]; node.member)
            warnings.push_back(formatted("{} is up in {}, but has no key on any LUN, so it counts as fenced",
                                         node.name, cluster.configuration->file));
        confirm_fenced(cluster.nodes[finding.node]);
    }
    return warnings;
}

void hold_back(Plan& plan, const StorageFindings& findings) {
    const std::vector<std::string> reasons = obstacles(plan, findings);
    std::vector<Step> steps = std::exchange(plan.transition.steps, {});
    for (std::size_t i = steps.size(); i-- > 0;)
        if (!reasons[i].empty()) undo(plan, steps[i]);

    std::vector<int> position(steps.size(), none);
    for (std::size_t i = 0; i < steps.size(); ++i) {
        Step& step = steps[i];
        for (int& other : step.after) other = position[other];
        std::erase(step.after, none);
        if (reasons[i].empty()) {
            position[i] = static_cast<int>(plan.transition.steps.size());
            plan.transition.steps.push_back(std::move(step));
        } else if (step.instance != none) {
            plan.transition.blocked.push_back({step.action, step.instance, step.node, {}, reasons[i]});
        }
    }
}

}  // namespace sharedroot::policy
