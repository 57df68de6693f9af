#include <unistd.h>

#include <cerrno>

#include "policy/readers/read.h"
#include "policy/reports/reports.h"
#include "support/command_line.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

constexpr std::string_view usage =
    "Usage: recovery_plan plan FILE [OPTION]...\n"
    "Works out where a cluster's resources go, and in which order of actions. It changes nothing.\n"
    "FILE is a Heartbeat 2 CIB, a Pacemaker CIB or a cluster.conf; - is standard input.\n\n";

void print(std::string_view text) {
    if (!write_all(STDOUT_FILENO, text)) fail("cannot write the output: {}", error_text(errno));
}

void complain(std::string_view text) {
    write_all(STDERR_FILENO, formatted("recovery_plan: {}\n", printable(text)));
}

std::string value_of(const CommandLine& line, std::string_view flag, const std::string& fallback = "") {
    return line.has(flag) ? *line.find(flag) : fallback;
}

Cluster read_input(const CommandLine& line) {
    ReadOptions options{.status_file = value_of(line, "status")};
    if (line.has("now")) {
        options.now = parse_time(value_of(line, "now"));
        if (!options.now)
            fail("--now is '{}'; expected a date such as 2024-05-01T09:30:00Z", value_of(line, "now"));
    }
    return read_cluster(line.words.at(1), options);
}

void run_plan(const CommandLine& line) {
    if (line.words.size() != 2) fail("plan takes one file; see --help");
    const std::map<std::string, std::string (*)(const Plan&)> formats{
        {"text", plan_as_text}, {"json", plan_as_json}, {"dot", plan_as_dot}};
    const auto format = formats.find(value_of(line, "format", "text"));
    if (format == formats.end())
        fail("--format is '{}'; expected text, json or dot", value_of(line, "format"));
    const Cluster cluster = read_input(line);
    const Plan plan = make_plan(cluster, {.native = line.has("native")});
    for (const std::string& warning : plan.warnings()) complain("warning: " + warning);
    print(format->second(plan));
}

void run(const std::vector<std::string>& arguments) {
    const std::vector<Flag> flags{
        {"format", 0, "FORMAT", "text (the default), json or dot"},
        {"status", 0, "FILE", "the output of clustat -x, for a cluster.conf"},
        {"now", 0, "ISO-DATE", "the time for date rules and failure timeouts"},
        {"native", 0, "", "predict what the input's own resource manager would do"},
        {"help", 'h', "", "show this help"},
        {"version", 'V', "", "show the version"},
    };
    const CommandLine line = parse_command_line(arguments, flags);
    if (line.has("help")) return print(std::string(usage) + describe_flags(flags));
    if (line.has("version")) return print("recovery_plan " SHAREDROOT_VERSION "\n");
    if (line.words.empty()) fail("which command? See --help");
    if (line.words.front() != "plan") fail("there is no command '{}'; see --help", line.words.front());
    run_plan(line);
}

}  // namespace
}  // namespace sharedroot::policy

int main(int argc, char** argv) {
    try {
        sharedroot::policy::run({argv + 1, argv + argc});
        return 0;
    } catch (const std::exception& error) {
        sharedroot::policy::complain(error.what());
        return 1;
    }
}
