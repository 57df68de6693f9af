#include "policy/tuning/tune.h"

#include "policy/editing/cib_markup.h"
#include "policy/editing/xml_editor.h"
#include "policy/questions/names.h"
#include "policy/readers/read.h"
#include "policy/readers/reading.h"
#include "policy/tuning/criteria.h"
#include "policy/tuning/excerpt.h"
#include "policy/tuning/rules.h"

namespace sharedroot::policy {
namespace {

using Kind = Resource::Kind;

bool is_configuration(const xml::Tag& tag) {
    return tag.name != "status";
}

void require_tunable(const Configuration& configuration, const Goal& goal) {
    const Resource& resource = configuration.resources[goal.resource];
    const Resource& top = configuration.resources[configuration.top_of(goal.resource)];
    const auto refuse = [&](int line, const std::string& cause) {
        throw Error(configuration.at(line, cause));
    };
    if (top.has_replicas())
        refuse(top.line, formatted("'{}' is a clone; tune takes a group or a primitive", top.id));
    if (&top != &resource)
        refuse(resource.line, formatted("'{}' moves with its group; tune '{}'", resource.id, top.id));
    if (resource.orphan) refuse(0, formatted("'{}' is not in the configuration", resource.id));
    for (const int member : primitives_of(configuration, goal.resource))
        for (const OperationRule& policy : configuration.resources[member].operations)
            if (policy.verb == Verb::monitor && policy.on_fail.value_or(OnFail::restart) != OnFail::restart)
                refuse(
                    configuration.resources[member].line,
                    formatted("the monitor of '{}' needs on-fail=restart for its failures to be counted out",
                              configuration.resources[member].id));
}

/// What holds the group where it is: its members, and all that must move with it.
Score total_stickiness(const Configuration& configuration, int resource) {
    const std::vector<bool> tied = tied_tops(configuration, resource);
    std::int64_t total = 0;
    for (const int primitive : configured_primitives(configuration)) {
        const int top = configuration.top_of(primitive);
        if (tied[top] && configuration.resources[top].kind != Kind::clone)
            total += top == resource ? member_stickiness
                                     : std::max(0, configuration.resources[primitive].stickiness.value);
    }
    return clamped(total);
}

class Rewriter {
public:
    Rewriter(const Cluster& cluster, const std::string& cib, const Goal& goal)
        : cluster_(cluster),
          configuration_(*cluster.configuration),
          goal_(goal),
          id_(configuration_.resources[goal.resource].id),
          editor_(cib, configuration_.file, is_configuration) {}

    Tuning run(Score stickiness) {
        const std::string section = editor_.root().name == "cib" ? "configuration/" : "";
        for (const Element* list : editor_.root().all(section + "resources"))
            for (const Element& element : list->children)
                if (element.find("id") == id_) write_options(element);
        const auto sections = editor_.root().all(section + "constraints");
        if (sections.empty()) fail("{}: there is no <constraints> section", configuration_.file);
        for (const Element* location : editor_.root().all(section + "constraints/rsc_location"))
            remove_if_rival(*location);
        for (const Element& location : tuned_locations(cluster_, goal_, stickiness))
            tuning_.constraints += markup(location);
        editor_.insert(*sections.front(), tuning_.constraints);
        tuning_.cib = editor_.result();
        return tuning_;
    }

private:
    /// Failures are to cost nothing until the rule bans the node.
    std::vector<std::pair<std::string, std::string>> options() const {
        const std::string stickiness = std::to_string(member_stickiness);
        if (configuration_.dialect.failure_stickiness)
            return {{"resource_stickiness", stickiness}, {"resource_failure_stickiness", "0"}};
        return {{"resource-stickiness", stickiness}, {"migration-threshold", "INFINITY"}};
    }

    /// Corrects the option wherever the element or a member sets it. Returns whether the element does.
    bool correct(const Element& element, const std::string& option, const std::string& value) {
        bool found = false;
        const auto set = [&](const Element& holder, const std::string& attribute, const std::string& name) {
            if (dashed(name) != dashed(option) || !holder.find(attribute)) return;
            found = true;
            if (holder.find(attribute) == value) return;
            editor_.set_attribute(holder, attribute, value);
            tuning_.edits.push_back(
                formatted("line {}: set {} of {} to {}", holder.line, name, value_of(element, "id"), value));
        };
        for (const auto& [name, text] : element.attributes) set(element, name, name);
        for (const Element* pair : pairs_in(element, "meta_attributes"))
            set(*pair, "value", value_of(*pair, "name"));
        if (configuration_.dialect.options_among_parameters)
            for (const Element* pair : pairs_in(element, "instance_attributes"))
                set(*pair, "value", value_of(*pair, "name"));
        for (const Element* member : element.all("primitive")) correct(*member, option, value);
        return found;
    }

    void write_options(const Element& element) {
        std::vector<Element> pairs;
        for (const auto& [option, value] : options())
            if (!correct(element, option, value))
                pairs.push_back(
                    name_value_pair(formatted("{}-tuned-{}", id_, dashed(option)), option, value));
        if (pairs.empty()) return;
        tuning_.options = markup(pair_set(configuration_.dialect, "meta_attributes", id_ + "-tuned", pairs));
        editor_.insert(element, tuning_.options);
    }

    /// A location that bans nodes by name stays; any other would compete with the new ones.
    void remove_if_rival(const Element& element) {
        const std::string id = value_of(element, "id");
        if (!is_within(configuration_, configuration_.find(value_of(element, "rsc")).resource,
                       goal_.resource))
            return;
        const auto bans_by_name = [](const Element* rule) {
            return parse_score(value_of(*rule, "score")) == -infinity &&
                   std::ranges::all_of(rule->children, [](const Element& test) {
                       return test.find("attribute") == "#uname";
                   });
        };
        const bool is_ban = element.find("node") ? bans_by_name(&element)
                                                 : std::ranges::all_of(element.all("rule"), bans_by_name);
        if (is_ban && !id.starts_with(id_ + "-tuned-")) return;
        editor_.remove(element);
        tuning_.edits.push_back(formatted("line {}: remove the location {}", element.line, id));
    }

    const Cluster& cluster_;
    const Configuration& configuration_;
    const Goal& goal_;
    std::string id_;
    XmlEditor editor_;
    Tuning tuning_;
};

Tuning checked_tuning(const Cluster& cluster, const std::string& cib, const Goal& goal, Score stickiness) {
    Tuning tuning = Rewriter(cluster, cib, goal).run(stickiness);
    Cluster model = read_cluster_text(tuning.cib, cluster.configuration->file, {.now = cluster.now});
    for (std::size_t node = 0; node < model.nodes.size(); ++node)
        model.nodes[node].attributes = cluster.nodes[node].attributes;
    // The excerpt has no connections, so remote nodes take no part in the check.
    for (Node& node : model.nodes) node.connection = none;
    model.configuration = excerpt(*model.configuration, goal.resource);
    Goal in_model = goal;
    in_model.resource =
        model.configuration->find(cluster.configuration->resources[goal.resource].id).resource;
    tuning.verdict = at_place(cluster.configuration->file, [&] { return check_criteria(model, in_model); });
    return tuning;
}

}  // namespace

Tuning tune(const Cluster& cluster, const std::string& cib, const Goal& goal) {
    require_tunable(*cluster.configuration, goal);
    const Score stickiness = total_stickiness(*cluster.configuration, goal.resource);
    try {
        return checked_tuning(cluster, cib, goal, stickiness);
    } catch (const Error&) {
        // Stickiness that arrives along several colocations counts several times, so leave it more room.
        constexpr std::int64_t room = 20;
        return checked_tuning(cluster, cib, goal, clamped(room * stickiness));
    }
}

}  // namespace sharedroot::policy
