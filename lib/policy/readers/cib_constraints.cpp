#include "policy/readers/cib.h"
#include "support/regex.h"

namespace sharedroot::policy {
namespace {

using References = std::vector<Reference>;

/// One side of a constraint: a resource set, or what a single id stands for.
struct Set {
    References members;
    bool sequential = false, require_all = true, later_members_lead = false;
    Setting role, action, score, kind;
};

class ConstraintReader {
public:
    ConstraintReader(Reading& reading, const Element& section, const std::vector<ResourceText>& texts)
        : reading_(reading), configuration_(reading.configuration), texts_(texts) {
        for (const Element* model : section.all("resources/template")) aliases_[attribute(*model, "id").text];
        for (int i = 0; i < std::ssize(texts); ++i)
            if (!texts[i].template_id.empty()) aliases_[texts[i].template_id].push_back(outermost({i}));
        for (const Element* tag : section.all("tags/tag")) {
            References members;
            for (const Element* member : tag->all("obj_ref"))
                if (const Reference found = configuration_.find(attribute(*member, "id").text);
                    found.resource != none)
                    members.push_back(outermost(found));
            aliases_[attribute(*tag, "id").text] = members;
        }
    }

    void read(const Element& element) {
        if (!in_lifetime(element)) return;
        if (element.name == "rsc_location")
            read_location(element);
        else if (element.name == "rsc_colocation")
            read_colocation(element);
        else if (element.name == "rsc_order")
            read_order(element);
        else if (element.name == "rsc_ticket")
            read_ticket(element);
        else
            reading_.refuse(element, formatted("<{}> is not a kind of constraint", element.name));
    }

private:
    bool in_lifetime(const Element& element) const {
        const auto rules = element.all("lifetime/rule");
        return rules.empty() || std::ranges::any_of(rules, [&](const Element* rule) {
                   return read_rule(reading_, *rule, {}).holds({}, configuration_.dialect);
               });
    }

    /// Naming what is inside a clone names the clone.
    Reference outermost(Reference reference) const {
        const int top = configuration_.top_of(reference.resource);
        const bool cloned = configuration_.resources[top].kind == Resource::Kind::clone;
        return cloned && reference.number == none ? Reference{top} : reference;
    }

    References named(const Setting& id, const Setting& number = {}) const {
        Reference found = configuration_.find(id.text);
        if (found.resource != none && number && !configuration_.resources[found.resource].children.empty())
            found = {configuration_.resources[found.resource].children.front(), reading_.count(number, 0)};
        if (found.resource != none) return {outermost(found)};
        if (const auto alias = aliases_.find(id.text); alias != aliases_.end()) return alias->second;
        reading_.warn(id.line,
                      formatted("there is no resource '{}', so this constraint on it is ignored", id.text));
        return {};
    }

    /// The side named by the attribute `name`, or by `old_name` in Heartbeat's spelling.
    References side(const Element& element, const std::string& name, std::string_view old_name) const {
        const Setting id = attribute(element, old_name);
        return named(id ? id : reading_.required(element, name), attribute(element, name + "-instance"));
    }

    std::vector<Set> sets_of(const Element& constraint) const {
        std::vector<Set> sets;
        for (const Element* child : constraint.all("resource_set")) {
            const Element& element = resolved(reading_, *child);
            Set set{.sequential = reading_.boolean(attribute(element, "sequential"), true),
                    .require_all = reading_.boolean(attribute(element, "require-all"), true),
                    .later_members_lead = element.find("ordering").value_or("group") != "group",
                    .role = attribute(element, "role"),
                    .action = attribute(element, "action"),
                    .score = attribute(element, "score"),
                    .kind = attribute(element, "kind")};
            for (const Element* member : element.all("resource_ref"))
                for (const Reference reference : named(reading_.required(*member, "id"))) {
                    reading_.spend(*member);
                    set.members.push_back(reference);
                }
            sets.push_back(std::move(set));
        }
        return sets;
    }

    void read_location(const Element& element) {
        const Setting role = attribute(element, "role");
        if (const Setting pattern = attribute(element, "rsc-pattern"))
            return locate_matches(element, pattern);
        std::vector<Set> sets = sets_of(element);
        if (sets.empty()) sets.push_back({.members = named(reading_.required(element, "rsc"))});
        for (const Set& set : sets)
            for (const Reference subject : set.members) locate(element, subject, either(set.role, role), {});
    }

    void locate_matches(const Element& element, const Setting& pattern) {
        const bool inverted = pattern.text.starts_with('!');
        std::vector<std::pair<int, std::vector<std::string>>> matches;
        try {
            const Regex regex(pattern.text.substr(inverted ? 1 : 0));
            for (int i = 0; i < std::ssize(texts_); ++i) {
                const Resource& resource = configuration_.resources[i];
                if (resource.parent != none || (resource.implicit && resource.bundle != none)) continue;
                reading_.spend(element);
                const auto groups = regex.captures(configuration_.resources[i].id);
                if (groups.has_value() != inverted)
                    matches.emplace_back(i, groups.value_or(std::vector<std::string>()));
            }
        } catch (const Error& error) {
            reading_.refuse(element, error.what());
        }
        for (const auto& [resource, captures] : matches)
            locate(element, {resource}, attribute(element, "role"), captures);
    }

    void locate(const Element& element, Reference subject, const Setting& role,
                std::span<const std::string> captures) {
        Location location{.id = std::string(attribute(element, "id").text),
                          .line = element.line,
                          .subject = subject,
                          .role = reading_.role(role),
                          .exclusive = element.find("resource-discovery") == "exclusive",
                          .probes = element.find("resource-discovery") != "never"};
        reading_.spend(element);
        configuration_.check_constraint_limit(element.line);
        if (const Setting node = attribute(element, "node")) {
            location.node = find_node(reading_.cluster.nodes, node.text);
            location.score = reading_.score(reading_.required(element, "score"), 0);
            if (location.node != none) return configuration_.locations.push_back(std::move(location));
            return reading_.warn(
                element.line, formatted("there is no node '{}', so this constraint is ignored", node.text));
        }
        const ResourceText& text = texts_[subject.resource];
        const auto rules = element.all("rule");
        if (rules.empty())
            reading_.warn(element.line, "this location has neither a node nor a rule, so it is ignored");
        for (const Element* child : rules) {
            const Element& rule = resolved(reading_, *child);
            location.line = rule.line;
            location.role = reading_.role(either(attribute(rule, "role"), role));
            location.score = reading_.score(attribute(rule, "score"), 0);
            location.until = end_of_rule(reading_, rule);
            location.score_attribute = with_captures(attribute(rule, "score-attribute").text, captures);
            const auto add_with = [&](const Settings& parameters) {
                location.condition = read_rule(
                    reading_, rule, {.parameters = &parameters, .meta = &text.meta, .captures = captures});
                configuration_.locations.push_back(location);
                configuration_.check_constraint_limit(element.line);
            };
            if (text.parameters_by_node.empty()) add_with(text.parameters);
            for (const auto& [node, parameters] : text.parameters_by_node) {
                location.node = node;
                add_with(parameters);
            }
        }
    }

    void read_colocation(const Element& element) {
        const Setting score = attribute(element, "score");
        const auto link = [&](Reference dependant, const Set& from, Reference primary, const Set& to,
                              const Setting& stated) {
            const Colocation colocation{
                .line = element.line,
                .dependant = dependant,
                .primary = primary,
                .score = reading_.score(stated, 0),
                .dependant_role = reading_.role(from.role),
                .primary_role = reading_.role(to.role),
                .node_attribute = std::string(attribute(element, "node-attribute").text),
                .influence = reading_.boolean(tolerated(attribute(element, "influence")),
                                              configuration_.resources[dependant.resource].critical)};
            reading_.spend(element);
            if (colocation.score != 0 && dependant != primary)
                configuration_.colocations.push_back(colocation);
            configuration_.check_constraint_limit(element.line);
        };
        const auto link_sets = [&](const Set& from, const Set& to) {
            // One member stands for a sequential set.
            const std::span dependants(from.members), primaries(to.members);
            if (dependants.empty() || primaries.empty()) return;
            for (const Reference dependant : from.sequential ? dependants.first(1) : dependants)
                for (const Reference primary : to.sequential ? primaries.last(1) : primaries)
                    link(dependant, from, primary, to, score);
        };

        const std::vector<Set> sets = sets_of(element);
        if (aliases_.contains(attribute(element, "rsc").text) &&
            aliases_.contains(attribute(element, "with-rsc").text))
            return reading_.warn(element.line,
                                 "two templates or tags cannot be colocated, so this is ignored");
        if (sets.empty()) {
            const Set from{.members = side(element, "rsc", "from"),
                           .role = either(attribute(element, "rsc-role"), attribute(element, "from-role"))};
            const Set to{.members = side(element, "with-rsc", "to"),
                         .role = either(attribute(element, "with-rsc-role"), attribute(element, "to-role"))};
            link_sets(from, to);
            if (element.find("from") && reading_.boolean(attribute(element, "symmetrical"), false))
                link_sets(to, from);
        }
        for (std::size_t s = 0; s < sets.size(); ++s) {
            const Set& set = sets[s];
            const Setting inner = either(set.score, score);
            const bool apart = reading_.score(inner, 0) < 0;
            for (std::size_t later = 1; set.sequential && later < set.members.size(); ++later)
                for (std::size_t earlier = apart ? 0 : later - 1; earlier < later; ++earlier) {
                    const bool reversed = set.later_members_lead && !apart;
                    link(set.members[reversed ? earlier : later], set,
                         set.members[reversed ? later : earlier], set, inner);
                }
            if (s > 0) link_sets(sets[s - 1], set);
        }
    }

    void read_ticket(const Element& element) {
        using enum TicketConstraint::Loss;
        std::vector<Set> sets = sets_of(element);
        if (sets.empty())
            sets.push_back({.members = side(element, "rsc", "rsc"), .role = attribute(element, "rsc-role")});
        for (const Set& set : sets) {
            TicketConstraint constraint{.line = element.line,
                                        .ticket = std::string(reading_.required(element, "ticket").text),
                                        .role = reading_.role(set.role)};
            constraint.loss = reading_.choice(
                attribute(element, "loss-policy"), constraint.role == Role::promoted ? demote : stop,
                {{"stop", stop}, {"demote", demote}, {"fence", fence}, {"freeze", freeze}});
            if (constraint.loss == fence && !configuration_.options.fencing) constraint.loss = stop;
            for (const Reference subject : set.members) {
                constraint.subject = subject;
                configuration_.tickets.push_back(constraint);
            }
            configuration_.check_constraint_limit(element.line);
        }
    }

    Verb order_verb(const Setting& action) const {
        using enum Verb;
        return reading_.choice(action, start,
                               {{"start", start}, {"stop", stop}, {"promote", promote}, {"demote", demote}});
    }

    /// The sides of an order without sets.
    std::vector<Set> order_sides(const Element& element) const {
        const Setting action = either(attribute(element, "first-action"), attribute(element, "action"));
        const Setting other = either(attribute(element, "then-action"), attribute(element, "to-action"));
        std::vector<Set> sides{{.members = side(element, "first", "from"), .action = action},
                               {.members = side(element, "then", "to"), .action = either(other, action)}};
        if (element.find("from") &&
            reading_.choice(attribute(element, "type"), true, {{"after", true}, {"before", false}}))
            std::swap(sides[0], sides[1]);
        return sides;
    }

    Order::Kind order_kind(const Setting& kind, Order::Kind fallback) const {
        using enum Order::Kind;
        return reading_.choice(tolerated(kind), fallback,
                               {{"Mandatory", mandatory}, {"Optional", optional}, {"Serialize", serialize}});
    }

    void read_order(const Element& element) {
        using enum Order::Kind;
        const Order::Kind kind =
            order_kind(attribute(element, "kind"),
                       reading_.score(attribute(element, "score"), infinity) == 0 ? optional : mandatory);
        Order order{.line = element.line, .kind = kind};
        order.symmetrical = reading_.boolean(attribute(element, "symmetrical"), order.kind != serialize);
        order.least_instances = reading_.boolean(attribute(element, "require-all"), true) ? 0 : 1;
        const auto link = [&](References first, const Set& from, Reference then, const Set& to) {
            for (std::size_t i = 0; i < first.size(); ++i) reading_.spend(element);
            order.first = std::move(first);
            order.then = then;
            order.first_verb = order_verb(from.action);
            order.then_verb = order_verb(to.action);
            configuration_.orders.push_back(order);
            configuration_.check_constraint_limit(element.line);
        };

        std::vector<Set> sets = sets_of(element);
        order.from_sets = !sets.empty();
        if (sets.empty()) sets = order_sides(element);
        if (std::ranges::any_of(sets, [](const Set& set) {
                return set.action.text.find("notify") != std::string_view::npos;
            }))
            return reading_.warn(element.line, "notifications are not planned, so this order is ignored");
        for (std::size_t s = 0; s < sets.size(); ++s) {
            const Set& set = sets[s];
            const std::span members(set.members);
            order.kind = order_kind(set.kind, kind);
            for (std::size_t later = 1; later < members.size(); ++later)
                if (set.sequential || order.kind == serialize)
                    link({members[later - 1]}, set, members[later], set);
            order.kind = kind;
            if (s == 0 || members.empty() || sets[s - 1].members.empty()) continue;
            const Set& before = sets[s - 1];
            const std::span firsts(before.members);
            for (const Reference then : set.sequential ? members.first(1) : members) {
                if (!before.require_all)
                    link(before.members, before, then, set);
                else
                    for (const Reference first : before.sequential ? firsts.last(1) : firsts)
                        link({first}, before, then, set);
            }
        }
    }

    Reading& reading_;
    Configuration& configuration_;
    const std::vector<ResourceText>& texts_;
    std::map<std::string_view, References> aliases_;  ///< Templates and tags.
};

}  // namespace

void read_constraints(Reading& reading, const Element& section, const std::vector<ResourceText>& texts) {
    ConstraintReader reader(reading, section, texts);
    for (const Element* list : section.all("constraints"))
        for (const Element& element : list->children) reader.read(element);
}

}  // namespace sharedroot::policy
