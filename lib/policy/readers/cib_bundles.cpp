#include "policy/model/limits.h"
#include "policy/readers/bundle_parameters.h"
#include "policy/readers/cib.h"

namespace sharedroot::policy {
namespace {

using Kind = Resource::Kind;

/// Replicas take consecutive IPv4 addresses, without those that end in 0 or 255.
std::string next_address(const Reading& reading, const Setting& first, std::string_view address) {
    std::vector<int> bytes;
    for (const std::string_view piece : split(address, "."))
        bytes.push_back(parse_integer<std::uint8_t>(piece).value_or(0));
    if (bytes.size() != 4) reading.refuse(first, "an IPv4 address");
    constexpr int last_host = 254;
    if (++bytes[3] > last_host) ++bytes[2], bytes[3] = 1;
    return formatted("{}.{}.{}.{}", bytes[0], bytes[1], bytes[2], bytes[3]);
}

}  // namespace

void expand_bundle(Reading& reading, const Element& element, const ImplicitResource& add) {
    Configuration& configuration = reading.configuration;
    auto& resources = configuration.resources;
    Bundle bundle{.resource = static_cast<int>(resources.size()) - 1};
    const std::string id = resources.back().id;
    const auto runtime = std::ranges::find_if(element.children, [](const Element& child) {
        return child.name == "docker" || child.name == "podman" || child.name == "rkt";
    });
    if (runtime == element.children.end())
        reading.refuse(element, formatted("bundle '{}' has no <docker>, <podman> or <rkt>", id));
    const Element no_network;
    const auto networks = element.all("network");
    const Element& network = networks.empty() ? no_network : *networks.front();
    const Setting first_address = attribute(network, "ip-range-start");
    const bool has_primitive = !element.all("primitive").empty();
    if (has_primitive && !first_address && !network.find("control-port"))
        reading.refuse(
            element,
            formatted("bundle '{}' holds a primitive, so it needs an ip-range-start or a control-port", id));

    CloneOptions counts{.promoted_max = reading.count(
                            either(attribute(*runtime, "promoted-max"), attribute(*runtime, "masters")), 0),
                        .interleave = resources.back().interleave};
    const bool said_promotable = resources.back().promotable;
    counts.clone_max = reading.count(attribute(*runtime, "replicas"), std::max(1, counts.promoted_max));
    configuration.check_limit(runtime->line, counts.clone_max, limits::clone_instances,
                              "replicas of a bundle");
    // Without addresses of their own, two replicas on one host would want the same control port.
    if (first_address || !network.find("control-port"))
        counts.clone_node_max = std::max(1, reading.count(attribute(*runtime, "replicas-per-host"), 1));
    static_cast<CloneOptions&>(resources.back()) = counts;

    std::vector<std::string> addresses;
    for (std::string address(first_address.text); first_address && std::ssize(addresses) < counts.clone_max;
         address = next_address(reading, first_address, address))
        addresses.push_back(address);
    const BundleText text{id, element, *runtime, network, addresses};

    bundle.replicas.resize(counts.clone_max);
    for (int number = 0; number < counts.clone_max; ++number) {
        const int container =
            add(formatted("{}-{}-{}", id, runtime->name, number), Kind::primitive, bundle.resource);
        resources[container].definition = container_definition(reading, text, number);
        bundle.replicas[number].container = container;
    }
    for (int number = 0; number < counts.clone_max; ++number) {
        Bundle::Replica& replica = bundle.replicas[number];
        if (first_address) {
            replica.address = add(formatted("{}-ip-{}", id, addresses[number]), Kind::primitive, none);
            resources[replica.address].definition = address_definition(text, number);
            configuration.colocations.push_back(
                {.line = network.line, .dependant = {replica.address}, .primary = {replica.container}});
            // An address that only restarts leaves its container running.
            configuration.orders.push_back({.line = network.line,
                                            .first = {{replica.address}},
                                            .then = {replica.container},
                                            .symmetrical = false});
            configuration.orders.push_back({.line = network.line,
                                            .first = {{replica.container}},
                                            .then = {replica.address},
                                            .first_verb = Verb::stop,
                                            .then_verb = Verb::stop,
                                            .kind = Order::Kind::optional,
                                            .symmetrical = false});
        }
        if (!has_primitive) continue;
        replica.connection = add(formatted("{}-{}", id, number), Kind::primitive, none);
        Resource& connection = resources[replica.connection];
        connection.container = replica.container;
        connection.may_nest = true;
        connection.remote_node = add_remote_node(reading, connection.id, element.line, Node::Kind::guest);
    }
    if (has_primitive) {
        if (said_promotable && counts.promoted_max == 0) counts.promoted_max = 1;
        counts.promotable = counts.promoted_max > 0;
        counts.unique = counts.clone_node_max > 1;
        bundle.clone = add(id + (counts.promotable ? "-master" : "-clone"), Kind::clone, none);
        static_cast<CloneOptions&>(resources[bundle.clone]) = counts;
        resources[bundle.clone].ordered = true;
    }
    configuration.bundles.push_back(std::move(bundle));
}

}  // namespace sharedroot::policy
