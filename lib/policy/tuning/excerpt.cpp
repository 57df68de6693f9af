#include "policy/tuning/excerpt.h"

#include <utility>

#include "policy/questions/names.h"

namespace sharedroot::policy {
namespace {

using Kind = Resource::Kind;

/// By resource: the tops that the group's place depends on, or that may draw it along.
std::vector<bool> relevant_tops(const Configuration& configuration, int resource) {
    std::vector<bool> relevant = tied_tops(configuration, resource);
    for (bool grew = true; std::exchange(grew, false);) {
        const auto include = [&](Reference known, Reference other) {
            const int top = configuration.top_of(other.resource);
            if (relevant[configuration.top_of(known.resource)] && !relevant[top]) relevant[top] = grew = true;
        };
        for (const Colocation& colocation : configuration.colocations) {
            include(colocation.dependant, colocation.primary);
            if (configuration.resources[configuration.top_of(colocation.primary.resource)].kind !=
                Kind::clone)
                include(colocation.primary, colocation.dependant);
        }
        for (const Order& order : configuration.orders)
            for (const Reference first : order.first) include(order.then, first);
    }
    return relevant;
}

}  // namespace

std::shared_ptr<Configuration> excerpt(const Configuration& whole, int resource) {
    const std::vector<bool> relevant = relevant_tops(whole, resource);
    auto part = std::make_shared<Configuration>(Configuration{.file = whole.file,
                                                              .dialect = whole.dialect,
                                                              .options = whole.options,
                                                              .capacity_kinds = whole.capacity_kinds});
    std::vector<int> numbers(whole.resources.size(), none);
    for (int i = 0; i < std::ssize(whole.resources); ++i) {
        if (!relevant[whole.top_of(i)]) continue;
        Resource copy = whole.resources[i];
        copy.children.clear();
        copy.container = copy.remote_node = copy.bundle = none;
        if (copy.kind == Kind::bundle) copy.kind = Kind::group, copy.clone_max = 0;
        if (copy.parent != none) copy.parent = numbers[copy.parent];
        numbers[i] = part->add(std::move(copy));
    }
    const auto renumber = [&](Reference& reference) {
        reference.resource = numbers[reference.resource];
        return reference.resource != none;
    };
    for (Location location : whole.locations)
        if (renumber(location.subject)) part->locations.push_back(std::move(location));
    for (Colocation colocation : whole.colocations)
        if (renumber(colocation.dependant) && renumber(colocation.primary))
            part->colocations.push_back(std::move(colocation));
    for (Order order : whole.orders)
        if (renumber(order.then) && std::ranges::all_of(order.first, renumber))
            part->orders.push_back(std::move(order));
    return part;
}

}  // namespace sharedroot::policy
