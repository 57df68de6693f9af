#include "actions.h"

#include "host/off.h"
#include "host/start.h"
#include "support/text.h"

namespace sharedroot::agent {
namespace {

constexpr int exit_off = 2;

std::vector<host::Victim> victims_of(const Request& request, host::Host& host) {
    std::vector<host::Victim> victims;
    victims.reserve(request.keys.size() + request.nodes.size());
    for (const Key key : request.keys) victims.push_back(victim_with_key(host, key, request.overridden_node));
    for (const std::string& node : request.nodes) victims.push_back(victim_named(host, node));
    return victims;
}

void report_plan(const std::vector<std::string>& plan, Reporter& report) {
    for (const std::string& step : plan) report.result(step);
    report.result("Dry run: nothing was changed");
}

void on(host::Host& host, const std::optional<std::string>& local_node, Reporter& report) {
    host.tolerate_damaged_record();
    if (const auto& named = host.settings().inputs.node; named && !host.settings().own_key) {
        // This machine's paths would carry the other node's key, and survive its own fence.
        const auto& cluster = host.configuration().cluster;
        if (host.contradicts_record() ||
            (cluster && local_node && &node_named(*cluster, *local_node) != &node_named(*cluster, *named)))
            fail("on must run on the node that it names, and this is not '{}'", *named);
    }
    const host::Started started = start(host, host::StartMode::unfence);
    if (host.settings().dry_run) return report_plan(started.plan, report);
    report.result("Success: Powered ON");
}

void off(const Request& request, host::Host& host, Reporter& report) {
    host.expect_frozen_root();
    host.tolerate_damaged_record();
    host::FenceOutcome all;
    for (const host::Victim& victim : victims_of(request, host)) {
        const host::FenceOutcome outcome = fence_off(host, victim);
        all.changed |= outcome.changed;
        all.plan.insert(all.plan.end(), outcome.plan.begin(), outcome.plan.end());
    }
    if (host.settings().dry_run) return report_plan(all.plan, report);
    report.result(all.changed ? "Success: Powered OFF" : "Success: Already OFF");
}

/// Pacemaker asks for status and monitors while a fence is pending.
void prepare_query(host::Host& host) {
    host.tolerate_damaged_record();
    if (host.record().configuration) host.expect_frozen_root();
}

int status(const Request& request, host::Host& host, Reporter& report) {
    prepare_query(host);
    bool is_on = false;
    for (const host::Victim& victim : victims_of(request, host)) {
        const host::Access access = access_of(host, victim);
        // Before anyone has registered, callers expect "off" of a node that they are about to unfence.
        const bool open_to_all = !access.unreserved.empty() && !access.pristine;
        if (open_to_all)
            report.warning(joined(access.unreserved) + ": no reservation, so any node can write");
        is_on |= !access.registered.empty() || open_to_all;
    }
    report.result(is_on ? "Status: ON" : "Status: OFF");
    return is_on ? 0 : exit_off;
}

void monitor(const Request& request, host::Host& host, Reporter& report) {
    prepare_query(host);
    // Unless victims come as keys, a fence will need the node list.
    if (request.keys.empty() && !host.settings().as_fence_mpath) host.configuration();
    const host::Targets targets = luns_in_scope(host);
    const fencing::Survey states = fencing::survey(host.io(), targets.list(), fencing::Reach::every_path);
    fencing::require_readable(states);
    fencing::Problems lesser;
    const auto key = host.record().key;
    for (const fencing::LunState& state : states) {
        for (const std::string& path : state.dead_paths) lesser.add(*state.lun, "a path is down: " + path);
        if (!state.fences() && (key || state.reservation)) lesser.add(*state.lun, reservation_fault(state));
    }
    if (!lesser.empty()) report.warning(lesser.text());
    if (const auto missing = missing_key(states, key.value_or(Key{})); key && !missing.empty())
        report.warning(missing.text());
    if (host.settings().as_fence_mpath)
        report.result("NOTICE: List option is not working on this device yet");
}

}  // namespace

int perform(const Request& request, host::Settings settings, cli::Machine& machine, Reporter& report) {
    const std::optional<std::string> local_node = settings.inputs.node;
    if (request.action == Action::on && !request.keys.empty()) settings.own_key = request.keys.front();
    if (request.action == Action::on && !request.nodes.empty()) settings.inputs.node = request.nodes.front();
    if (request.action == Action::off) machine.transport().sleep(request.delay);

    machine.exit_after(settings.timeout);
    host::Host host(std::move(settings), machine.transport());
    if (request.action == Action::status) return status(request, host, report);
    if (request.action == Action::monitor) {
        monitor(request, host, report);
        return 0;
    }
    if (request.action == Action::on)
        on(host, local_node, report);
    else
        off(request, host, report);
    machine.exit_after({});
    machine.transport().sleep(request.power_wait);
    return 0;
}

}  // namespace sharedroot::agent
