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

void add_tie(Situation& situation, const Tie& tie) {
    if (tie.dependant == none || tie.primary == none) return;
    const int index = static_cast<int>(situation.ties.size());
    situation.items[tie.dependant].leads.push_back(index);
    situation.items[tie.primary].followers.push_back(index);
    situation.ties.push_back(tie);
}

void relate_members(Situation& situation, const Item& group) {
    const Resource& resource = *group.resource;
    const Order* order = situation.group_orders.emplace_back(new Order{.line = resource.line}).get();
    for (std::size_t i = 1; i < group.children.size(); ++i) {
        const int member = group.children[i], before = group.children[i - 1];
        if (resource.colocated)
            add_tie(situation, {.dependant = member,
                                .primary = before,
                                .influence = situation.items[member].resource->critical,
                                .line = resource.line});
        if (resource.ordered) situation.links.push_back({{before}, member, order});
    }
}

/// The more important partner is heard first: by priority, clones before groups before primitives, then id.
void sort_by_partner(const Situation& situation, std::vector<int>& ties, int Tie::*partner) {
    if (ties.size() < 2) return;
    std::ranges::stable_sort(ties, {}, [&](int tie) {
        const Resource& other = *situation.items[situation.ties[tie].*partner].resource;
        return std::tuple(-other.priority, -static_cast<int>(other.kind), !other.promotable,
                          std::string_view(other.id));
    });
}

}  // namespace

void relate_items(Situation& situation) {
    std::map<std::string_view, int> site_indices{{"", 0}};
    situation.sites.push_back(sites_by(situation.cluster.nodes, "#uname"));
    for (const Colocation& colocation : situation.configuration.colocations) {
        const auto [sites, added] = site_indices.emplace(colocation.node_attribute, situation.sites.size());
        if (added) situation.sites.push_back(sites_by(situation.cluster.nodes, colocation.node_attribute));
        Tie tie{item_named(situation, colocation.dependant),
                item_named(situation, colocation.primary),
                colocation.score,
                colocation.dependant_role,
                colocation.primary_role,
                sites->second,
                colocation.influence,
                colocation.mutual,
                colocation.line};
        add_tie(situation, tie);
        std::swap(tie.dependant, tie.primary);
        if (tie.mutual) add_tie(situation, tie);
    }
    for (const Item& item : situation.items)
        if (item.is(Resource::Kind::group)) relate_members(situation, item);
    for (Item& item : situation.items) {
        sort_by_partner(situation, item.leads, &Tie::primary);
        sort_by_partner(situation, item.followers, &Tie::dependant);
    }
    for (const Order& order : situation.configuration.orders) {
        Link link{.then = item_named(situation, order.then), .order = &order};
        for (const Reference first : order.first)
            if (const int item = item_named(situation, first); item != none) link.first.push_back(item);
        if (link.then != none && !link.first.empty()) situation.links.push_back(std::move(link));
    }
}

}  // namespace sharedroot::policy
