#include <tuple>

#include "policy/unpack/steps.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

/// To the managers, remote nodes that have never been seen have no attributes, and so all count as one site.
std::vector<int> sites_by(const ClusterState& state, std::string_view attribute) {
    const std::vector<Node>& nodes = state.cluster.nodes;
    std::map<std::string, int> first_with;
    std::vector<int> sites;
    sites.reserve(nodes.size());
    for (const Node& node : nodes) {
        const bool blank = node.is_remote() && !node.seen && !state.corrections.every_step_safe &&
                           node.connection != none &&
                           state.configuration.resources[node.connection].bundle == none;
        sites.push_back(first_with.emplace(blank ? "" : lower_case(node.attribute(attribute)), sites.size())
                            .first->second);
    }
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
    const Order* order = state.implied_orders.emplace_back(new Order{.line = resource.line}).get();
    for (std::size_t i = 1; i < group.children.size(); ++i) {
        const int member = group.children[i], before = group.children[i - 1];
        if (resource.colocated)
            add_colocation(state, {.dependant = member,
                                   .primary = before,
                                   .influence = state.instances[member].resource->critical,
                                   .line = resource.line,
                                   .implied = true});
        if (resource.ordered) state.orders.push_back({{before}, member, order, InstanceOrder::Source::group});
    }
}

/// What runs inside another resource runs with it and after it. A bundle's connection only prefers that,
/// since the container's host may be a remote node, on which no connection can run.
void relate_to_container(ClusterState& state, int index) {
    constexpr Score nested_preference = 10'000;
    const Resource& resource = *state.instances[index].resource;
    if (resource.container == none || !state.instances[index].managed ||
        state.node_inside(resource) != none || state.instances_of[resource.container].empty())
        return;
    const int container = state.sole(resource.container);
    add_colocation(state, {.dependant = index,
                           .primary = container,
                           .score = resource.may_nest ? nested_preference : infinity,
                           .line = resource.line,
                           .implied = true});
    const Order* order = state.implied_orders.emplace_back(new Order{.line = resource.line}).get();
    state.orders.push_back({{container}, index, order});
}

}  // namespace

void sort_by_partner(const ClusterState& state, std::vector<int>& colocations,
                     int InstanceColocation::*partner) {
    if (colocations.size() < 2) return;
    std::ranges::stable_sort(colocations, {}, [&](int colocation) {
        const Resource& other = *state.instances[state.colocations[colocation].*partner].resource;
        return std::tuple(-other.priority, -static_cast<int>(other.kind), !other.promotable,
                          std::string_view(other.id));
    });
}

int ClusterState::node_inside(const Resource& resource) const {
    if (resource.container == none || resource.remote_node != none) return none;
    for (int node = 0; node < node_count(); ++node)
        if (const int connection = cluster.nodes[node].connection;
            connection != none && (connection == resource.container ||
                                   configuration.resources[connection].container == resource.container))
            return node;
    return none;
}

void relate_instances(ClusterState& state) {
    std::map<std::string_view, int> site_indices{{"", 0}};
    state.sites.push_back(sites_by(state, "#uname"));
    for (const Colocation& constraint : state.configuration.colocations) {
        const auto [sites, added] = site_indices.emplace(constraint.node_attribute, state.sites.size());
        if (added) state.sites.push_back(sites_by(state, constraint.node_attribute));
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
    for (int index = 0; index < std::ssize(state.instances); ++index) relate_to_container(state, index);
    for (Instance& instance : state.instances) {
        // Of two colocations with one partner, the later is heard first, unless older managers have handed
        // them down.
        if (instance.is(Resource::Kind::primitive) || state.dialect.instances_inherit_all)
            std::ranges::reverse(instance.with_primaries);
        std::ranges::reverse(instance.with_dependants);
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
