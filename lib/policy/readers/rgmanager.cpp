#include "policy/readers/rgmanager.h"

namespace sharedroot::policy {
namespace {

// A domain's ranks as scores. Steps of priority outweigh stickiness, so a service fails back, but only to
// a strictly better node; nofailback outweighs them all.
constexpr Score stickiness = 1, priority_step = 10, member_score = 100, nofailback_score = 10'000;
constexpr int worst_priority = 100;

/// rgmanager reads its flags as numbers, so "yes" is off.
bool flag(const Reading& reading, const Element& element, std::string_view name, bool fallback) {
    const Setting setting = attribute(element, name);
    if (!setting) return fallback;
    const auto number = parse_score(setting.text);
    if (!number && parse_boolean(setting.text).value_or(true))
        reading.warn(setting.line, formatted("rgmanager reads {}=\"{}\" as 0", name, setting.text));
    return number.value_or(0) != 0;
}

void locate_in_domain(Reading& reading, int service, const Element& domain) {
    auto& locations = reading.configuration.locations;
    const std::string id(attribute(domain, "name").text);
    const bool ordered = flag(reading, domain, "ordered", false);
    const bool nofailback = flag(reading, domain, "nofailback", false);
    std::vector<bool> is_member(reading.cluster.nodes.size());
    for (const Element* member : domain.all("failoverdomainnode")) {
        const std::string_view name = reading.required(*member, "name").text;
        const int node = find_node(reading.cluster.nodes, name);
        if (node == none) reading.warn(member->line, formatted("there is no node '{}'", name));
        if (node == none || is_member[node]) continue;
        is_member[node] = true;
        int priority = parse_score(attribute(*member, "priority").text).value_or(0);
        if (priority < 0 || priority > worst_priority) priority = 0;
        const Score score = member_score + (ordered ? priority_step * (worst_priority - priority) : 0);
        locations.push_back(
            {.id = id, .line = member->line, .subject = {service}, .node = node, .score = score});
        if (nofailback)
            locations.push_back({.id = id,
                                 .line = domain.line,
                                 .subject = {service},
                                 .node = node,
                                 .score = nofailback_score,
                                 .only_where_active = true});
    }
    if (flag(reading, domain, "restricted", false))
        for (int node = 0; node < std::ssize(is_member); ++node)
            if (!is_member[node])
                locations.push_back(
                    {.id = id, .line = domain.line, .subject = {service}, .node = node, .score = -infinity});
    reading.configuration.check_constraint_limit(domain.line);
}

void read_recovery(const Reading& reading, const Element& element, Resource& service) {
    enum class Recovery { restart, relocate, disable, restart_disable };
    using enum Recovery;
    const Recovery recovery = reading.choice(attribute(element, "recovery"), restart,
                                             {{"restart", restart},
                                              {"relocate", relocate},
                                              {"disable", disable},
                                              {"restart-disable", restart_disable}});
    const int restarts = reading.count(attribute(element, "max_restarts"), 0);
    service.migration_threshold = {recovery == relocate ? 1 : restarts > 0 ? restarts + 1 : 0, element.line};
    service.failure_timeout = reading.milliseconds(attribute(element, "restart_expire_time")) / 1000;
    service.threshold_stops = recovery == restart_disable;
    // rgmanager checks every service, at the intervals that its agents ask for.
    constexpr std::int64_t status_interval = 30'000;
    service.operations = {
        {.interval = status_interval, .on_fail = recovery == disable ? OnFail::stop : OnFail::restart},
        {.verb = Verb::stop, .on_fail = OnFail::block}};
}

/// The attribute that names each kind of service. Proxmox VE runs its guests as <pvevm>.
std::string_view naming_attribute(std::string_view type) {
    return type == "pvevm" ? "vmid" : type == "service" || type == "vm" ? "name" : "";
}

/// What the service's agents are given, without what only steers its placement.
void describe_service(const Element& rm, const Element& element, const std::string& path,
                      Attributes& parameters) {
    constexpr std::string_view steering =
        "domain autostart exclusive recovery max_restarts restart_expire_time depend depend_mode priority";
    const auto take = [&](const Element& source) {
        for (const auto& [name, value] : source.attributes)
            if (name != "ref" && (!path.empty() || std::ranges::count(split(steering), name) == 0))
                parameters.emplace(path + name, value);
    };
    take(element);
    if (const auto ref = element.find("ref"))
        for (const Element* defined : rm.all("resources/" + element.name))
            if (defined->find("name") == ref || defined->find("address") == ref) take(*defined);
    std::map<std::string_view, int> seen;
    for (const Element& child : element.children)
        describe_service(rm, child, formatted("{}{}[{}].", path, child.name, ++seen[child.name]), parameters);
}

/// A service may be written under <resources> and used by ref=; rgmanager skips one that is not there.
std::optional<Element> definition_of(const Reading& reading, const Element& rm, const Element& use) {
    Element merged = use;
    if (const auto ref = use.find("ref")) {
        const auto candidates = rm.all("resources/" + use.name);
        const auto defined = std::ranges::find(
            candidates, ref, [](const Element* each) { return each->find(naming_attribute(each->name)); });
        if (defined == candidates.end()) {
            reading.warn(use.line,
                         formatted("there is no <{}> named '{}' in <resources>, so this one is ignored",
                                   use.name, *ref));
            return {};
        }
        std::ranges::copy((*defined)->attributes, std::back_inserter(merged.attributes));
    }
    // Editors save a field that was left blank as an empty attribute.
    std::erase_if(merged.attributes, [](const auto& field) { return field.second.empty(); });
    return merged;
}

void add_service(Reading& reading, const Element& rm, const Element& element) {
    Resource service{.id = formatted("{}:{}", element.name,
                                     reading.required(element, naming_attribute(element.name)).text),
                     .line = element.line};
    service.stickiness = {stickiness, element.line};
    service.needs = Requires::fencing;
    describe_service(rm, element, "", service.definition.parameters);
    if (!flag(reading, element, "autostart", true)) service.target_role = {Role::stopped, element.line};
    read_recovery(reading, element, service);
    const int index = reading.configuration.add(std::move(service));

    const std::string_view name = attribute(element, "domain").text;
    if (name.empty()) return;
    for (const Element* domain : rm.all("failoverdomains/failoverdomain"))
        if (equal_ignoring_case(attribute(*domain, "name").text, name))
            return locate_in_domain(reading, index, *domain);
    reading.warn(element.line, formatted("there is no failover domain '{}', so any node will do", name));
}

/// rgmanager takes a dependency on an unknown service as met.
Reference service_named(const Reading& reading, const Setting& name) {
    if (name.text.empty()) return {};
    Reference found = reading.configuration.find(name.text);
    if (found.resource == none) found = reading.configuration.find("service:" + std::string(name.text));
    if (found.resource == none)
        reading.warn(name.line, formatted("there is no service '{}', so nothing waits for it", name.text));
    return found;
}

void relate_services(Reading& reading, const Element& rm, const std::vector<Element>& services) {
    Configuration& configuration = reading.configuration;
    const bool central = flag(reading, rm, "central_processing", false);
    std::vector<bool> exclusive;
    exclusive.reserve(services.size());
    for (const Element& service : services)
        exclusive.push_back(service.find("exclusive") == "yes" || flag(reading, service, "exclusive", false));
    for (int i = 0; i < std::ssize(services); ++i) {
        const Element& service = services[i];
        if (const Reference first = service_named(reading, attribute(service, "depend"));
            first.resource != none)
            configuration.orders.push_back(
                {.line = service.line,
                 .first = {first},
                 .then = {i},
                 .symmetrical = !central || service.find("depend_mode") != "soft"});
        for (int other = 0; exclusive[i] && other < std::ssize(services); ++other)
            if (other != i && (other > i || !exclusive[other]))
                configuration.colocations.push_back({.line = service.line,
                                                     .dependant = {i},
                                                     .primary = {other},
                                                     .score = -infinity,
                                                     .mutual = true});
        configuration.check_constraint_limit(service.line);
    }
}

void read_fence_methods(Reading& reading, const Element& element, int node) {
    for (const Element* method : element.all("fence/method")) {
        FencingLevel& level =
            reading.configuration.fencing_levels.emplace_back(FencingLevel{method->line, node});
        for (const Element* device : method->all("device"))
            level.devices.emplace_back(attribute(*device, "name").text);
    }
}

}  // namespace

void read_rgmanager(Reading& reading, const Element& root) {
    reading.configuration.dialect = rgmanager;
    reading.configuration.options.fencing = true;
    for (const Element* element : root.all("clusternodes/clusternode")) {
        reading.add_node(element->line, reading.required(*element, "name").text);
        read_fence_methods(reading, *element, static_cast<int>(reading.cluster.nodes.size()) - 1);
    }
    for (const Element* device : root.all("fencedevices/fencedevice"))
        reading.configuration.fence_agents.emplace(attribute(*device, "name").text,
                                                   attribute(*device, "agent").text);
    const auto sections = root.all("rm");
    if (sections.size() != 1) reading.refuse(root, "a cluster.conf needs one <rm> section to plan from");
    const Element& rm = *sections.front();
    if (const auto events = rm.all("events/event"); !events.empty())
        reading.refuse(*events.front(), "event scripts are not supported");

    reading.configuration.options.maintenance = {flag(reading, rm, "disabled", false), rm.line};

    std::vector<Element> services;
    for (const Element& child : rm.children) {
        if (!naming_attribute(child.name).empty()) {
            if (auto service = definition_of(reading, rm, child)) services.push_back(std::move(*service));
        } else if (child.name == "dependencies") {
            if (!child.children.empty())
                reading.warn(child.line, "rgmanager does not act on <dependencies>; use depend=");
        } else if (std::ranges::count(split("failoverdomains resources resource-defaults events logging"),
                                      child.name) == 0) {
            reading.refuse(
                child,
                formatted("<{}> is not supported as a service; <service>, <vm> and <pvevm> are", child.name));
        }
    }
    for (const Element& service : services) add_service(reading, rm, service);
    relate_services(reading, rm, services);
}

}  // namespace sharedroot::policy
