// fence_scsi_check and fence_scsi_check_hardreboot, for watchdog(8): has this node been fenced?
#include "agent.h"
#include "host/targets.h"
#include "reporter.h"
#include "support/text.h"

namespace sharedroot::agent {
namespace {

using namespace std::chrono_literals;

constexpr int exit_fenced = 2;

struct Tuning {
    unsigned retries = 0;
    scsi::Duration retry_sleep = 1s, timeout = 5s;
    bool verbose = false, quiet = false;
};

void apply_setting(Tuning& tuning, const std::string& name, const std::string& value) {
    if (name == "retry") {
        const auto retries = parse_integer<unsigned>(value);
        if (!retries) fail("retry must be a number, not '{}'", value);
        tuning.retries = *retries;
    }
    if (name == "retry-sleep") tuning.retry_sleep = host::parse_seconds(value, name);
    if (name == "--power-timeout" && value != "0") tuning.timeout = host::parse_seconds(value, name);
    if (name == "verbose") tuning.verbose = parse_boolean(value).value_or(false);
    if (name == "--suppress-errors") tuning.quiet = true;
}

/// A slip in these files is warned of: failing would reboot a healthy node.
Tuning read_tuning(const Sysroot& sysroot, const cluster::FreezeGuard& guard, Reporter& report) {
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

/// Throws unless every LUN that this boot has joined lists our key.
void check_once(const host::Settings& settings, cli::Machine& machine) {
    host::Host host(settings, machine.transport());
    host.expect_frozen_root();
    // A stop in progress has unregistered, but not yet said so in the record.
    const Descriptor lock = host.store().lock_membership(state::Store::Role::fence, host.io().time_left());
    host.tolerate_damaged_record();
    if (!host.record().key && !host.stock_state()) return;
    const host::Targets targets = recorded_luns(host);
    const fencing::Survey states = fencing::survey(host.io(), targets.list());
    fencing::require_readable(states);
    missing_key(states, host.own_keys().front()).raise();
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
    host::Settings settings;
    apply_locations(line, settings);
    const cluster::FreezeGuard& guard = settings.guard;
    machine.never_block(guard);
    Reporter report(machine);
    const Tuning tuning = read_tuning(settings.sysroot, guard, report);
    line.flags = {{"verbose", tuning.verbose ? "1" : "0"}, {"quiet", tuning.quiet ? "1" : "0"}};
    report.configure(line, guard, settings);
    settings.timeout = tuning.timeout;

    for (unsigned attempt = 0;; ++attempt) {
        try {
            check_once(settings, machine);
            return 0;
        } catch (const Error& error) {
            report.failure(error.what());
            if (attempt == tuning.retries) {
                settings.log(formatted("this node has lost its storage: {}", error.what()));
                break;
            }
        }
        machine.transport().sleep(tuning.retry_sleep);
    }
    if (invocation.name.find("_hardreboot") != std::string::npos) machine.reboot();
    return exit_fenced;
}

}  // namespace sharedroot::agent
