#include <unistd.h>

#include <utility>

#include "policy/questions/names.h"
#include "policy/reports/answers.h"
#include "policy/reports/reports.h"
#include "request.h"
#include "support/error.h"
#include "support/text.h"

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

RehearsalOptions rehearsal_options(const Request& request) {
    const std::string only = request.value("only");
    if (request.line.has("only") && only != "nodes" && only != "resources")
        fail("--only is '{}'; expected nodes or resources", only);
    RehearsalOptions options{.quorum = parse_boolean(request.value("quorum")),
                             .pairs = request.number("depth", 1, 1, 2) == 2,
                             .losses = only != "resources",
                             .failures = only != "nodes"};
    if (isatty(STDERR_FILENO) != 0)
        options.progress = [&](std::size_t done, std::size_t total) {
            show_progress(request.machine, done, total);
        };
    return options;
}

}  // namespace

int run_plan(const Request& request) {
    Cluster cluster = request.read();
    const StorageFindings storage =
        request.line.has("check-storage") ? check_storage(request, cluster) : StorageFindings();
    const std::vector<std::string> surprises = credit_fences(cluster, storage);
    Plan plan = make_plan(cluster, request.mode());
    const Shortfall shortfall = native_shortfall(plan);
    if (!storage.empty()) hold_back(plan, storage);
    plan.transition.warnings.insert(plan.transition.warnings.end(), surprises.begin(), surprises.end());
    request.warn(plan.warnings());
    const std::string format = request.format();
    if (format == "commands" && (!request.what_ifs().empty() || request.line.has("option")) &&
        std::ranges::count(plan.transition.steps, Step::Action::fence, &Step::action) > 0)
        request.warn({"this script fences for what is only supposed; run it only once that has happened"});
    if (format != "text" && !shortfall.losses.empty()) {
        for (const Shortfall::Loss& loss : shortfall.losses) request.warn({loss.text});
        request.warn({advice_for(shortfall)});
    }
    request.machine.out(format == "dot"        ? plan_as_dot(plan)
                        : format == "commands" ? plan_as_commands(plan)
                        : format == "json"     ? plan_as_json(plan, storage, shortfall)
                                               : plan_as_text(plan, storage, shortfall));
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
    const RehearsalOptions options = rehearsal_options(request);
    const Cluster cluster = request.read();
    request.warn(make_plan(cluster, {.native = true}).warnings());
    const Rehearsal rehearsal = rehearse(cluster, request.real_mode(), options);
    print(request, cluster, rehearsal);
    return rehearsal.passes() ? 0 : 1;
}

int run_diff(const Request& request) {
    const RehearsalOptions options = rehearsal_options(request);
    const std::string& new_file = request.line.words.at(2);
    if (new_file == "-" && request.file() == "-") fail("only one of OLD and NEW can be standard input");
    // --option is part of the change. The other what-ifs are about the cluster that it meets.
    ReadOptions reading = request.read_options();
    const Attributes overrides = std::exchange(reading.overrides, {});
    Cluster old = read_cluster(request.file(), reading);
    suppose(old, request.what_ifs());
    const Cluster changed = read_cluster(new_file, {.now = old.now,
                                                    .corosync_file = reading.corosync_file,
                                                    .overrides = overrides,
                                                    .status_needed = false});
    request.warn(old.configuration->warnings);
    for (const std::string& warning : changed.configuration->warnings)
        if (std::ranges::count(old.configuration->warnings, warning) == 0) request.warn({warning});
    const Comparison comparison = compare(old, changed, request.real_mode(), options);
    print(request, comparison);
    return comparison.broken.empty() ? 0 : 1;
}

int run_history(const Request& request) {
    const auto& words = request.line.words;
    HistoryOptions options{words.size() > 2 ? words[2] : "", request.real_mode(), request.read_options(),
                           [&](Cluster& cluster) { suppose(cluster, request.what_ifs()); }};
    options.reading.literal_status = true;
    const History history = read_history(request.file(), options);
    request.warn(history.warnings);
    print(request, history);
    return 0;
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
        if (const Resource& resource = configuration.resources[member]; !resource.monitor(false))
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
