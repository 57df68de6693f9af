// fence_scsi_check and fence_scsi_check_hardreboot, for watchdog(8): has this node been fenced?
#include "agent.h"
#include "cli/locations.h"
#include "cli/seconds.h"
#include "membership/status.h"
#include "reporter.h"
#include "support/text.h"

namespace sharedroot::agent {
namespace {

using namespace std::chrono_literals;

constexpr int exit_fenced = 2;

struct Tuning {
    unsigned retries = 0;
    Duration retry_sleep = 1s, timeout = 5s;
    bool verbose = false, quiet = false;
};

void apply_setting(Tuning& tuning, const std::string& name, const std::string& value) {
    if (name == "retry") {
        const auto retries = parse_integer<unsigned>(value);
        if (!retries) fail("retry must be a number, not '{}'", value);
        tuning.retries = *retries;
    }
    if (name == "retry-sleep") tuning.retry_sleep = cli::parse_seconds(value, name);
    if (name == "--power-timeout" && value != "0") tuning.timeout = cli::parse_seconds(value, name);
    if (name == "verbose") tuning.verbose = parse_boolean(value).value_or(false);
    if (name == "--suppress-errors") tuning.quiet = true;
}

/// A slip in these files is warned of: failing would reboot a healthy node.
Tuning read_tuning(const Sysroot& sysroot, const FreezeGuard& guard, Reporter& report) {
    Tuning tuning;
    for (const char* name : {"/etc/sysconfig/watchdog", "/etc/sysconfig/stonith"}) {
        if (!guard.may_touch(sysroot.outside(name))) continue;
        const std::string text = lower_case(sysroot.attribute(name));
        for (const auto line : lines_of(without_bom(text))) {
            const auto words = split(line.substr(0, line.find('#')), "= \t\"'");
            try {
                if (!words.empty()) apply_setting(tuning, std::string(words[0]), std::string(words.back()));
            } catch (const Error& error) {
                report.warning(formatted("{}: {}", name, error.what()));
            }
        }
    }
    return tuning;
}

}  // namespace

int run_watchdog_check(const cli::Invocation& invocation, cli::Machine& machine) {
    const auto& arguments = invocation.arguments;
    // There is no repair for a fence, so the error goes back to the daemon.
    if (!arguments.empty() && arguments[0] == "repair")
        return arguments.size() > 1 ? parse_integer<int>(arguments[1]).value_or(1) : 1;

    std::vector<Flag> flags = cli::location_flags();
    flags.push_back({"help", 'h', "", "Show this help and exit"});
    CommandLine line = parse_command_line(arguments, flags);
    if (line.has("help")) {
        machine.out(formatted("Usage: {} [test | repair N]\n\nExits 2 if a LUN lacks this node's key.\n\n{}",
                              invocation.name, describe_flags(flags)));
        return 0;
    }
    membership::Settings settings{.locations = cli::locations_of(line)};
    const FreezeGuard& guard = settings.locations.guard;
    machine.never_block(guard);
    Reporter report(machine);
    const Tuning tuning = read_tuning(settings.locations.sysroot, guard, report);
    line.flags = {{"verbose", tuning.verbose ? "1" : "0"}, {"quiet", tuning.quiet ? "1" : "0"}};
    report.configure(line, guard);
    const membership::Log log = report.log(settings.locations.sysroot);
    settings.timeout = tuning.timeout;

    for (unsigned attempt = 0;; ++attempt) {
        try {
            membership::Context context(settings, machine, log);
            require_still_registered(context);
            return 0;
        } catch (const Error& error) {
            report.failure(error.what());
            if (attempt == tuning.retries) {
                log.change(formatted("this node has lost its storage: {}", error.what()));
                break;
            }
        }
        machine.transport().sleep(tuning.retry_sleep);
    }
    if (invocation.name.find("_hardreboot") != std::string::npos) machine.reboot();
    return exit_fenced;
}

}  // namespace sharedroot::agent
