#include "policy/readers/cib.h"

namespace sharedroot::policy {
namespace {

/// Whether anything is spelled as only Heartbeat 2 spells it.
bool has_heartbeat_spelling(const Element& element) {
    if (element.name == "attributes" || element.name == "master_slave") return true;
    for (const std::string_view name :
         {"have_quorum", "dc_uuid", "cib_feature_revision", "from", "boolean_op", "is_managed",
          "resource_stickiness", "resource_failure_stickiness"})
        if (element.find(name)) return true;
    return std::ranges::any_of(element.children, has_heartbeat_spelling);
}

Dialect dialect_of(const Element& root) {
    const std::string_view schema = attribute(root, "validate-with").text;
    if (schema == "pacemaker-0.6" || schema == "transitional-0.6") return heartbeat;
    if (schema.starts_with("pacemaker")) return pacemaker;
    if (has_heartbeat_spelling(root)) return heartbeat;
    const bool modern = !schema.empty() || root.find("have-quorum") || root.find("dc-uuid") ||
                        compare_versions(attribute(root, "crm_feature_set").text, "3") >= 0;
    return modern ? pacemaker : heartbeat;
}

void normalise(Reading& reading, Element& element) {
    for (auto& [name, value] : element.attributes) std::ranges::replace(name, '_', '-');
    constexpr std::string_view reusable[] = {"nvpair",
                                             "rule",
                                             "template",
                                             "operations",
                                             "meta_attributes",
                                             "instance_attributes",
                                             "utilization",
                                             "resource_set",
                                             "cluster_property_set"};
    if (std::ranges::count(reusable, element.name) > 0)
        if (const auto id = element.find("id")) reading.reusable.emplace(*id, &element);
    for (Element& child : element.children) normalise(reading, child);
}

void read_health(const Reading& reading, const Settings& settings, Options& options) {
    enum class Health { off, migrate_on_red, only_green, progressive, custom };
    using enum Health;
    const Health health = reading.choice(settings["node-health-strategy"], off,
                                         {{"none", off},
                                          {"migrate-on-red", migrate_on_red},
                                          {"only-green", only_green},
                                          {"progressive", progressive},
                                          {"custom", custom}});
    options.health = health != off;
    if (health == off) return;
    options.red = -infinity;
    if (health == only_green) options.yellow = -infinity;
    if (health == progressive) options.health_base = reading.score(settings["node-health-base"], 0);
    if (health != progressive && health != custom) return;
    options.red = reading.score(settings["node-health-red"], -infinity);
    options.yellow = reading.score(settings["node-health-yellow"], 0);
    options.green = reading.score(settings["node-health-green"], 0);
}

void read_options(const Reading& reading, const Settings& settings) {
    Options& options = reading.configuration.options;
    const auto flag = [&](std::string_view name, bool fallback) {
        return Sourced<bool>{reading.boolean(settings[name], fallback), settings[name].line};
    };
    options.symmetric = flag("symmetric-cluster", true).value;
    options.fencing = flag("stonith-enabled", reading.configuration.dialect.fencing_by_default).value;
    options.startup_fencing = flag("startup-fencing", true).value;
    options.stop_orphans = flag("stop-orphan-resources", true).value;
    options.start_failure_is_fatal = flag("start-failure-is-fatal", true);
    options.maintenance = flag("maintenance-mode", false);
    options.stop_all = flag("stop-all-resources", false);
    options.watchdog_fences = flag("have-watchdog", false).value;
    options.shutdown_locks = flag("shutdown-lock", false);
    options.shutdown_lock_limit = reading.milliseconds(settings["shutdown-lock-limit"]) / 1000;
    using enum NoQuorum;
    options.no_quorum = reading.choice(settings["no-quorum-policy"], stop,
                                       {{"stop", stop},
                                        {"freeze", freeze},
                                        {"ignore", ignore},
                                        {"demote", demote},
                                        {"suicide", suicide},
                                        {"fence", suicide}});
    using enum Strategy;
    options.strategy = reading.choice(
        settings["placement-strategy"], by_score,
        {{"default", by_score}, {"utilization", utilization}, {"balanced", balanced}, {"minimal", minimal}});
    read_health(reading, settings, options);
}

void read_attributes(const Reading& reading, const Element& owner, Node& node) {
    const Settings settings =
        read_settings(reading, owner, "instance_attributes", Names::verbatim, {.node = &node.attributes});
    for (const auto& [name, setting] : settings.values) node.set(name, setting.text, setting.line);
}

void read_node(Reading& reading, const Element& element, std::string_view coordinator,
               const Setting& cluster_name) {
    // Connection resources are refused, so this entry has outlived its own.
    if (element.find("type") == "remote")
        return reading.warn(element.line, "this remote node has no connection resource, so it is ignored");
    const std::string_view id = reading.required(element, "id").text;
    const std::string_view name = element.find("uname").value_or(id);
    if (find_node(reading.cluster.nodes, name) != none)
        return reading.warn(element.line,
                            formatted("node '{}' is listed twice; this entry is ignored", name));
    Node& node = reading.add_node(element, name);
    node.votes_only = element.find("type") == "ping";
    node.base_score = reading.score(attribute(element, "score"), 0);
    node.set("#id", id, element.line);
    node.set("#kind", "cluster");
    node.set("#is_dc", id == coordinator ? "true" : "false");
    if (cluster_name) node.set("#cluster-name", cluster_name.text, cluster_name.line);
    read_attributes(reading, element, node);
    const std::string_view site =
        node.attribute(node.attributes.contains("site-name") ? "site-name" : "#cluster-name");
    if (!site.empty()) node.set("#site-name", site);
    node.capacity = read_amounts(reading, read_settings(reading, element, "utilization", Names::verbatim));
}

/// Newer versions write the time at which the node came up, or 0.
bool is_up(std::string_view text) {
    return text == "online" || parse_boolean(text).value_or(parse_integer<Time>(text).value_or(0) > 0);
}

void read_node_state(const Reading& reading, const Element& state, Node& node) {
    for (const Element* transient : state.all("transient_attributes"))
        read_attributes(reading, *transient, node);
    const bool needs_heartbeat = reading.configuration.dialect.liveness_in_ha;
    node.seen = state.find("in-ccm").has_value();
    node.member =
        is_up(attribute(state, "in-ccm").text) && (!needs_heartbeat || state.find("ha") == "active");
    node.controller_up = is_up(attribute(state, "crmd").text);
    node.expected_up = state.find("expected") == "member";
    const std::string_view shutdown =
        needs_heartbeat ? attribute(state, "shutdown").text : node.attribute("shutdown");
    node.shutting_down = !shutdown.empty() && shutdown != "0";
    using enum Node::Join;
    node.join =
        reading.choice(tolerated(attribute(state, "join")), down,
                       {{"member", member}, {"pending", pending}, {"down", down}, {"banned", refused}});
}

int node_of_state(const Reading& reading, const Element& state) {
    const auto& nodes = reading.cluster.nodes;
    for (int i = 0; i < std::ssize(nodes); ++i)
        if (state.find("id") == nodes[i].attribute("#id")) return i;
    return find_node(nodes, attribute(state, "uname").text);
}

void read_status(Reading& reading, const Element& root, HistoryReader& history) {
    const Options& options = reading.configuration.options;
    const Resource orphan{.managed = {options.stop_orphans}, .orphan = true};
    int ordinal = 0;
    for (const Element* state : root.all("status/node_state")) {
        if (reading.boolean(attribute(*state, "remote-node"), false) && state->find("in-ccm") != "false" &&
            history.has_entries(ordinal))
            reading.refuse(*state, "remote nodes are not supported");
        if (const int node = node_of_state(reading, *state); node != none) {
            reading.cluster.nodes[node].status_rank = ordinal;
            read_node_state(reading, *state, reading.cluster.nodes[node]);
            history.deliver(reading, ordinal, reading.cluster.nodes[node], orphan);
        } else {
            reading.warn(state->line, formatted("node '{}' is not in <nodes>, so its status is ignored",
                                                attribute(*state, "uname").text));
        }
        ++ordinal;
    }
}

}  // namespace

void read_cib(Reading& reading, Element& root, HistoryReader& history) {
    Configuration& configuration = reading.configuration;
    configuration.dialect = dialect_of(root);
    normalise(reading, root);
    const auto sections = root.all("configuration");
    if (sections.size() != 1) reading.refuse(root, "<cib> must hold one <configuration>");
    const Element& section = *sections.front();

    Settings settings;
    for (const Element* list : section.all("crm_config"))
        settings.inherit(read_settings(reading, *list, "cluster_property_set", Names::options));
    read_options(reading, settings);
    configuration.options.counts_per_operation =
        compare_versions(attribute(root, "crm-feature-set").text, "3.0.13") >= 0;
    reading.cluster.quorum = reading.boolean(attribute(root, "have-quorum"), false);
    reading.cluster.had_quorum = reading.boolean(attribute(root, "no-quorum-panic"), false);

    for (const Element* node : section.all("nodes/node"))
        read_node(reading, *node, attribute(root, "dc-uuid").text, settings["cluster-name"]);
    read_constraints(reading, section, read_resources(reading, section, settings));
    read_status(reading, root, history);
}

}  // namespace sharedroot::policy
