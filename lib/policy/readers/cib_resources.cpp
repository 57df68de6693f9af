#include <utility>

#include "policy/model/limits.h"
#include "policy/readers/cib.h"

namespace sharedroot::policy {
namespace {

using Kind = Resource::Kind;

bool is_resource(const Element& element) {
    constexpr std::string_view tags[] = {"primitive", "group", "clone", "master", "master_slave", "bundle"};
    return std::ranges::count(tags, element.name) > 0;
}

class ResourceReader {
public:
    ResourceReader(Reading& reading, const Element& section, const Settings& defaults,
                   const Settings& supposed)
        : reading_(reading),
          configuration_(reading.configuration),
          section_(section),
          defaults_(defaults),
          supposed_(supposed) {}

    std::vector<ResourceText> run() {
        for (const Element* list : section_.all("resources"))
            for (const Element& element : list->children) {
                if (is_resource(element))
                    read(element, none, {});
                else if (element.name != "template")
                    reading_.refuse(element, formatted("<{}> is not a kind of resource", element.name));
            }
        for (int i = 0, written = static_cast<int>(texts_.size()); i < written; ++i) connect_guest(i);
        for (int i = 0; i < std::ssize(texts_); ++i) link(i);
        // Whether any device unfences is known only now.
        if (configuration_.options.unfencing && configuration_.options.fencing)
            for (const int index : needs_by_default_)
                configuration_.resources[index].needs = Requires::unfencing;
        return std::move(texts_);
    }

private:
    /// An element and then its template, if it has one.
    using Layers = std::vector<const Element*>;

    Layers layers_of(const Element& element) const {
        const auto id = element.find("template");
        if (!id) return {&element};
        const auto found = reading_.reusable.find(*id);
        if (found == reading_.reusable.end() || found->second->name != "template")
            reading_.refuse(element, formatted("there is no template '{}'", *id));
        return {&element, found->second};
    }

    Settings merged(const Layers& layers, std::string_view tag, Names names, const RuleScope& scope) const {
        Settings settings;
        for (const Element* layer : layers)
            settings.inherit(read_settings(reading_, *layer, tag, names, scope));
        return settings;
    }

    void read(const Element& element, int parent, const Settings& inherited) {
        const Layers layers = layers_of(element);
        const Element& agent = *layers.back();
        const RuleScope scope{attribute(agent, "class").text, attribute(agent, "provider").text,
                              attribute(agent, "type").text};
        ResourceText text{attribute(element, "template").text,
                          merged(layers, "instance_attributes", Names::verbatim, scope)};
        if (parent != none && configuration_.dialect.parameters_are_inherited)
            text.parameters.inherit(texts_[parent].parameters);
        if (!element.all("instance_attributes/rule").empty())
            for (int node = 0; node < std::ssize(reading_.cluster.nodes); ++node)
                text.parameters_by_node[node] = merged(layers, "instance_attributes", Names::verbatim,
                                                       {.node = &reading_.cluster.nodes[node].attributes});
        Settings& meta = text.meta;
        for (const auto& [name, value] : element.attributes)
            meta.add(name, {name, value, element.line, true});
        meta.inherit(merged(layers, "meta_attributes", Names::options, scope));
        if (configuration_.dialect.options_among_parameters)
            meta.inherit(merged(layers, "instance_attributes", Names::options, scope));
        meta.inherit(inherited);
        Settings for_children = meta;
        inherit_defaults(meta, scope);

        Resource resource{
            .id = std::string(reading_.required(element, "id").text), .line = element.line, .parent = parent};
        read_common(resource, meta);
        if (element.name == "primitive") {
            read_definition(resource.definition, text, layers, scope);
            read_primitive(resource, meta, layers, scope);
        } else if (element.name == "group") {
            resource.kind = Kind::group;
            resource.ordered = reading_.boolean(meta["ordered"], true);
            resource.colocated = reading_.boolean(meta["collocated"], true);
        } else if (element.name == "bundle") {
            resource.kind = Kind::bundle;
            resource.interleave = reading_.boolean(meta["interleave"], false);
            resource.promotable = reading_.boolean(meta["promotable"], false);
        } else {
            read_clone(resource, meta, element);
            // A clone's `ordered` is about its instances, not about the members of a cloned group.
            for_children.values.erase("ordered");
        }
        if (parent != none && resource.kind >= configuration_.resources[parent].kind)
            reading_.refuse(element, formatted("<{}> cannot be inside '{}'", element.name,
                                               configuration_.resources[parent].id));

        const Kind kind = resource.kind;
        const int index = configuration_.add(std::move(resource));
        texts_.push_back(std::move(text));
        if (kind == Kind::bundle) return read_bundle(element, index, for_children);
        for (const Element& child : element.children)
            if (is_resource(child)) read(child, index, for_children);
        const Resource& added = configuration_.resources[index];
        if (added.kind == Kind::clone && added.children.size() != 1)
            reading_.refuse(element, formatted("clone '{}' must hold one primitive or group", added.id));
    }

    void inherit_defaults(Settings& meta, const RuleScope& scope) const {
        meta.inherit(supposed_);
        meta.inherit(merged(section_.all("rsc_defaults"), "meta_attributes", Names::options, scope));
    }

    /// The cluster gives each primitive that it makes itself a recurring monitor.
    int add_implicit(Resource resource, Settings meta, std::string_view agent) {
        constexpr std::int64_t monitor_interval = 30'000;
        inherit_defaults(meta, {});
        resource.implicit = true;
        read_common(resource, meta);
        if (resource.kind == Kind::primitive) {
            resource.definition.agent = agent;
            read_primitive(resource, meta, {}, {});
            resource.operations.push_back({.interval = monitor_interval});
        }
        texts_.push_back({.meta = std::move(meta)});
        return configuration_.add(std::move(resource));
    }

    void read_bundle(const Element& element, int index, const Settings& meta) {
        expand_bundle(reading_, element, [&](std::string id, Kind kind, int parent) {
            return add_implicit({.id = std::move(id), .kind = kind, .line = element.line, .parent = parent},
                                meta, "");
        });
        const Bundle& bundle = configuration_.bundles.back();
        for (const Element* primitive : element.all("primitive")) read(*primitive, bundle.clone, meta);
        auto& resources = configuration_.resources;
        for (int part = index; part < std::ssize(resources); ++part)
            resources[part].bundle = static_cast<int>(configuration_.bundles.size()) - 1;
        if (bundle.clone == none) return;
        // What the primitive uses is taken from the host of its container.
        const Amounts size = std::exchange(resources.back().utilization, {});
        for (const Bundle::Replica& replica : bundle.replicas)
            resources[replica.container].utilization = size;
    }

    /// A primitive with `remote-node` is a guest, and gets a connection by that name.
    void connect_guest(int index) {
        const Settings& meta = texts_[index].meta;
        const Setting name = meta["remote-node"];
        const int node = find_node(reading_.cluster.nodes, name.text);
        if (!name || node == none || configuration_.resources[index].kind != Kind::primitive) return;
        Attributes parameters;
        for (const auto& [option, parameter] : {std::pair("remote-addr", "addr"), {"remote-port", "port"}})
            if (meta[option]) parameters[parameter] = meta[option].text;
        Settings inherited;
        for (const auto& [option, from] :
             {std::pair("is-managed", "is-managed"), {"allow-migrate", "remote-allow-migrate"}})
            if (meta[from]) inherited.add(option, meta[from]);
        Resource connection{.id = std::string(name.text), .line = name.line};
        connection.container = index;
        connection.remote_node = node;
        connection.definition.parameters = std::move(parameters);
        add_implicit(std::move(connection), std::move(inherited), connection_agent);
    }

    /// A start's own parameters are handed to the agent with the resource's.
    void read_definition(Definition& definition, const ResourceText& text, const Layers& layers,
                         const RuleScope& scope) const {
        Settings at_start;
        for (const Element* layer : layers)
            for (const Element* op : layer->all("operations/op"))
                if (op->find("name") == "start")
                    at_start.inherit(read_settings(reading_, *op, "instance_attributes", Names::verbatim));
        const auto values_of = [&](const Settings& settings) {
            Attributes values;
            for (const Settings* source : {&settings, &std::as_const(at_start)})
                for (const auto& [name, setting] : source->values) values.emplace(name, setting.text);
            return values;
        };
        if (!scope.type.empty()) definition.agent = agent_name(scope.agent_class, scope.provider, scope.type);
        definition.parameters = values_of(text.parameters);
        definition.reloadable = at_start.values.empty();
        for (const auto& [node, settings] : text.parameters_by_node)
            definition.parameters_by_node[node] = values_of(settings);
    }

    void read_common(Resource& resource, const Settings& meta) const {
        resource.priority = reading_.score(meta["priority"], 0);
        resource.target_role = {reading_.role(meta["target-role"]), meta["target-role"].line};
        Setting managed = meta["is-managed"];
        if (!managed || managed.text == "default") managed = defaults_["is-managed-default"];
        resource.managed = {reading_.boolean(managed, true), managed.line};
        if (reading_.boolean(meta["maintenance"], false))
            resource.managed = {false, meta["maintenance"].line};
        resource.critical = reading_.boolean(meta["critical"], true);
        resource.allow_unhealthy_nodes = reading_.boolean(meta["allow-unhealthy-nodes"], false);
        resource.repeats_optional_orders =
            reading_.choice(meta["restart-type"], false, {{"ignore", false}, {"restart", true}});
        using enum MultipleActive;
        resource.multiple_active = reading_.choice(meta["multiple-active"], stop_start,
                                                   {{"stop_start", stop_start},
                                                    {"stop_only", stop_only},
                                                    {"block", block},
                                                    {"stop_unexpected", stop_unexpected}});
    }

    void read_clone(Resource& clone, const Settings& meta, const Element& element) const {
        clone.kind = Kind::clone;
        clone.promotable = element.name != "clone" || reading_.boolean(meta["promotable"], false);
        clone.clone_max = reading_.count(meta["clone-max"], static_cast<int>(reading_.cluster.nodes.size()));
        configuration_.check_limit(meta["clone-max"].line, clone.clone_max, limits::clone_instances,
                                   "instances of a clone");
        clone.clone_node_max = reading_.count(meta["clone-node-max"], 1);
        clone.clone_min = reading_.count(meta["clone-min"], 0);
        clone.promoted_max = reading_.count(either(meta["promoted-max"], meta["master-max"]), 1);
        clone.promoted_node_max =
            reading_.count(either(meta["promoted-node-max"], meta["master-node-max"]), 1);
        const Dialect& dialect = configuration_.dialect;
        clone.unique = reading_.boolean(meta["globally-unique"],
                                        dialect.unique_clones_by_default ||
                                            (dialect.several_per_node_is_unique && clone.clone_node_max > 1));
        clone.interleave = reading_.boolean(meta["interleave"], false);
        clone.ordered = reading_.boolean(meta["ordered"], false);
        if (!clone.unique && clone.clone_node_max > 1 &&
            !configuration_.dialect.anonymous_instances_share_nodes) {
            reading_.warn(element.line,
                          formatted("anonymous clone '{}' runs at most once on a node", clone.id));
            clone.clone_node_max = 1;
        }
    }

    void read_primitive(Resource& resource, const Settings& meta, const Layers& layers,
                        const RuleScope& scope) {
        const auto score_option = [&](const std::string& name, Score fallback) -> Sourced<Score> {
            Setting setting = meta[name];
            if (!setting || setting.text == "default") setting = defaults_["default-" + name];
            return {reading_.score(setting, fallback), setting.line};
        };
        const bool cloned =
            resource.parent != none &&
            configuration_.resources[configuration_.top_of(resource.parent)].kind == Kind::clone;
        resource.stickiness = score_option("resource-stickiness", cloned ? 1 : 0);
        if (cloned && !meta["resource-stickiness"] && resource.stickiness.value == 0)
            resource.stickiness = {1};
        if (configuration_.dialect.failure_stickiness) {
            resource.failure_stickiness = score_option("resource-failure-stickiness", 0);
            resource.migration_threshold = {0};
        } else {
            resource.migration_threshold = score_option("migration-threshold", infinity);
            resource.failure_timeout = reading_.milliseconds(meta["failure-timeout"]) / 1000;
        }
        resource.fence_device = scope.agent_class == "stonith";
        if (resource.definition.agent == connection_agent && !resource.implicit) read_connection(resource);
        resource.allow_migrate =
            reading_.boolean(meta["allow-migrate"], resource.remote_node != none && !resource.implicit);
        resource.scores_from_host = meta["container-attribute-target"].text == "host";
        resource.utilization = read_amounts(reading_, merged(layers, "utilization", Names::verbatim, scope));
        resource.unfences = resource.fence_device &&
                            (meta["provides"].text == "unfencing" || meta["requires"].text == "unfencing");
        configuration_.options.unfencing |= resource.unfences;
        read_needs(resource, either(meta["requires"], read_operations(resource, layers, scope)));
    }

    void read_connection(Resource& resource) const {
        resource.remote_node = find_node(reading_.cluster.nodes, resource.id);
        resource.reconnect_interval =
            parse_interval(resource.definition.parameter("reconnect_interval")).value_or(0) / 1000;
        // The failure is what keeps the connection down, so it lapses when it is time to try again.
        if (resource.reconnect_interval > 0) resource.failure_timeout = resource.reconnect_interval;
    }

    void read_needs(Resource& resource, const Setting& stated) {
        using enum Requires;
        const Dialect& dialect = configuration_.dialect;
        Requires usual = dialect.starts_await_fencing ? fencing : quorum;
        if (resource.fence_device) usual = dialect.devices_need_quorum ? quorum : nothing;
        if (resource.remote_node != none) usual = quorum;
        if (usual == fencing && !stated)
            needs_by_default_.push_back(static_cast<int>(configuration_.resources.size()));
        resource.needs = reading_.choice(
            stated, usual,
            {{"nothing", nothing}, {"quorum", quorum}, {"fencing", fencing}, {"unfencing", unfencing}});
        configuration_.options.unfencing |= resource.needs == unfencing;
        if (resource.fence_device || !configuration_.options.fencing)
            resource.needs = std::min(resource.needs, quorum);
    }

    /// Returns what the start operation says that it requires.
    Setting read_operations(Resource& resource, const Layers& layers, RuleScope scope) const {
        Setting needs;
        const auto add_policy = [&](Verb verb, Settings settings) {
            settings.inherit(merged(section_.all("op_defaults"), "meta_attributes", Names::options, scope));
            const bool enabled =
                reading_.boolean(settings["enabled"], true) && !reading_.boolean(settings["disabled"], false);
            OperationRule& rule = resource.operations.emplace_back(
                OperationRule{verb, scope.interval, reading_.role(settings["role"]), enabled});
            if (!settings["on-fail"]) return;
            using enum OnFail;
            rule.on_fail = reading_.choice(settings["on-fail"], restart,
                                           {{"ignore", ignore},
                                            {"nothing", ignore},
                                            {"demote", demote},
                                            {"restart", restart},
                                            {"restart-container", restart_container},
                                            {"standby", standby},
                                            {"block", block},
                                            {"stop", stop},
                                            {"fence", fence}});
        };
        for (const Element* layer : layers)
            for (const Element* list : layer->all("operations"))
                for (const Element* op : resolved(reading_, *list).all("op")) {
                    reading_.spend(*op);
                    scope.operation = reading_.required(*op, "name").text;
                    scope.interval = reading_.milliseconds(tolerated(attribute(*op, "interval")));
                    Settings settings =
                        read_settings(reading_, *op, "meta_attributes", Names::options, scope);
                    for (const auto& [name, value] : op->attributes)
                        settings.values[name] = {name, value, op->line, true};
                    if (scope.operation == "start") needs = either(settings["prereq"], settings["requires"]);

                    add_policy(verb_named(scope.operation), std::move(settings));
                }
        // The defaults also cover the operations that are not spelled out.
        scope.interval = 0;
        if (!section_.all("op_defaults").empty())
            for (const std::string_view name : {"start", "stop", "promote", "demote", "monitor"}) {
                scope.operation = name;
                add_policy(verb_named(name), {});
            }
        return needs;
    }

    /// Resolves the names of containers and of remote nodes, which may come later in the file.
    void link(int index) {
        Resource& resource = configuration_.resources[index];
        if (resource.kind != Kind::primitive) return;
        if (const Setting name = texts_[index].meta["container"]) {
            resource.container = configuration_.find(name.text).resource;
            if (resource.container == none) reading_.reject(tolerated(name), "the id of a resource");
            if (resource.container == index) resource.container = none;
        }
        if (resource.remote_node == none) return;
        Node& node = reading_.cluster.nodes[resource.remote_node];
        node.connection = index;
        if (resource.container == none) return;
        add_remote_node(reading_, node.name, node.line, Node::Kind::guest);
        resource.needs = std::min(resource.needs, Requires::quorum);
    }

    Reading& reading_;
    Configuration& configuration_;
    const Element& section_;
    const Settings &defaults_, &supposed_;
    std::vector<int> needs_by_default_;
    std::vector<ResourceText> texts_;
};

}  // namespace

std::vector<ResourceText> read_resources(Reading& reading, const Element& section, const Settings& options,
                                         const Settings& supposed) {
    return ResourceReader(reading, section, options, supposed).run();
}

}  // namespace sharedroot::policy
