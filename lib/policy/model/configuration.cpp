#include "policy/model/configuration.h"

#include "policy/model/limits.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

constexpr std::pair<std::string_view, Verb> verbs[] = {
    {"monitor", Verb::monitor},           {"start", Verb::start},   {"stop", Verb::stop},
    {"promote", Verb::promote},           {"demote", Verb::demote}, {"migrate_to", Verb::migrate_to},
    {"migrate_from", Verb::migrate_from}, {"status", Verb::monitor}};

}  // namespace

std::string_view name_of(Verb verb) {
    for (const auto& [word, named] : verbs)
        if (named == verb) return word;
    return "other";
}

Verb verb_named(std::string_view name) {
    for (const auto& [word, verb] : verbs)
        if (word == name) return verb;
    return Verb::other;
}

int Configuration::add(Resource resource) {
    const int index = static_cast<int>(resources.size());
    check_limit(resource.line, resources.size() + 1, limits::resources, "resources");
    if (const auto [other, added] = resource_ids.emplace(resource.id, index); !added)
        throw Error(at(resource.line, formatted("the id '{}' is already used on line {}", resource.id,
                                                resources[other->second].line)));
    if (resource.parent != none) resources[resource.parent].children.push_back(index);
    resources.push_back(std::move(resource));
    return index;
}

Reference Configuration::find(std::string_view id) const {
    if (const auto found = resource_ids.find(id); found != resource_ids.end()) return {found->second};
    const std::size_t colon = id.rfind(':');
    if (colon == std::string_view::npos) return {};
    const auto number = parse_integer<std::uint16_t>(id.substr(colon + 1));
    const auto found = resource_ids.find(id.substr(0, colon));
    if (!number || found == resource_ids.end()) return {};
    if (resources[top_of(found->second)].kind != Resource::Kind::clone) return {};
    return {found->second, *number};
}

int Configuration::top_of(int resource) const {
    while (resources[resource].parent != none) resource = resources[resource].parent;
    return resource;
}

std::string Configuration::at(int line, std::string_view text) const {
    return line > 0 ? formatted("{}:{}: {}", file, line, text) : formatted("{}: {}", file, text);
}

void Configuration::check_limit(int line, std::size_t count, std::size_t limit, std::string_view what) const {
    if (count > limit) throw Error(at(line, formatted("more than the limit of {} {}", limit, what)));
}

void Configuration::check_constraint_limit(int line) const {
    check_limit(line, locations.size() + colocations.size() + orders.size() + tickets.size(),
                limits::constraints, "constraints");
}

const Attributes& Definition::parameters_on(int node) const {
    const auto found = parameters_by_node.find(node);
    return found == parameters_by_node.end() ? parameters : found->second;
}

std::string_view Definition::parameter(std::string_view name) const {
    const auto found = parameters.find(name);
    return found == parameters.end() ? std::string_view() : found->second;
}

const OperationRule* PrimitiveOptions::monitor(bool promoted) const {
    const auto found = std::ranges::find_if(operations, [&](const OperationRule& rule) {
        return rule.recurs() && rule.role != Role::stopped && (rule.role == Role::promoted) == promoted;
    });
    return found == operations.end() ? nullptr : &*found;
}

}  // namespace sharedroot::policy
