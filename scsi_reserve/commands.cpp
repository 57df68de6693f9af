#include "commands.h"

#include "boot.h"
#include "cli/seconds.h"
#include "drill.h"
#include "membership/off.h"
#include "membership/reading.h"
#include "membership/stop.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::reserve {
namespace {

using membership::Context;

Report start(const Call& call) {
    constexpr std::chrono::milliseconds poll_interval{500};
    Clock& clock = call.machine.transport();
    const std::string* wait = call.line.find("wait");
    const Time give_up = clock.now() + (wait ? cli::parse_seconds(*wait, "--wait") : Duration{});
    for (std::string awaited;; clock.sleep(poll_interval)) {
        std::string obstacle;
        try {
            const membership::Started result = start_once(call, call.line.has("boot"));
            if (result.waiting.empty() || clock.now() >= give_up) return started(result, call);
            obstacle = result.waiting;
        } catch (const NotYet& error) {
            if (clock.now() >= give_up) throw;
            obstacle = error.what();
        }
        if (awaited != obstacle) call.log.warn("waiting: " + (awaited = obstacle));
    }
}

Report add_path(const Call& call) {
    Context context = call.context();
    const membership::AddedPath result = membership::add_path(context, call.operand());
    if (result.started) return started(*result.started, call);
    return messages({formatted("{}: nothing to do: {}", call.operand(), result.why_not)}, call.json());
}

Report evict(const Call& call) {
    using membership::Members;
    const Key key = parse_listed_key(call.operand());
    if (key == Key{}) fail("key cannot be 0");
    Context context = call.context();
    const auto outcome =
        membership::evict(context, key, call.line.has("force") ? Members::evicted : Members::spared);
    if (!outcome.plan.empty()) return messages(outcome.plan, call.json());
    return messages(
        {formatted("key {} {}", hex(key), outcome.changed ? "is removed from every LUN" : "is on no LUN")},
        call.json());
}

void ask_before_clearing(const Call& call, const fencing::LunList& luns) {
    for (const reservation::Lun* lun : luns) call.machine.err(printable(lun->label()) + '\n');
    call.machine.err(
        "This removes every key and reservation from these LUNs, so fenced nodes can write again.\n"
        "Type yes to go on: ");
    const std::string answer = lower_case(trimmed(call.machine.read_line()));
    if (answer != "yes" && answer != "y") fail("not confirmed, so nothing was changed; --force does not ask");
}

Report clear(const Call& call) {
    Context reading = call.context();
    const membership::Facts facts = read_facts(reading, membership::Root::usable, membership::Luns::own);
    warn_of_damaged_record(reading, facts);
    facts.disks.own.fault.throw_if_any();
    // Naming a forgotten LUN is the way to hand it back clean.
    devices::Selection selection = facts.disks.own.selection;
    if (call.settings.devices)
        for (const std::string& wwid : facts.disks.own.forgotten) selection.chosen[wwid];
    const fencing::LunList luns = facts.disks.list(selection);
    if (!call.line.has("force") && !call.settings.dry_run) ask_before_clearing(call, luns);
    // The deadline starts anew, however long the operator thought.
    Context context = call.context();
    return messages(membership::clear(context, luns), call.json());
}

/// A command that needs nothing but a context.
template <Report (*show)(Context&, bool)>
Report view(const Call& call) {
    Context context = call.context();
    return show(context, call.json());
}

Report stop(Context& context, bool json) {
    return messages(membership::stop(context), json);
}

Report key(const Call& call) {
    Context context = call.context();
    return show_key(context, call.line.words.size() > 1 ? std::optional(call.operand()) : std::nullopt,
                    call.json());
}

Report forget(const Call& call) {
    Context context = call.context();
    return messages(membership::forget(context, call.operand()), call.json());
}

}  // namespace

membership::Started start_once(const Call& call, bool at_boot) {
    using membership::StartMode;
    Context context = call.context();
    const StartMode mode = call.line.has("force") ? StartMode::unfence
                           : at_boot              ? mode_at_boot(context)
                                                  : StartMode::careful;
    return membership::start(context, mode, {call.line.has("take-over"), call.line.has("trust-files")});
}

Report started(const membership::Started& result, const Call& call) {
    Report report =
        messages(call.settings.dry_run ? result.plan : std::vector{result.summary()}, call.json());
    if (result.waiting.empty()) return report;
    call.log.warn(result.waiting);
    // The node works under its old key, so a boot goes on. But a reload has not done its job.
    if (call.line.words.front() == "reload") report.status = 1;
    return report;
}

const std::vector<Command>& commands() {
    static const std::vector<Command> list = {
        {"start", "", "Register every path, reserve and verify; never undoes a fence", start},
        {"restart", "", "The same as start: it never unregisters", start},
        {"reload", "", "The same, but exit 1 while this node must keep an old key", start},
        {"boot", "", "For initrds: start --boot, as the kernel arguments say; exit 75 to be called again",
         boot},
        {"stop", "", "Unregister, except where this node holds the reservation or uses the LUN", view<stop>},
        {"status", "", "Who is registered where; exit 0 registered, 3 not started, 1 fenced or partial",
         view<show_status>},
        {"check", "", "Would fencing work now? Each finding with its fix; exit 1 if not",
         view<show_findings>},
        {"drill", "DEVICE", "Try all that a fence relies on, on a spare LUN; exit 1 if the array fails",
         drill},
        {"validate", "", "Check the configuration files; needs no disk and no local node", validate},
        {"devices", "", "The LUNs, with the source and the entry that chose each", view<list_devices>},
        {"key", "[NODE]", "The key of this node, or of NODE", key},
        {"add-path", "DEVICE", "Register a path or a LUN that has just appeared", add_path},
        {"evict", "KEY", "Remove a stale key from every LUN", evict},
        {"forget", "LUN", "Retire a LUN, named by its WWID or any device, for this boot", forget},
        {"clear", "", "Remove every key and reservation; asks first", clear},
    };
    return list;
}

}  // namespace sharedroot::reserve
