#include <sys/utsname.h>

#include "policy/editing/saved_file.h"
#include "policy/reports/answers.h"
#include "request.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::policy::program {
namespace {

/// The last value given under any of a flag's names.
std::optional<std::string> given(const Request& request, std::initializer_list<std::string_view> names) {
    std::optional<std::string> last;
    for (const auto& [name, value] : request.line.flags)
        if (std::ranges::count(names, name) > 0) last = value;
    return last;
}

std::string operation_of(const Request& request) {
    if (!request.line.has("operation")) {
        if (request.line.has("interval")) fail("--interval needs --operation");
        return {};
    }
    const auto interval = parse_interval(request.value("interval", "0"));
    if (!interval) fail("--interval is '{}'; expected a time such as 10s", request.value("interval"));
    return formatted("{}_{}", request.value("operation"), *interval);
}

FailCounter counter_for(const Request& request, const Cluster& cluster) {
    utsname host{};
    uname(&host);
    return {cluster, given(request, {"resource", "resource-id"}).value_or(""),
            given(request, {"node", "node-uname", "uname"}).value_or(host.nodename), operation_of(request)};
}

std::string query_line(const FailCounter& counter, bool quiet) {
    const bool old = counter.dialect().name == heartbeat.name;
    const std::string value = old ? std::to_string(counter.value()) : score_text(counter.value());
    return quiet ? value
                 : formatted("{} name={} value={}", old ? "" : "scope=status ", counter.name(), value);
}

void change(const Request& request, std::optional<Score> count, bool quiet) {
    if (!request.what_ifs().empty() || request.line.has("option"))
        fail("a what-if is never written to a file; use it with --query");
    if (request.file() == "-") fail("failcount changes a file in place, so it cannot take standard input");
    const SavedFile file(request.file());
    const std::string before = file.read();
    if (before != request.read_bytes())
        fail("{}: failcount changes only a plain file, so unpack this one first", request.file());
    const Cluster cluster = request.read(before);
    const FailCounter counter = counter_for(request, cluster);
    if (const std::string after = counter.written_into(before, count); after != before) file.replace(after);

    if (request.wants_json())
        request.machine.out(as_json(counter, count.value_or(0)));
    else if (!quiet && count.value_or(0) == 0 && counter.dialect().name == pacemaker.name)
        request.machine.out(printable(formatted("Cleaned up {} on {}", counter.id(), counter.node().name)) +
                            "\n");
}

}  // namespace

int run_failcount(const Request& request) {
    const bool quiet = given(request, {"quiet", "silent"}).has_value();
    const bool resets = given(request, {"delete", "delete-attr"}).has_value(),
               sets = request.line.has("attr-value");
    if (given(request, {"query", "get-value"}).has_value() + resets + sets > 1)
        fail("give only one of -G, -D and -v");
    if (!given(request, {"resource", "resource-id"})) fail("failcount needs -r RESOURCE; see --help");
    if (sets) {
        const bool infinite = equal_ignoring_case(request.value("attr-value"), "INFINITY");
        change(request, infinite ? infinity : request.number("attr-value", 0, 0, infinity), quiet);
    } else if (resets) {
        change(request, std::nullopt, quiet);
    } else {
        const Cluster cluster = request.read();
        const FailCounter counter = counter_for(request, cluster);
        request.machine.out(request.wants_json() ? as_json(counter, counter.value())
                                                 : printable(query_line(counter, quiet)) + "\n");
    }
    return 0;
}

}  // namespace sharedroot::policy::program
