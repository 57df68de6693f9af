#include "policy/model/limits.h"
#include "policy/readers/cib.h"

namespace sharedroot::policy {
namespace {

Condition read_expression(const Reading& reading, const Element& element, const RuleScope& scope) {
    using enum Condition::Test;
    using enum Condition::Type;
    Condition condition;
    condition.attribute = with_captures(reading.required(element, "attribute").text, scope.captures);
    condition.test = reading.choice(reading.required(element, "operation"), eq,
                                    {{"eq", eq},
                                     {"ne", ne},
                                     {"lt", lt},
                                     {"lte", lte},
                                     {"gt", gt},
                                     {"gte", gte},
                                     {"defined", defined},
                                     {"not_defined", not_defined}});
    const auto numeric = reading.configuration.dialect.orderings_are_numeric ? number : integer;
    condition.type =
        reading.choice(attribute(element, "type"), unstated,
                       {{"string", string}, {"integer", integer}, {"number", numeric}, {"version", version}});
    Setting value = attribute(element, "value");
    if (const Settings* source = reading.choice<const Settings*>(
            attribute(element, "value-source"), nullptr,
            {{"literal", nullptr}, {"param", scope.parameters}, {"meta", scope.meta}}))
        value = either((*source)[value.text], (*source)[dashed(value.text)]);
    condition.value = value.text;
    if (value || condition.test == defined || condition.test == not_defined) return condition;

    // With no value to compare, only the attribute's presence can be tested.
    if (condition.test != eq && condition.test != ne) return Condition::constant(false);
    condition.test = condition.test == eq ? not_defined : defined;
    return condition;
}

bool matches(const Element& element, std::string_view name, std::string_view value) {
    return element.find(name).value_or(value) == value;
}

Condition read_condition(const Reading& reading, const Element& element, const RuleScope& scope, int depth) {
    if (depth > xml::max_depth) reading.refuse(element, "the rule refers to itself, or is nested too deeply");
    reading.spend(element);
    if (element.name == "expression") return read_expression(reading, element, scope);
    if (element.name == "date_expression")
        return Condition::constant(date_expression_holds(reading, element));
    if (element.name == "rsc_expression")
        return Condition::constant(!scope.type.empty() && matches(element, "class", scope.agent_class) &&
                                   matches(element, "provider", scope.provider) &&
                                   matches(element, "type", scope.type));
    if (element.name == "op_expression") {
        const Setting interval = attribute(element, "interval");
        return Condition::constant(element.find("name") == scope.operation &&
                                   (!interval || reading.milliseconds(interval) == scope.interval));
    }
    if (element.name != "rule")
        reading.refuse(element, formatted("<{}> is not supported in a rule", element.name));

    using enum Condition::Test;
    const Element& rule = resolved(reading, element);
    Condition condition{.test =
                            reading.choice(attribute(rule, "boolean-op"), all, {{"and", all}, {"or", any}})};
    for (const Element& child : rule.children)
        condition.children.push_back(read_condition(reading, child, scope, depth + 1));
    return condition;
}

bool set_applies(const Reading& reading, const Element& set, const RuleScope& scope) {
    const auto rules = set.all("rule");
    const Attributes no_node;
    return rules.empty() || std::ranges::any_of(rules, [&](const Element* rule) {
               return read_rule(reading, *rule, scope)
                   .holds(scope.node ? *scope.node : no_node, reading.configuration.dialect);
           });
}

void add_pairs(const Reading& reading, const Element& list, Names names, Settings& settings) {
    for (const Element& child : list.children) {
        if (child.name == "attributes") add_pairs(reading, child, names, settings);
        if (child.name != "nvpair") continue;
        reading.spend(child);
        const Element& pair = resolved(reading, child);
        const std::string_view name = either(attribute(child, "name"), attribute(pair, "name")).text;
        const auto value = pair.find("value");
        if (!value || *value == "#default" || (value->empty() && names == Names::options)) continue;
        settings.add(names == Names::options ? dashed(name) : std::string(name),
                     {name, *value, pair.line, true});
    }
}

}  // namespace

Setting Settings::operator[](std::string_view name) const {
    const auto found = values.find(name);
    return found == values.end() ? Setting{} : found->second;
}

const Element& resolved(const Reading& reading, const Element& element) {
    const auto id = element.find("id-ref");
    if (!id) return element;
    const auto found = reading.reusable.find(*id);
    if (found == reading.reusable.end())
        reading.refuse(element, formatted("id-ref '{}' names no <{}>", *id, element.name));
    return *found->second;
}

std::string with_captures(std::string_view text, std::span<const std::string> captures) {
    std::string expanded;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto group = text[i] == '%' ? parse_integer<std::size_t>(text.substr(i + 1, 1)) : std::nullopt;
        if (group && *group < captures.size()) {
            expanded += captures[*group];
            ++i;
        } else {
            expanded += text[i];
        }
    }
    return expanded;
}

Condition read_rule(const Reading& reading, const Element& rule, const RuleScope& scope) {
    return read_condition(reading, rule, scope, 0);
}

Settings read_settings(const Reading& reading, const Element& owner, std::string_view tag, Names names,
                       const RuleScope& scope) {
    std::multimap<Score, const Element*, std::greater<>> sets;
    for (const Element& child : owner.children) {
        if (child.name != tag) continue;
        const Element& set = resolved(reading, child);
        const bool leads = set.find("id") == "cib-bootstrap-options";
        sets.emplace(leads ? infinity + 1 : reading.score(attribute(set, "score"), 0), &set);
    }
    Settings settings;
    for (const auto& [score, set] : sets)
        if (set_applies(reading, *set, scope)) add_pairs(reading, *set, names, settings);
    return settings;
}

Amounts read_amounts(Reading& reading, const Settings& settings) {
    auto& kinds = reading.configuration.capacity_kinds;
    Amounts amounts;
    if (reading.configuration.options.strategy == Strategy::by_score) return amounts;
    for (const auto& [name, setting] : settings.values) {
        const auto kind = static_cast<std::size_t>(std::ranges::find(kinds, name) - kinds.begin());
        if (kind == kinds.size()) kinds.push_back(name);
        reading.configuration.check_limit(setting.line, kinds.size(), limits::capacity_kinds,
                                          "kinds of utilization");
        const auto amount = parse_integer<std::uint32_t>(trimmed(setting.text));
        if (!amount) reading.reject(setting, "a whole number from 0 to 4294967295");
        amounts.resize(std::max(amounts.size(), kind + 1));
        amounts[kind] = amount.value_or(0);
    }
    return amounts;
}

}  // namespace sharedroot::policy
