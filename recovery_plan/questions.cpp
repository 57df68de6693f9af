#include <unistd.h>

#include "policy/questions/names.h"
#include "policy/reports/answers.h"
#include "policy/reports/reports.h"
#include "request.h"
#include "support/error.h"

namespace sharedroot::policy::program {
namespace {

template <class... Answer>
void print(const Request& request, const Answer&... answer) {
    request.machine.out(request.wants_json() ? as_json(answer...) : as_text(answer...));
}

int subject_of(const Request& request, const Cluster& cluster) {
    return resource_named(*cluster.configuration, request.line.words.at(2));
}

/// Redraws one line on each whole percent, and wipes it at the end.
void show_progress(cli::Machine& machine, std::size_t done, std::size_t total) {
    if (done == total)
        machine.err("\r\033[K");
    else if (done == 1 || 100 * done / total != 100 * (done - 1) / total)
        machine.err(formatted("\rRehearsing: {} of {}", done, total));
}

}  // namespace

int run_plan(const Request& request) {
    Cluster cluster = request.read();
    const StorageFindings storage =
        request.line.has("check-storage") ? check_storage(request, cluster) : StorageFindings();
    const std::vector<std::string> surprises = credit_fences(cluster, storage);
    Plan plan = make_plan(cluster, request.mode());
    if (!storage.empty()) hold_back(plan, storage);
    plan.transition.warnings.insert(plan.transition.warnings.end(), surprises.begin(), surprises.end());
    request.warn(plan.warnings());
    const std::string format = request.format();
    request.machine.out(format == "dot"        ? plan_as_dot(plan)
                        : format == "commands" ? plan_as_commands(plan)
                        : format == "json"     ? plan_as_json(plan, storage)
                                               : plan_as_text(plan, storage));
    return 0;
}

int run_explain(const Request& request) {
    const Cluster cluster = request.read();
    const int resource = subject_of(request, cluster);
    const Plan plan = make_plan(cluster, {.native = request.mode().native, .explain = true});
    request.warn(plan.warnings());
    print(request, plan, explain(plan, resource));
    return 0;
}

int run_rehearse(const Request& request) {
    const std::string only = request.value("only");
    if (request.line.has("only") && only != "nodes" && only != "resources")
        fail("--only is '{}'; expected nodes or resources", only);
    RehearsalOptions options{.pairs = request.number("depth", 1, 1, 2) == 2,
                             .losses = only != "resources",
                             .failures = only != "nodes"};
    if (isatty(STDERR_FILENO) != 0)
        options.progress = [&](std::size_t done, std::size_t total) {
            show_progress(request.machine, done, total);
        };
    const Cluster cluster = request.read();
    request.warn(make_plan(cluster, {.native = true}).warnings());
    const Rehearsal rehearsal = rehearse(cluster, request.mode(), options);
    print(request, cluster, rehearsal);
    return rehearsal.strands_anything() ? 1 : 0;
}

int run_failures(const Request& request) {
    const Cluster cluster = request.read();
    request.warn(cluster.configuration->warnings);
    print(request, cluster, failure_budget(cluster, subject_of(request, cluster), request.mode()));
    return 0;
}

int run_tune(const Request& request) {
    constexpr int most_failures = 1000;
    const std::string cib = request.read_bytes();
    const Cluster cluster = request.read(cib);
    const Configuration& configuration = *cluster.configuration;
    require_cib(configuration, "tune",
                "rgmanager has no scores or rules, only max_restarts and ordered failover domains");
    if (!request.line.has("prefer")) fail("tune needs --prefer NODE; see --help");
    const Goal goal{.resource = subject_of(request, cluster),
                    .failures = request.number("failures", Goal().failures, 1, most_failures),
                    .per_member = request.line.has("per-member"),
                    .preferred = node_named(cluster, request.value("prefer")),
                    .ping = request.value("ping", Goal().ping)};
    const Tuning tuning = tune(cluster, cib, goal);

    request.warn(configuration.warnings);
    for (const int member : primitives_of(configuration, goal.resource))
        if (const Resource& resource = configuration.resources[member]; resource.monitor_intervals.empty())
            request.warn({configuration.at(
                resource.line, resource.id + " has no recurring monitor, so its failures go unnoticed")});
    if (std::ranges::none_of(cluster.nodes,
                             [&](const Node& node) { return node.attributes.contains(goal.ping); }))
        request.warn({configuration.at(
            0, formatted("no node has the attribute {} yet, so none counts as having ping", goal.ping))});
    if (request.format() == "cib")
        request.machine.out(tuning.cib);
    else
        print(request, cluster, goal, tuning);
    return 0;
}

}  // namespace sharedroot::policy::program
