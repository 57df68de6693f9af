#include "commands.h"

#include "boot.h"
#include "host/off.h"
#include "host/stop.h"
#include "support/text.h"

namespace sharedroot::reserve {
namespace {

Report start(const Call& call) {
    constexpr std::chrono::milliseconds poll_interval{500};
    scsi::Transport& clock = call.machine.transport();
    const std::string* wait = call.line.find("wait");
    const scsi::Time give_up = clock.now() + (wait ? host::parse_seconds(*wait, "--wait") : scsi::Duration{});
    for (std::string awaited;; clock.sleep(poll_interval)) {
        try {
            const auto mode = call.line.has("force")  ? host::StartMode::unfence
                              : call.line.has("boot") ? mode_at_boot(call)
                                                      : host::StartMode::careful;
            host::Host host = call.host();
            return started(host::start(host, mode), call);
        } catch (const NotYet& error) {
            if (clock.now() >= give_up) throw;
            if (awaited != error.what()) call.settings.warn("waiting: " + (awaited = error.what()));
        }
    }
}

Report add_path(const Call& call) {
    host::Host host = call.host();
    if (const auto result = host::add_path(host, call.operand())) return started(*result, call);
    const char* why = host.record().key ? "it is not one of the reserved LUNs" : "this node has not started";
    return messages({formatted("{}: nothing to do: {}", call.operand(), why)}, call.json());
}

Report evict(const Call& call) {
    host::Host host = call.host();
    const Key key = parse_key(call.operand());
    const auto* configuration = host.configuration_if_usable();
    const cluster::Node* owner =
        configuration && configuration->cluster ? owner_of(*configuration->cluster, key) : nullptr;
    if (owner && owner != configuration->find_local() && !call.line.has("force"))
        fail("key {} is {}'s, so removing it fences that node; use fence_scsi, or add --force", hex(key),
             owner->name);
    const host::FenceOutcome outcome = fence_off(host, victim_with_key(host, key));
    if (!outcome.plan.empty()) return messages(outcome.plan, call.json());
    return messages(
        {formatted("key {} {}", hex(key), outcome.changed ? "is removed from every LUN" : "is on no LUN")},
        call.json());
}

Report clear(const Call& call) {
    host::Targets targets;
    {
        host::Host host = call.host();
        host.tolerate_damaged_record();
        targets = luns_in_scope(host);
    }
    if (!call.line.has("force") && !call.settings.dry_run) {
        for (const scsi::Lun& lun : targets.luns) call.machine.err(printable(lun.label()) + '\n');
        call.machine.err(
            "This removes every key and reservation from these LUNs, so fenced nodes can write again.\n"
            "Type yes to go on: ");
        const std::string answer = lower_case(trimmed(call.machine.read_line()));
        if (answer != "yes" && answer != "y")
            fail("not confirmed, so nothing was changed; --force does not ask");
    }
    // The deadline starts anew, however long the operator thought.
    host::Host host = call.host();
    return messages(host::clear(host, targets), call.json());
}

/// A command that needs nothing but a host.
template <Report (*show)(host::Host&, bool)>
Report view(const Call& call) {
    host::Host host = call.host();
    return show(host, call.json());
}

Report stop(host::Host& host, bool json) {
    return messages(host::stop(host), json);
}

Report key(const Call& call) {
    host::Host host = call.host();
    return show_key(host, call.line.words.size() > 1 ? std::optional(call.operand()) : std::nullopt,
                    call.json());
}

Report forget(const Call& call) {
    host::Host host = call.host();
    return messages(host::forget(host, call.operand()), call.json());
}

}  // namespace

Report started(const host::Started& result, const Call& call) {
    return messages(call.settings.dry_run ? result.plan : std::vector{result.summary()}, call.json());
}

const std::vector<Command>& commands() {
    static const std::vector<Command> list = {
        {"start", "", "Register every path, reserve and verify; never undoes a fence", start},
        {"restart", "", "The same as start: it never unregisters", start},
        {"reload", "", "The same as start", start},
        {"boot", "", "For initrds: start --boot, as the kernel arguments say; exit 75 to be called again",
         boot},
        {"stop", "", "Unregister, except where this node holds the reservation or uses the LUN", view<stop>},
        {"status", "", "Who is registered where; exit 0 registered, 3 not started, 1 fenced or partial",
         view<show_status>},
        {"check", "", "Would fencing work now? Each finding with its fix; exit 1 if not",
         view<show_findings>},
        {"validate", "", "Check the configuration files; needs no disk and no local node", validate},
        {"devices", "", "The LUNs, with the source and the entry that chose each", view<list_devices>},
        {"key", "[NODE]", "The key of this node, or of NODE", key},
        {"add-path", "DEVICE", "Register a path or a LUN that has just appeared", add_path},
        {"evict", "KEY", "Remove a stale key from every LUN", evict},
        {"forget", "WWID", "Drop a retired LUN from this boot's record", forget},
        {"clear", "", "Remove every key and reservation; asks first", clear},
    };
    return list;
}

}  // namespace sharedroot::reserve
