#include "agent.h"

#include "actions.h"
#include "metadata.h"
#include "options.h"
#include "support/text.h"

namespace sharedroot::agent {
namespace {

int answer(const cli::Invocation& invocation, cli::Machine& machine, Reporter& report) {
    const bool from_stdin = invocation.arguments.empty();
    std::vector<std::string> warnings;
    const CommandLine line =
        from_stdin ? read_stdin(machine.read_input(), warnings) : read_arguments(invocation.arguments);
    const bool wants_text = is_set(line, "help") || is_set(line, "version");
    // To a cluster manager, exit 0 means "fenced".
    if (wants_text && from_stdin && (line.has("nodename") || line.has("plug") || line.has("key")))
        fail("help and version cannot be set on a fence device");
    if (wants_text) {
        machine.out(is_set(line, "help") ? help(invocation.name) : SHAREDROOT_VERSION "\n");
        return 0;
    }
    const Action action = action_of(line);
    if (action == Action::metadata) {
        machine.out(metadata(invocation.name));
        return 0;
    }

    host::Settings settings{.as_fence_mpath = invocation.name == "fence_mpath"};
    apply_locations(line, settings);
    const bool fence_may_be_pending = action != Action::on;
    const auto guard = fence_may_be_pending ? settings.guard : cluster::FreezeGuard();
    machine.never_block(guard);
    report.configure(line, guard, settings);
    for (const std::string& warning : warnings) report.warning(warning);

    const Request request = parse_request(line, settings);
    if (action == Action::validate) return 0;
    try {
        const int status = perform(request, settings, machine, report);
        if (settings.dry_run && from_stdin && action == Action::off) fail("a dry run fences nothing");
        return status;
    } catch (const Error& error) {
        const KeySet keys(request.keys.begin(), request.keys.end());
        if (action == Action::off && !settings.dry_run)
            machine.log(settings.sysroot,
                        formatted("failed to fence {}: {}",
                                  keys.empty() ? joined(request.nodes) : "key " + hex(keys), error.what()));
        throw;
    }
}

}  // namespace

bool is_watchdog(std::string_view name) {
    return name.starts_with("fence_scsi_check") || name.starts_with("fence_mpath_check");
}

int run_fence_agent(const cli::Invocation& invocation, cli::Machine& machine) {
    Reporter report(machine);
    try {
        return answer(invocation, machine, report);
    } catch (const std::exception& error) {
        report.failure(error.what());
        return 1;
    }
}

int run(const cli::Invocation& invocation, cli::Machine& machine) {
    try {
        if (is_watchdog(invocation.name)) return run_watchdog_check(invocation, machine);
        if (invocation.name == "fence_scsi_test") return run_device_test(invocation, machine);
    } catch (const std::exception& error) {
        Reporter(machine).failure(error.what());
        return 1;
    }
    return run_fence_agent(invocation, machine);
}

}  // namespace sharedroot::agent
