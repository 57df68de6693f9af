#include "membership/audit.h"

#include <algorithm>

#include "cluster/local_node.h"
#include "devices/reservation_devices.h"
#include "membership/audit_keys.h"
#include "membership/joining.h"
#include "membership/reading.h"
#include "membership/verdict.h"
#include "support/text.h"

namespace sharedroot::membership {
namespace {

using fencing::LunState;

constexpr const char* run_start = "run 'scsi_reserve start'";

/// What a fence takes from the files, without the line numbers that any edit moves.
std::vector<std::string> essentials_of(const Facts& facts) {
    std::vector<std::string> lines{hex(facts.configuration.sysconfig.foreign_keys),
                                   joined(facts.configuration.sysconfig.volume_groups)};
    for (const devices::Entry& entry : devices::configured_entries(facts.configuration))
        lines.push_back(entry.text);
    if (!facts.cluster) return lines;
    for (const cluster::Node& node : facts.cluster->nodes) {
        lines.push_back(formatted("{} {} {} {}", node.name, node.id.value_or(0), joined(node.aliases),
                                  hex(KeySet(node.keys.begin(), node.keys.end()))));
        for (const cluster::DeviceList& list : node.devices) lines.push_back(list.text);
    }
    return lines;
}

class Audit {
public:
    Audit(Context& context, const Facts& facts) : context_(context), facts_(facts) {}

    Findings run() {
        check_files();
        check_record_is_current();
        check_local_node();
        states_ = survey_for(context_, facts_, {}, context_.io.halfway());
        if (!facts_.has_started())
            errors().add({"this node has not started in this boot", "not-started", run_start});
        errors().add(obstacles_to_fencing(facts_, states_));

        std::erase_if(states_, [](const LunState& state) { return !state.unreadable.empty(); });
        const Findings of_keys = audit_keys(facts_, states_);
        errors().add(of_keys.errors);
        warnings().add(of_keys.warnings);
        check_luns();
        check_aptpl();
        if (const Self self = identify(facts_, states_); self.key) {
            check_paths(self);
            check_multipathd(*self.key);
        }
        return std::move(findings_);
    }

private:
    fencing::Problems& errors() { return findings_.errors; }
    fencing::Problems& warnings() { return findings_.warnings; }

    void check_files() {
        if (facts_.record_fault)
            errors().add({facts_.record_fault.text, "record",
                          "if this node is a healthy member, run 'scsi_reserve start --force' as root, which "
                          "undoes a fence"});
        if (facts_.configuration_fault)
            errors().add({facts_.configuration_fault.text, "configuration", "correct the file"});
        for (const std::string& text : facts_.configuration.sysconfig.warnings)
            warnings().add(
                {text, "configuration", "set each of our variables in this file, by its documented name"});
        for (const std::string& text : facts_.configuration.cib.warnings)
            warnings().add(
                {text, "configuration", "give the fence device plain values, in a CIB that root can read"});
        for (const devices::Entry& entry : facts_.disks.own.selection.stale)
            warnings().add(
                {formatted("{}: '{}' matches no device now, only what it matched earlier in this boot",
                           entry.origin, entry.text),
                 "stale-entry", "name the LUN by a stable link, such as /dev/disk/by-id/..."});
        if (facts_.cluster)
            for (const cluster::Node& node : facts_.cluster->nodes) check_node(node);
    }

    /// A fence does not read files that are on a cluster file system, but goes by the record's copy.
    void check_record_is_current() {
        const cluster::Configuration& files = facts_.configuration;
        const auto is_guarded = [&](const std::string& file) {
            return !file.empty() && !facts_.settings.locations.guard.may_touch(file);
        };
        if (!is_guarded(files.node_list ? files.node_list->file : "") && !is_guarded(files.sysconfig.file) &&
            !is_guarded(files.cib.file))
            return;
        if (facts_.has_started() && !facts_.configuration_fault &&
            essentials_of(read_facts(context_, Root::may_be_frozen, Luns::none)) != essentials_of(facts_))
            errors().add(
                {"the files have changed since this node loaded them, and a fence cannot read them "
                 "while their file system is frozen",
                 "stale-record", "run 'scsi_reserve reload'"});
    }

    void check_local_node() {
        if (!facts_.local() || !facts_.record.key || facts_.settings.local_node) return;
        try {
            const cluster::Node& by_clues =
                identify_local_node(*facts_.cluster, facts_.settings.locations.sysroot, {}, {});
            if (&by_clues != facts_.local())
                warnings().add({formatted("this boot registered as {}, but this machine looks like {}",
                                          facts_.local()->name, by_clues.name),
                                "other-node", formatted("if it is {}, reboot it", by_clues.name)});
        } catch (const Error&) {
            // It was told who it is, so it needs no clues.
        }
    }

    void check_node(const cluster::Node& node) {
        if (!node.has_fence_method && !facts_.configuration.cib.has_device)
            errors().add(
                {formatted("{}: node '{}' has no fence method that uses fence_scsi", node.origin, node.name),
                 "no-fence-method",
                 "give it a <fence><method> whose <device> names the fence_scsi <fencedevice>"});
        const cluster::Node* first = node.keys.empty() ? &node : owner_of(*facts_.cluster, node.keys.front());
        if (first != &node)
            errors().add(
                {formatted("{}: duplicate key {}: node '{}' shares it with '{}'",
                           facts_.configuration.cib.file, hex(node.keys.front()), node.name, first->name),
                 "configuration", "give each node a key of its own"});
    }

    void check_luns() {
        for (const LunState& state : states_) {
            for (const std::string& path : state.dead_paths)
                warnings().add(*state.lun, {"a path is down: " + path, "dead-path",
                                            "repair the path, then run 'scsi_reserve start'"});
            const Choice& own = facts_.disks.own;
            const bool others_remain = std::ranges::any_of(own.selection.matched_now, [&](const auto& wwid) {
                return facts_.record.luns.contains(wwid);
            });
            if (others_remain && facts_.record.luns.contains(state.lun->wwid) &&
                !own.selection.matched_now.contains(state.lun->wwid) && !facts_.settings.devices)
                warnings().add(
                    {"no entry matches " + state.lun->label() + " any more, but fences still need it",
                     "retired-lun",
                     formatted("if it has been retired, run 'scsi_reserve forget {}'", state.lun->wwid)});
            if (facts_.record.luns_without_abort.contains(state.lun->wwid))
                warnings().add(
                    *state.lun,
                    {"the array lacks PREEMPT AND ABORT, so a fence waits for the victim's last writes",
                     "no-abort", "set drain_wait above the longest that a write can take"});
            if (!state.reservation)
                errors().add(*state.lun, {reservation_fault(state), "no-reservation", run_start});
        }
    }

    void check_aptpl() {
        std::vector<reservation::Request> requests;
        for (const LunState& state : states_)
            if (!state.keys.empty())
                requests.push_back(
                    {state.lun, nullptr, {.op = reservation::Op::read_capabilities, .length = 8}});
        for (const reservation::Result& result : context_.io.run(requests)) {
            if (!result.good()) continue;
            const auto& capabilities = result.as<reservation::Capabilities>();
            if (capabilities.aptpl_active)
                persistent_.insert(result.lun);
            else if (capabilities.aptpl_supported)
                warnings().add(
                    *result.lun,
                    {"APTPL is off, so the array's power cycle would unfence every node", "aptpl-off",
                     "remove aptpl=0 from every node's settings and run 'scsi_reserve start'"});
            else
                warnings().add(
                    *result.lun,
                    {"APTPL is off, as the array lacks it, so its power cycle would unfence every node",
                     "aptpl-off",
                     "after it restarts, run 'scsi_reserve start --force' on each healthy node"});
        }
    }

    /// READ KEYS does not say which entry is whose path. REGISTER from no key to no key does, and changes
    /// nothing: it conflicts on a registered path, and is ignored on any other.
    void check_paths(const Self& self) {
        std::vector<reservation::Request> probes;
        for (const LunState& state : states_) {
            const fencing::Registrant us{*self.key, persistent_.contains(state.lun)};
            if (!self.holds(state, us.key) || !facts_.disks.own.selection.chosen.contains(state.lun->wwid))
                continue;
            for (const reservation::Path* path : state.live_paths)
                probes.push_back({state.lun, path, us.change({}, {})});
        }
        for (const reservation::Result& result : context_.io.run(probes))
            if (result.good())
                errors().add(*result.lun, {"path " + result.path->device + " is not registered",
                                           "unregistered-path", run_start});
    }

    void check_multipathd(Key key) {
        const devices::MultipathKeys multipathd(facts_.settings.locations.sysroot, {});
        const std::string fix =
            formatted("set reservation_key to 0x{}{}", hex(key), facts_.aptpl() ? ":aptpl" : "");
        for (const LunState& state : states_) {
            const auto theirs = multipathd.of(state.lun->wwid);
            if (const std::string clash = multipathd_clash(multipathd, state, key); !clash.empty())
                errors().add(*state.lun, {clash, "multipathd-key", fix});
            else if (theirs && theirs->key != key)
                warnings().add(*state.lun,
                               {theirs->origin + ": multipathd has another key, " + hex(theirs->key),
                                "multipathd-key", fix});
            else if (theirs && theirs->aptpl != facts_.aptpl())
                warnings().add(*state.lun,
                               {theirs->origin + ": multipathd would change APTPL when a path returns",
                                "multipathd-key", fix});
        }
    }

    Context& context_;
    const Facts& facts_;
    fencing::Survey states_;
    std::set<const reservation::Lun*> persistent_;  ///< Where APTPL is on.
    Findings findings_;
};

}  // namespace

Findings audit(Context& context) {
    const Facts facts = read_facts(context, Root::usable, Luns::of_all_nodes);
    return Audit(context, facts).run();
}

}  // namespace sharedroot::membership
