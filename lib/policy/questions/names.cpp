#include "policy/questions/names.h"

#include <utility>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::policy {

int node_named(const Cluster& cluster, std::string_view name) {
    if (const int node = find_node(cluster.nodes, name); node != none) return node;
    const auto short_form = [](std::string_view full) { return full.substr(0, full.find('.')); };
    std::vector<int> alike;
    std::vector<std::string_view> names;
    for (const Node& node : cluster.nodes) {
        if (equal_ignoring_case(short_form(node.name), name) ||
            equal_ignoring_case(node.name, short_form(name)))
            alike.push_back(static_cast<int>(names.size()));
        names.push_back(node.name);
    }
    if (alike.size() == 1) return alike.front();
    fail("{}: there is no node '{}'; the nodes are {}", cluster.configuration->file, name, joined(names));
}

int resource_named(const Configuration& configuration, std::string_view name) {
    if (const int exact = configuration.find(name).resource; exact != none) return exact;
    const int service = configuration.find(formatted("service:{}", name)).resource;
    const int vm = configuration.find(formatted("vm:{}", name)).resource;
    if (service == none && vm == none) fail("{}: there is no resource '{}'", configuration.file, name);
    if (service != none && vm != none)
        fail("{0}: '{1}' may be service:{1} or vm:{1}", configuration.file, name);
    return service == none ? vm : service;
}

bool is_within(const Configuration& configuration, int resource, int holder) {
    if (resource != none && configuration.resources[holder].kind == Resource::Kind::bundle)
        return configuration.resources[resource].bundle == configuration.resources[holder].bundle;
    while (resource != none && resource != holder) resource = configuration.resources[resource].parent;
    return resource != none;
}

std::vector<int> primitives_of(const Configuration& configuration, int resource) {
    if (const Resource& bundle = configuration.resources[resource];
        bundle.kind == Resource::Kind::bundle && configuration.bundles[bundle.bundle].clone != none)
        resource = configuration.bundles[bundle.bundle].clone;
    std::vector<int> found;
    for (int i = resource; i < std::ssize(configuration.resources) && is_within(configuration, i, resource);
         ++i)
        if (configuration.resources[i].kind == Resource::Kind::primitive) found.push_back(i);
    const Resource& holder = configuration.resources[resource];
    if (found.empty())
        throw Error(configuration.at(holder.line, formatted("'{}' has no members", holder.id)));
    return found;
}

std::vector<int> configured_primitives(const Configuration& configuration) {
    std::vector<int> found;
    for (int i = 0; i < std::ssize(configuration.resources); ++i)
        if (configuration.resources[i].kind == Resource::Kind::primitive &&
            !configuration.resources[i].orphan && !configuration.resources[i].implicit)
            found.push_back(i);
    return found;
}

std::vector<int> services_of(const Configuration& configuration) {
    std::vector<int> found = configured_primitives(configuration);
    for (const Bundle& bundle : configuration.bundles)
        if (bundle.clone == none && !bundle.replicas.empty()) found.push_back(bundle.resource);
    return found;
}

int service_of(const Configuration& configuration, int primitive) {
    const int top = configuration.top_of(primitive);
    const Resource& holder = configuration.resources[top];
    return holder.kind == Resource::Kind::bundle && configuration.bundles[holder.bundle].clone == none
               ? top
               : primitive;
}

std::vector<bool> tied_tops(const Configuration& configuration, int resource) {
    std::vector<bool> tied(configuration.resources.size());
    tied[configuration.top_of(resource)] = true;
    const auto is_clone = [&](int top) { return configuration.resources[top].has_replicas(); };
    for (bool grew = true; std::exchange(grew, false);)
        for (const Colocation& colocation : configuration.colocations) {
            const int dependant = configuration.top_of(colocation.dependant.resource);
            const int primary = configuration.top_of(colocation.primary.resource);
            // Two that follow one clone need not share a node.
            if (colocation.score >= infinity && tied[dependant] != tied[primary] &&
                !is_clone(tied[primary] ? primary : dependant))
                tied[dependant] = tied[primary] = grew = true;
        }
    return tied;
}

void require_cib(const Configuration& configuration, std::string_view command, std::string_view why) {
    if (configuration.dialect.name == rgmanager.name)
        fail("{}: {} needs a CIB, and this is a cluster.conf: {}", configuration.file, command, why);
}

}  // namespace sharedroot::policy
