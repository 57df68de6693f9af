#include "policy/readers/reading.h"

#include "policy/model/limits.h"

namespace sharedroot::policy {

Setting attribute(const Element& element, std::string_view name) {
    const auto text = element.find(name);
    return text ? Setting{name, *text, element.line} : Setting{};
}

std::string dashed(std::string_view name) {
    std::string text(name);
    std::ranges::replace(text, '_', '-');
    return text;
}

bool Reading::same_word(std::string_view word, std::string_view text) {
    return equal_ignoring_case(dashed(word), dashed(trimmed(text)));
}

void Reading::refuse(const Element& element, std::string_view cause) const {
    throw Error(configuration.at(element.line, cause));
}

void Reading::refuse(const Setting& setting, std::string_view expected) const {
    throw Error(configuration.at(setting.line,
                                 formatted("{} is '{}'; expected {}", setting.name, setting.text, expected)));
}

void Reading::warn(int line, std::string_view text) const {
    if (const auto [warning, is_new] = warned.insert(configuration.at(line, text)); is_new)
        configuration.warnings.push_back(*warning);
}

void Reading::reject(const Setting& setting, std::string_view expected) const {
    if (!setting.tolerated) refuse(setting, expected);
    warn(setting.line, formatted("{} is '{}'; expected {}, so the cluster ignores it", setting.name,
                                 setting.text, expected));
}

void Reading::spend(const Element& element) const {
    configuration.check_limit(element.line, ++expansions, limits::expansions,
                              "settings, rule terms and set members, with references expanded");
}

Setting Reading::required(const Element& element, std::string_view name) const {
    const Setting setting = attribute(element, name);
    if (setting.text.empty()) refuse(element, formatted("<{}> has no {}", element.name, name));
    return setting;
}

bool Reading::boolean(const Setting& setting, bool fallback) const {
    if (!setting) return fallback;
    const std::string word = lower_case(trimmed(setting.text));
    if (word == "y" || word == "n") return word == "y";
    const auto value = parse_boolean(word);
    if (!value) reject(setting, "true or false");
    return value.value_or(fallback);
}

Score Reading::score(const Setting& setting, Score fallback) const {
    if (!setting) return fallback;
    const auto value = parse_score(setting.text);
    if (!value) reject(setting, "a number, INFINITY or -INFINITY");
    if (!value || configuration.dialect.score_in(setting.text) == *value) return value.value_or(fallback);
    warn(setting.line,
         formatted("{} is '{}', which the cluster reads as 0; write INFINITY", setting.name, setting.text));
    return 0;
}

int Reading::count(const Setting& setting, int fallback) const {
    const Score value = score(setting, fallback);
    if (value < 0) reject(setting, "zero or more");
    return value < 0 ? fallback : value;
}

std::int64_t Reading::milliseconds(const Setting& setting) const {
    if (!setting) return 0;
    const auto value = parse_interval(setting.text);
    if (!value) reject(setting, "a duration such as 30s");
    return value.value_or(0);
}

Role Reading::role(const Setting& setting) const {
    using enum Role;
    return choice(setting, any,
                  {{"Started", any},
                   {"Stopped", stopped},
                   {"Promoted", promoted},
                   {"Master", promoted},
                   {"Unpromoted", unpromoted},
                   {"Slave", unpromoted},
                   {"default", any}});
}

Node& Reading::add_node(int line, std::string_view name) const {
    configuration.check_limit(line, cluster.nodes.size() + 1, limits::nodes, "nodes");
    if (const int other = find_node(cluster.nodes, name); other != none)
        throw Error(configuration.at(
            line, formatted("node '{}' is already defined on line {}", name, cluster.nodes[other].line)));
    Node& node = cluster.nodes.emplace_back(Node{.name = std::string(name), .line = line});
    node.set("#uname", name, line);
    return node;
}

}  // namespace sharedroot::policy
