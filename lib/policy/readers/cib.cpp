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

bool is_heartbeat(const Element& root) {
    const std::string_view schema = attribute(root, "validate-with").text;
    if (schema == "pacemaker-0.6" || schema == "transitional-0.6") return true;
    if (schema.starts_with("pacemaker")) return false;
    if (has_heartbeat_spelling(root)) return true;
    return schema.empty() && root.name == "cib" && !root.find("have-quorum") && !root.find("dc-uuid") &&
           compare_versions(attribute(root, "crm_feature_set").text, "3") < 0;
}

/// Pacemaker 3.0.2's names for options, with those that they replace.
constexpr std::pair<std::string_view, std::string_view> renamed_options[] = {
    {"fencing-enabled", "stonith-enabled"},
    {"fencing-action", "stonith-action"},
    {"fencing-watchdog-timeout", "stonith-watchdog-timeout"},
    {"stop-removed-resources", "stop-orphan-resources"}};

/// The feature set that says how the cluster behaves: the stated one, unless the file shows a later version.
std::string_view feature_set_of(const Reading& reading, const Element& root, const Settings& options) {
    constexpr std::string_view newest_schema = "4.0", schema_prefix = "pacemaker-";
    const Setting stated = attribute(root, "crm-feature-set");
    std::string_view schema = attribute(root, "validate-with").text;
    schema.remove_prefix(schema.starts_with(schema_prefix) ? schema_prefix.size() : schema.size());
    if (compare_versions(stated.text, newest_feature_set) > 0 || compare_versions(schema, newest_schema) > 0)
        reading.warn(root.line,
                     "this file is from a Pacemaker newer than 3.0.2, and is read as 3.0.2 would read it");
    for (const auto& [name, old_name] : renamed_options) {
        if (!options[name] || options[old_name]) continue;
        if (stated && compare_versions(stated.text, "3.20") < 0)
            reading.warn(
                options[name].line,
                formatted("{} is taken to mean Pacemaker 3.0.2; a cluster at crm_feature_set {} ignores "
                          "it, and knows only {}",
                          name, stated.text, old_name));
        return newest_feature_set;
    }
    if (stated) return stated.text;
    // A bare configuration has no feature set, but the cluster notes its version among the options.
    const std::string_view version = options["dc-version"].text;
    if (compare_versions(schema, newest_schema) >= 0 || compare_versions(version, "3") >= 0) return "3.20.0";
    return root.name == "configuration" ? "3.16.1" : "";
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

/// Sets the cluster options among `overrides`, and returns the others: defaults for every resource.
Settings override_options(Settings& options, const Attributes& overrides) {
    constexpr std::string_view for_cluster =
        "symmetric-cluster stonith-enabled stonith-watchdog-timeout have-watchdog startup-fencing "
        "stop-orphan-resources start-failure-is-fatal maintenance-mode stop-all-resources shutdown-lock "
        "shutdown-lock-limit no-quorum-policy placement-strategy enable-startup-probes node-pending-timeout "
        "node-health-strategy node-health-base node-health-red node-health-yellow node-health-green "
        "default-resource-stickiness default-resource-failure-stickiness is-managed-default";
    constexpr std::string_view for_resources =
        "resource-stickiness resource-failure-stickiness migration-threshold failure-timeout multiple-active "
        "is-managed target-role requires critical allow-migrate interleave";
    Settings defaults;
    for (const auto& [given, value] : overrides) {
        std::string name = dashed(given);
        for (const auto& [new_name, old_name] : renamed_options)
            if (name == new_name || name == old_name) {
                options.values.erase(std::string(new_name));
                name = old_name;
            }
        const bool is_default = std::ranges::count(split(for_resources), name) > 0;
        if (!is_default && std::ranges::count(split(for_cluster), name) == 0)
            fail("--option {}: expected one of {}, {}", given, joined(split(for_cluster)),
                 joined(split(for_resources)));
        (is_default ? defaults : options).values[name] = {given, value, Setting::supposed};
    }
    return defaults;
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

void read_options(const Reading& reading, Settings& settings) {
    Options& options = reading.configuration.options;
    for (const auto& [name, old_name] : renamed_options)
        if (settings[name] && reading.configuration.dialect.says_fencing)
            settings.values[std::string(old_name)] = settings[name];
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
    options.has_watchdog = flag("have-watchdog", false).value;
    // A negative timeout is worked out from the watchdog's own.
    options.watchdog_fences =
        options.has_watchdog && parse_score(settings["stonith-watchdog-timeout"].text).value_or(0) != 0;
    options.fence_powers_off = std::ranges::count(split("off poweroff"), settings["stonith-action"].text) > 0;
    options.startup_probes = flag("enable-startup-probes", true).value;
    if (reading.configuration.dialect.pending_nodes_time_out)
        options.pending_timeout = reading.milliseconds(settings["node-pending-timeout"]) / 1000;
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

}  // namespace

void read_cib(Reading& reading, Element& root, HistoryReader& history, const Attributes& overrides) {
    Configuration& configuration = reading.configuration;
    const bool old = is_heartbeat(root);
    configuration.dialect = old ? heartbeat : pacemaker;
    normalise(reading, root);
    const auto sections =
        root.name == "configuration" ? std::vector<const Element*>{&root} : root.all("configuration");
    if (sections.size() != 1) reading.refuse(root, "<cib> must hold one <configuration>");
    const Element& section = *sections.front();

    Settings settings;
    for (const Element* list : section.all("crm_config"))
        settings.inherit(read_settings(reading, *list, "cluster_property_set", Names::options));
    if (!old) configuration.dialect = pacemaker_at(feature_set_of(reading, root, settings));
    const Settings defaults = override_options(settings, overrides);
    read_options(reading, settings);
    reading.cluster.quorum = reading.boolean(attribute(root, "have-quorum"), false);
    reading.cluster.had_quorum = reading.boolean(attribute(root, "no-quorum-panic"), false);

    read_nodes(reading, section, attribute(root, "dc-uuid").text, settings["cluster-name"]);
    read_constraints(reading, section, read_resources(reading, section, settings, defaults));
    read_status(reading, root, history);
    read_fencing_levels(reading, section);
}

}  // namespace sharedroot::policy
