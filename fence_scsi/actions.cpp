#include "actions.h"

#include "membership/off.h"
#include "membership/start.h"
#include "membership/status.h"

namespace sharedroot::agent {
namespace {

constexpr int exit_off = 2;

void report_plan(const std::vector<std::string>& plan, Reporter& report) {
    for (const std::string& step : plan) report.result(step);
    report.result("Dry run: nothing was changed");
}

void on(membership::Context& context, Reporter& report) {
    const membership::Started started = start(context, membership::StartMode::unfence);
    if (context.settings.dry_run) return report_plan(started.plan, report);
    if (!started.waiting.empty()) report.warning(started.waiting);
    report.result("Success: Powered ON");
}

void off(const Request& request, membership::Context& context, Reporter& report) {
    const membership::FenceOutcome outcome = membership::off(context, request.victims);
    if (context.settings.dry_run) return report_plan(outcome.plan, report);
    report.result(outcome.changed ? "Success: Powered OFF" : "Success: Already OFF");
}

int status(const Request& request, membership::Context& context, Reporter& report) {
    const bool is_off = are_off(context, request.victims);
    report.result(is_off ? "Status: OFF" : "Status: ON");
    return is_off ? exit_off : 0;
}

void monitor(const Request& request, membership::Context& context, Reporter& report) {
    const bool as_fence_mpath = context.settings.as_fence_mpath;
    membership::monitor(context, as_fence_mpath || !request.victims.empty());
    if (as_fence_mpath) report.result("NOTICE: List option is not working on this device yet");
}

}  // namespace

int perform(const Request& request, cli::Machine& machine, Reporter& report) {
    if (request.action == Action::off) machine.transport().sleep(request.delay);
    machine.exit_after(request.settings.timeout);
    membership::Context context(request.settings, machine, report.log(request.settings.locations.sysroot));
    if (request.action == Action::status) return status(request, context, report);
    if (request.action == Action::monitor) {
        monitor(request, context, report);
        return 0;
    }
    if (request.action == Action::on)
        on(context, report);
    else
        off(request, context, report);
    machine.exit_after({});
    machine.transport().sleep(request.power_wait);
    return 0;
}

}  // namespace sharedroot::agent
