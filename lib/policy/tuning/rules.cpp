#include "policy/tuning/rules.h"

#include <span>

#include "policy/questions/names.h"
#include "policy/questions/what_if.h"
#include "support/error.h"

namespace sharedroot::policy {
namespace {

using xml::Element;

constexpr int most_expressions = 20'000;
constexpr Score preference = 50;

class RuleWriter {
public:
    RuleWriter(const Cluster& cluster, const Goal& goal)
        : configuration_(*cluster.configuration),
          goal_(goal),
          id_(configuration_.resources[goal.resource].id),
          operator_name_(configuration_.dialect.name == heartbeat.name ? "boolean_op" : "boolean-op") {}

    Element expression(const std::string& attribute, const std::string& operation, const std::string& value) {
        if (++expressions_ > most_expressions)
            fail(
                "adding up {} failures over the members of {} takes more than {} expressions; use "
                "--per-member, or fewer failures",
                goal_.failures, id_, most_expressions);
        Element element{"expression", {{"attribute", attribute}, {"operation", operation}}};
        if (!value.empty()) element.attributes.emplace_back("value", value);
        if (!value.empty() && operation != "eq") element.attributes.emplace_back("type", "number");
        return element;
    }

    /// "and" or "or" of the parts, nested no deeper than it must be.
    Element combine(const std::string& how, std::vector<Element> parts) const {
        if (parts.size() == 1) return std::move(parts.front());
        Element rule{"rule", {{"score", "0"}, {operator_name_, how}}};
        for (Element& part : parts)
            if (part.find(operator_name_) == how)
                std::ranges::move(part.children, std::back_inserter(rule.children));
            else
                rule.children.push_back(std::move(part));
        return rule;
    }

    /// Rules cannot add, so this lists the ways to split `least` between two halves of the counters.
    Element sum_reaches(std::span<const std::string> counters, int least) {
        if (counters.size() == 1) return expression(counters.front(), "gte", std::to_string(least));
        const auto left = counters.first(counters.size() / 2), right = counters.subspan(left.size());
        std::vector<Element> ways{sum_reaches(left, least), sum_reaches(right, least)};
        for (int share = 1; share < least; ++share)
            ways.push_back(combine("and", {sum_reaches(left, share), sum_reaches(right, least - share)}));
        return combine("or", std::move(ways));
    }

    Element exhausted() {
        std::vector<Element> ways;
        std::vector<std::string> together;
        for (const int member : primitives_of(configuration_, goal_.resource)) {
            const std::vector<std::string> own = counters_of(configuration_, member);
            together.insert(together.end(), own.begin(), own.end());
            if (goal_.per_member) ways.push_back(sum_reaches(own, goal_.failures));
        }
        if (!goal_.per_member) ways.push_back(sum_reaches(together, goal_.failures));
        return combine("or", std::move(ways));
    }

    Element location(const std::string& purpose, Score score, Element condition) const {
        if (condition.name != "rule") condition = {"rule", {{"score", "0"}}, {condition}};
        condition.attributes.front().second = score_text(score);
        const std::string id = formatted("{}-tuned-{}", id_, purpose);
        int serial = 0;
        number(condition, id, serial);
        return {"rsc_location", {{"id", id}, {"rsc", id_}}, {condition}};
    }

private:
    static void number(Element& element, const std::string& stem, int& serial) {
        element.attributes.emplace(element.attributes.begin(), "id", formatted("{}-{}", stem, ++serial));
        for (Element& child : element.children) number(child, stem, serial);
    }

    const Configuration& configuration_;
    const Goal& goal_;
    std::string id_, operator_name_;
    int expressions_ = 0;
};

/// In an opt-in cluster the new rules would open nodes to the resource, and the old ones are to go.
void keep_opted_nodes(RuleWriter& write, const Cluster& cluster, int resource,
                      std::vector<Element>& locations) {
    const ClusterState state = unpack(cluster, {.explain = true});
    const Instance& first =
        state.instances[state.instances_of[primitives_of(state.configuration, resource).front()].front()];
    std::vector<Element> allowed, closed;
    for (int node = 0; node < state.node_count(); ++node) {
        const auto closes = [](const Term& term) { return term.cause.reason == Reason::not_listed; };
        const auto old_ban = [&](const Location& location) {
            return location.id == state.configuration.resources[resource].id + "-tuned-closed" &&
                   location.condition.holds(cluster.nodes[node].attributes, state.dialect);
        };
        const bool is_closed = std::ranges::any_of(first.scores.terms(node), closes) ||
                               std::ranges::any_of(state.configuration.locations, old_ban);
        (is_closed ? closed : allowed).push_back(write.expression("#uname", "eq", cluster.nodes[node].name));
    }
    if (!allowed.empty()) locations.push_back(write.location("allowed", 0, write.combine("or", allowed)));
    if (!closed.empty())
        locations.push_back(write.location("closed", -infinity, write.combine("or", closed)));
}

}  // namespace

std::vector<std::string> counters_of(const Configuration& configuration, int primitive) {
    const Resource& resource = configuration.resources[primitive];
    std::vector<std::string> operations = monitors_of(resource), counters;
    // A fatal start sets its count to INFINITY, which bans the node without a rule.
    if (!configuration.options.start_failure_is_fatal.value) operations.emplace_back("start_0");
    for (const std::string& operation : operations)
        if (std::string name = count_attribute(configuration.dialect, resource.id, operation);
            std::ranges::count(counters, name) == 0)
            counters.push_back(std::move(name));
    return counters;
}

std::vector<Element> tuned_locations(const Cluster& cluster, const Goal& goal, Score stickiness) {
    RuleWriter write(cluster, goal);
    const Element preferred = write.expression("#uname", "eq", cluster.nodes[goal.preferred].name);
    const Element no_ping = write.combine(
        "or", {write.expression(goal.ping, "not_defined", ""), write.expression(goal.ping, "lte", "0")});
    // Each score outweighs the sum of those that rank below it. Stickiness holds only where there is ping,
    // so without it the preferred node gets as much again.
    std::vector<Element> locations{
        write.location("failures", -infinity, write.exhausted()),
        write.location("ping", 2 * (stickiness + preference), write.expression(goal.ping, "gt", "0")),
        write.location("preferred", preference, preferred),
        write.location("preferred-without-ping", stickiness, write.combine("and", {preferred, no_ping})),
    };
    if (!cluster.configuration->options.symmetric) keep_opted_nodes(write, cluster, goal.resource, locations);
    return locations;
}

}  // namespace sharedroot::policy
