#include "agent.h"

#include "actions.h"
#include "cli/locations.h"
#include "metadata.h"
#include "options.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::agent {
namespace {

std::string names_of(const std::vector<membership::Victim>& victims) {
    std::vector<std::string> names;
    names.reserve(victims.size());
    for (const auto& [name, key] : victims) names.push_back(name.empty() ? "key " + hex(*key) : name);
    return joined(names);
}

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

    const membership::Locations locations = cli::locations_of(line);
    const bool fence_may_be_pending = action != Action::on;
    const auto guard = fence_may_be_pending ? locations.guard : FreezeGuard();
    machine.never_block(guard);
    report.configure(line, guard);
    for (const std::string& warning : warnings) report.warning(warning);

    const Request request = parse_request(line, invocation.name, locations);
    if (action == Action::validate) return 0;
    const bool dry_run = request.settings.dry_run;
    try {
        const int status = perform(request, machine, report);
        if (dry_run && from_stdin && action == Action::off) fail("a dry run fences nothing");
        return status;
    } catch (const Error& error) {
        if (action == Action::off && !dry_run)
            machine.log(locations.sysroot,
                        formatted("failed to fence {}: {}", names_of(request.victims), error.what()));
        throw;
    }
}

bool is_watchdog(std::string_view name) {
    return name.starts_with("fence_scsi_check") || name.starts_with("fence_mpath_check");
}

}  // namespace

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
