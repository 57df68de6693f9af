#include <tuple>

#include "policy/unpack/steps.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

std::vector<int> sites_by(const std::vector<Node>& nodes, std::string_view attribute) {
    std::map<std::string, int> first_with;
    std::vector<int> sites;
    sites.reserve(nodes.size());
    for (const Node& node : nodes)
        sites.push_back(
            first_with.emplace(lower_case(node.attribute(attribute)), sites.size()).first->second);
    return sites;
}

void add_colocation(ClusterState& state, const InstanceColocation& colocation) {
    if (colocation.dependant == none || colocation.primary == none) return;
    const int index = static_cast<int>(state.colocations.size());
    state.instances[colocation.dependant].with_primaries.push_back(index);
    state.instances[colocation.primary].with_dependants.push_back(index);
    state.colocations.push_back(colocation);
}

void relate_members(ClusterState& state, const Instance& group) {
    const Resource& resource = *group.resource;
    const Order* order = state.group_orders.emplace_back(new Order{.line = resource.line}).get();
    for (std::size_t i = 1; i < group.children.size(); ++i) {
        const int member = group.children[i], before = group.children[i - 1];
        if (resource.colocated)
            add_colocation(state, {.dependant = member,
                                   .primary = before,
                                   .influence = state.instances[member].resource->critical,
                                   .line = resource.line});
        if (resource.ordered) state.orders.push_back({{before}, member, order});
    }
}

/// The more important partner is heard first: by priority, clones before groups before primitives, then id.
void sort_by_partner(const ClusterState& state, std::vector<int>& colocations,
                     int InstanceColocation::*partner) {
    if (colocations.size() < 2) return;
    std::ranges::stable_sort(colocations, {}, [&](int colocation) {
        const Resource& other = *state.instances[state.colocations[colocation].*partner].resource;
        return std::tuple(-other.priority, -static_cast<int>(other.kind), !other.promotable,
                          std::string_view(other.id));
    });
}

}  // namespace

void relate_instances(ClusterState& state) {
    std::map<std::string_view, int> site_indices{{"", 0}};
    state.sites.push_back(sites_by(state.cluster.nodes, "#uname"));
    for (const Colocation& constraint : state.configuration.colocations) {
        const auto [sites, added] = site_indices.emplace(constraint.node_attribute, state.sites.size());
        if (added) state.sites.push_back(sites_by(state.cluster.nodes, constraint.node_attribute));
        InstanceColocation colocation{instance_named(state, constraint.dependant),
                                      instance_named(state, constraint.primary),
                                      constraint.score,
                                      constraint.dependant_role,
                                      constraint.primary_role,
                                      sites->second,
                                      constraint.influence,
                                      constraint.mutual,
                                      constraint.line};
        add_colocation(state, colocation);
        std::swap(colocation.dependant, colocation.primary);
        if (colocation.mutual) add_colocation(state, colocation);
    }
    for (const Instance& instance : state.instances)
        if (instance.is(Resource::Kind::group)) relate_members(state, instance);
    for (Instance& instance : state.instances) {
        sort_by_partner(state, instance.with_primaries, &InstanceColocation::primary);
        sort_by_partner(state, instance.with_dependants, &InstanceColocation::dependant);
    }
    for (const Order& order : state.configuration.orders) {
        InstanceOrder link{.then = instance_named(state, order.then), .order = &order};
        for (const Reference first : order.first)
            if (const int instance = instance_named(state, first); instance != none)
                link.first.push_back(instance);
        if (link.then != none && !link.first.empty()) state.orders.push_back(std::move(link));
    }
}

}  // namespace sharedroot::policy
