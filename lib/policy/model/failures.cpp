#include "policy/model/failures.h"

#include "support/format.h"

namespace sharedroot::policy {
namespace {

constexpr std::string_view count_prefix = "fail-count-", time_prefix = "last-failure-";
constexpr std::int64_t usual_interval = 10'000;

}  // namespace

std::optional<FailureAttribute> FailureAttribute::parse(std::string_view name) {
    const bool counts = name.starts_with(count_prefix);
    if (!counts && !name.starts_with(time_prefix)) return {};
    name.remove_prefix((counts ? count_prefix : time_prefix).size());
    const std::size_t hash = name.find('#');
    return FailureAttribute{counts, name.substr(0, hash),
                            hash == std::string_view::npos ? "" : name.substr(hash + 1)};
}

std::string FailureAttribute::name() const {
    return formatted("{}{}{}{}", is_count ? count_prefix : time_prefix, subject, operation.empty() ? "" : "#",
                     operation);
}

std::string operation_key(Verb verb, std::int64_t interval) {
    return formatted("{}_{}", name_of(verb), interval);
}

std::vector<std::string> monitors_of(const Resource& resource) {
    std::vector<std::string> keys;
    for (const OperationRule& rule : resource.operations)
        if (rule.recurs()) keys.push_back(operation_key(rule.verb, rule.interval));
    if (keys.empty()) keys.push_back(operation_key(Verb::monitor, usual_interval));
    return keys;
}

std::string count_attribute(const Dialect& dialect, std::string_view subject, std::string_view operation) {
    return FailureAttribute{true, subject, dialect.counts_per_operation ? operation : ""}.name();
}

void add_failure(Cluster& cluster, const Failure& failure) {
    const Configuration& configuration = *cluster.configuration;
    const Resource& failing = configuration.resources[failure.resource];
    Node& host = cluster.nodes[failure.node];

    Operation entry{.subject = {failure.resource},
                    .verb = failure.verb,
                    .code = result::error,
                    .expected = result::ok,
                    .when = cluster.now};
    if (failure.verb == Verb::monitor) {
        const OperationRule* monitor = failing.monitor(failure.promoted);
        entry.interval = monitor ? monitor->interval : usual_interval;
        if (failure.promoted) entry.expected = result::promoted;
    }
    auto position = host.history.end();
    for (auto other = host.history.begin(); other != host.history.end(); ++other) {
        if (other->subject.resource != failure.resource) continue;
        // Of several numbered instances, the one that fails is one that has run here.
        const bool continues = position != host.history.end() && other->subject == entry.subject;
        if (other->code == result::not_running && position != host.history.end() && !continues) continue;
        entry.subject = other->subject;
        entry.call = other->call + 1;
        position = other + 1;
    }
    if (failure.just_now) host.history.insert(position, entry);

    const bool fatal = failure.verb == Verb::stop ||
                       (failure.verb == Verb::start && configuration.options.start_failure_is_fatal.value);
    const bool numbered = configuration.resources[configuration.top_of(failure.resource)].unique &&
                          entry.subject.number != none;
    const std::string subject = numbered ? formatted("{}:{}", failing.id, entry.subject.number) : failing.id;
    const std::string count =
        count_attribute(configuration.dialect, subject, operation_key(failure.verb, entry.interval));
    const Score before = parse_score(host.attribute(count)).value_or(0);
    host.set(count, score_text(add_scores(before, fatal ? infinity : clamped(failure.times))));
    FailureAttribute time = *FailureAttribute::parse(count);
    time.is_count = false;
    host.set(time.name(), std::to_string(cluster.now));
}

bool last_seen_running(const Node& node, int resource) {
    const auto last = std::find_if(node.history.rbegin(), node.history.rend(), [&](const Operation& entry) {
        return entry.subject.resource == resource;
    });
    return last != node.history.rend() && last->verb != Verb::stop && last->code != result::not_running;
}

void forget_counts(Cluster& cluster, int resource, int node) {
    std::erase_if(cluster.nodes[node].attributes, [&](const auto& attribute) {
        const auto about = FailureAttribute::parse(attribute.first);
        return about && cluster.configuration->find(about->subject).resource == resource;
    });
}

void clean_up(Cluster& cluster, int resource, int node) {
    forget_counts(cluster, resource, node);
    std::erase_if(cluster.nodes[node].history, [&](const Operation& entry) {
        return entry.subject.resource == resource && entry.failed();
    });
}

}  // namespace sharedroot::policy
