#include "policy/questions/service.h"

#include "policy/questions/names.h"

namespace sharedroot::policy {
namespace {

template <class Test>
Sites sites_where(const Plan& plan, int resource, const Test& counts) {
    Sites sites;
    for (const int instance : instances_serving(plan.state, resource))
        for (const Presence& site : plan.transition.placement[instance])
            if (counts(plan.state.instances[instance], plan.transition.nodes[site.node]))
                sites.push_back(site);
    std::ranges::sort(sites, {}, [&](const Presence& site) {
        return std::pair(std::string_view(plan.state.cluster.nodes[site.node].name), !site.promoted);
    });
    return sites;
}

}  // namespace

const std::vector<int>& instances_serving(const ClusterState& state, int resource) {
    const bool is_bundle = state.configuration.resources[resource].kind == Resource::Kind::bundle;
    return is_bundle ? state.instances[state.sole(resource)].children : state.instances_of[resource];
}

Sites placement_of(const Plan& plan, int resource) {
    return sites_where(plan, resource, [](const Instance&, const NodeState&) { return true; });
}

Sites serving(const Plan& plan, int resource) {
    return sites_where(plan, resource, [](const Instance& instance, const NodeState& node) {
        return node.online && !node.unclean && (instance.managed || !instance.failed);
    });
}

bool includes_node(const Sites& sites, int node) {
    return std::ranges::count(sites, node, &Presence::node) > 0;
}

bool any_promoted(const Sites& sites) {
    return std::ranges::any_of(sites, &Presence::promoted);
}

Presence foremost(const Sites& sites) {
    return any_promoted(sites) ? *std::ranges::find_if(sites, &Presence::promoted) : sites.front();
}

std::vector<std::string> site_names(const Cluster& cluster, const Sites& sites) {
    std::vector<std::string> names;
    names.reserve(sites.size());
    for (const Presence& site : sites)
        names.push_back(cluster.nodes[site.node].name + (site.promoted ? " (promoted)" : ""));
    return names;
}

std::vector<std::string> set_back(const Plan& before, const Plan& after) {
    std::vector<std::string> ids;
    for (const int resource : services_of(before.state.configuration))
        if (serving(after, resource).size() < serving(before, resource).size())
            ids.push_back(before.state.configuration.resources[resource].id);
    return ids;
}

}  // namespace sharedroot::policy
