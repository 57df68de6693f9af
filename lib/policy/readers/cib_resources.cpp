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
    ResourceReader(Reading& reading, const Element& section, const Settings& defaults)
        : reading_(reading), configuration_(reading.configuration), section_(section), defaults_(defaults) {}

    std::vector<ResourceText> run() {
        for (const Element* list : section_.all("resources"))
            for (const Element& element : list->children) {
                if (is_resource(element))
                    read(element, none, {});
                else if (element.name != "template")
                    reading_.refuse(element, formatted("<{}> is not a kind of resource", element.name));
            }
        for (std::size_t i = 0; i < texts_.size(); ++i) attach_container(static_cast<int>(i));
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
        if (!element.all("instance_attributes/rule").empty())
            for (const Node& node : reading_.cluster.nodes)
                text.parameters_by_node.push_back(
                    merged(layers, "instance_attributes", Names::verbatim, {.node = &node.attributes}));
        Settings& meta = text.meta;
        for (const auto& [name, value] : element.attributes)
            meta.add(name, {name, value, element.line, true});
        meta.inherit(merged(layers, "meta_attributes", Names::options, scope));
        if (configuration_.dialect.options_among_parameters)
            meta.inherit(merged(layers, "instance_attributes", Names::options, scope));
        meta.inherit(inherited);
        Settings for_children = meta;
        meta.inherit(merged(section_.all("rsc_defaults"), "meta_attributes", Names::options, scope));

        Resource resource{
            .id = std::string(reading_.required(element, "id").text), .line = element.line, .parent = parent};
        if (element.name == "bundle") reading_.refuse(element, "bundles are not supported");
        if (meta["remote-node"] || (scope.provider == "pacemaker" && scope.type == "remote"))
            reading_.refuse(element, "remote and guest nodes are not supported");
        read_common(resource, meta);
        if (element.name == "primitive") {
            read_primitive(resource, meta, layers, scope);
        } else if (element.name == "group") {
            resource.kind = Kind::group;
            resource.ordered = reading_.boolean(meta["ordered"], true);
            resource.colocated = reading_.boolean(meta["collocated"], true);
        } else {
            read_clone(resource, meta, element);
            // A clone's `ordered` is about its instances, not about the members of a cloned group.
            for_children.values.erase("ordered");
        }
        if (parent != none && resource.kind >= configuration_.resources[parent].kind)
            reading_.refuse(element, formatted("<{}> cannot be inside '{}'", element.name,
                                               configuration_.resources[parent].id));

        const int index = configuration_.add(std::move(resource));
        texts_.push_back(std::move(text));
        for (const Element& child : element.children)
            if (is_resource(child)) read(child, index, for_children);
        const Resource& added = configuration_.resources[index];
        if (added.kind == Kind::clone && added.children.size() != 1)
            reading_.refuse(element, formatted("clone '{}' must hold one primitive or group", added.id));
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
        clone.unique =
            reading_.boolean(meta["globally-unique"], configuration_.dialect.unique_clones_by_default);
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
        resource.allow_migrate = reading_.boolean(meta["allow-migrate"], false);
        resource.utilization = read_amounts(reading_, merged(layers, "utilization", Names::verbatim, scope));
        configuration_.options.unfencing |= resource.fence_device && meta["provides"].text == "unfencing";
        read_needs(resource, either(meta["requires"], read_operations(resource, layers, scope)));
    }

    void read_needs(Resource& resource, const Setting& stated) const {
        using enum Requires;
        const Dialect& dialect = configuration_.dialect;
        Requires usual = dialect.starts_await_fencing ? fencing : quorum;
        if (resource.fence_device) usual = dialect.devices_need_quorum ? quorum : nothing;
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
            if (!settings["on-fail"]) return;
            using enum OnFail;
            const OnFail on_fail = reading_.choice(settings["on-fail"], restart,
                                                   {{"ignore", ignore},
                                                    {"nothing", ignore},
                                                    {"demote", demote},
                                                    {"restart", restart},
                                                    {"restart-container", restart_container},
                                                    {"standby", standby},
                                                    {"block", block},
                                                    {"stop", stop},
                                                    {"fence", fence}});
            resource.failure_policies.push_back({verb, scope.interval, on_fail});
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
                    if (scope.operation == "monitor" && scope.interval > 0)
                        resource.monitor_intervals.push_back(scope.interval);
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

    /// What runs inside another resource runs with it and after it.
    void attach_container(int index) {
        const Setting name = texts_[index].meta["container"];
        if (!name || configuration_.resources[index].kind != Kind::primitive) return;
        const Reference container = configuration_.find(name.text);
        if (container.resource == none) reading_.refuse(name, "the id of a resource");
        if (container.resource == index) return;
        configuration_.resources[index].container = container.resource;
        configuration_.colocations.push_back({.line = name.line, .dependant = {index}, .primary = container});
        configuration_.orders.push_back({.line = name.line, .first = {container}, .then = {index}});
    }

    Reading& reading_;
    Configuration& configuration_;
    const Element& section_;
    const Settings& defaults_;
    std::vector<ResourceText> texts_;
};

}  // namespace

std::vector<ResourceText> read_resources(Reading& reading, const Element& section, const Settings& defaults) {
    return ResourceReader(reading, section, defaults).run();
}

}  // namespace sharedroot::policy
