#include "host/start.h"

#include <algorithm>

#include "cluster/keys.h"
#include "fencing/join.h"
#include "support/text.h"

namespace sharedroot::host {
namespace {

using fencing::LunState;
using fencing::Reach;
using fencing::Survey;

/// A crashed node is being fenced, and its dump kernel would undo that.
void refuse_under_kdump(const Host& host) {
    if (host.settings().sysroot.exists("/proc/vmcore")) fail("this is a kdump kernel, which never registers");
}

Descriptor lock_for_change(Host& host, bool needs_record) {
    if (!needs_record) host.tolerate_damaged_record();
    // A fence may need this lock, so files that it has frozen are read before it is taken.
    host.configuration_if_usable();
    if (host.settings().dry_run) return Descriptor();
    Descriptor lock = host.store().lock_record(host.io().time_left());
    host.reread_record();
    return lock;
}

/// The key, if it does not depend on what the LUNs list.
std::optional<Key> fixed_key(Host& host) {
    if (host.settings().own_key) return host.settings().own_key;
    if (host.record().key && !host.contradicts_record()) return host.record().key;
    const auto* configuration = host.configuration_if_usable();
    if (host.stock_state() && !(configuration && configuration->find_local())) return host.stock_state()->key;
    host.configuration().local();
    return {};
}

/// Peers know this node by the key that an older agent registered, so only `on NODE` replaces that.
Key key_for(Host& host, StartMode mode, const KeySet& in_use) {
    const auto& stock = host.stock_state();
    const bool told_who_we_are = mode == StartMode::unfence && host.settings().inputs.node;
    if (stock && in_use.contains(stock->key) && !told_who_we_are) return stock->key;
    return cluster::key_to_register(*host.configuration().cluster, host.configuration().local(), in_use);
}

void require_operator_if_asked(Host& host, const Survey& states, Key key) {
    const auto* configuration = host.configuration_if_usable();
    if (!configuration || !configuration->sysconfig.rejoin_needs_operator) return;
    Survey held = states;
    std::erase_if(held, [](const LunState& state) { return !state.reservation; });
    std::set<std::string> holders;
    for (const LunState& state : held)
        if (!state.lists(key) && state.reservation && state.reservation->holder != Key{})
            holders.insert(host.describe(state.reservation->holder));
    missing_key(held, key).raise(
        formatted("{}SCSI_RESERVATION_REJOIN is manual, so an operator must run 'scsi_reserve start --force'",
                  holders.empty() ? "" : "reserved by " + joined(holders) + "; "));
}

void refuse_multipathd_clash(Host& host, const Survey& states, Key key) {
    const devices::MultipathKeys multipathd(host.settings().sysroot);
    fencing::Problems clashes;
    for (const LunState& state : states)
        if (const std::string clash = multipathd_clash(multipathd, state, key); !clash.empty())
            clashes.add(*state.lun, clash);
    clashes.raise("set reservation_key to this node's key, or remove it");
}

std::vector<std::string> plan_of(const Survey& states, Key key) {
    std::vector<std::string> plan;
    for (const LunState& state : states) {
        std::vector<std::string> paths;
        paths.reserve(state.live_paths.size());
        for (const scsi::Path* path : state.live_paths) paths.push_back(path->device);
        plan.push_back(formatted("{}: would register key {} on {}{}", state.lun->label(), hex(key),
                                 joined(paths), state.reservation ? "" : ", and reserve with type 5"));
    }
    return plan;
}

/// As the caller spelt it, if the stock watchdog scripts can send commands to that.
std::string name_to_record(Host& host, const Targets& targets, const scsi::Lun& lun) {
    using Kind = devices::BlockDevice::Kind;
    const std::string& entry = targets.selection.chosen.at(lun.wwid).text;
    const devices::BlockDevice* device = host.inventory().tree().at_path(entry);
    return device && (device->kind == Kind::scsi_disk || device->kind == Kind::multipath) ? entry : lun.name;
}

void remember(Host& host, const Targets& targets, const Survey& states, const fencing::Registrant& self) {
    const auto* configuration = host.configuration_if_usable();
    state::Record& record = host.record();
    state::StockState stock{self.key, {}};
    record.key = self.key;
    record.aptpl = self.aptpl;
    for (const scsi::Lun& lun : targets.luns) {
        stock.devices.push_back(record.luns[lun.wwid] = name_to_record(host, targets, lun));
        record.stopped_luns.erase(lun.wwid);
    }
    for (const auto& [entry, wwids] : targets.selection.matches)
        for (const std::string& wwid : wwids)
            if (record.luns.contains(wwid)) record.matches[entry].insert(wwid);
    const auto& list = host.settings().devices;
    if (targets.selection.source == "caller" && std::ranges::count(record.device_lists, *list) == 0)
        record.device_lists.push_back(*list);
    record.seen_keys.merge(fencing::keys_in(states));
    if (configuration) record.replace_configuration(*configuration);
    // To the others, we are whichever node a key that we were given belongs to.
    if (host.settings().own_key && configuration && configuration->cluster)
        if (const auto* owner = owner_of(*configuration->cluster, self.key))
            record.configuration->local_node = owner->name;
    host.store().save(record);
    try {
        host.stock_files().add(stock, host.settings().as_fence_mpath);
    } catch (const Error& error) {
        host.settings().warn(error.what());
    }
}

Started join_and_record(Host& host, const Targets& targets, Survey states, const Targets& witnesses,
                        Key key) {
    fencing::require_usable(states);
    refuse_multipathd_clash(host, states, key);
    Started started{key, states.size()};
    if (host.settings().dry_run) {
        started.plan = plan_of(states, key);
        return started;
    }
    const fencing::Registrant self{key, host.aptpl()};
    states = fencing::join(host.io(), std::move(states), witnesses.list(), self);
    remember(host, targets, states, self);
    for (const LunState& state : states) {
        started.paths += state.live_paths.size();
        for (const std::string& path : state.dead_paths)
            host.settings().warn(formatted("{}: a path is left unregistered: {}", state.lun->label(), path));
    }
    host.settings().log(started.summary());
    return started;
}

/// The LUNs that this boot has joined, once they have shown that we are not fenced.
Targets witnesses_for(Host& host, Key key) {
    const state::Record& record = host.record();
    if (!record.key) return {};
    if (key != *record.key)
        fail("this boot registered key {}, not {}; to change it, run 'scsi_reserve start --force'",
             hex(*record.key), hex(key));
    if (record.luns.empty())
        fail(
            "every LUN of this boot has been forgotten, so none can tell whether this node was fenced; "
            "run 'scsi_reserve start --force'");
    Targets witnesses = recorded_luns(host);
    fencing::require_not_fenced(fencing::survey(host.io(), witnesses.list()), key);
    return witnesses;
}

}  // namespace

std::string Started::summary() const {
    return formatted("registered key {} on {} of {}", hex(key), counted(paths, "path"), counted(luns, "LUN"));
}

std::string multipathd_clash(const devices::MultipathKeys& multipathd, const LunState& state, Key key) {
    const auto theirs = multipathd.of(state.lun->wwid);
    // It registers nothing unless the LUN lists its key.
    if (!theirs || theirs->key == key || !state.lists(theirs->key)) return {};
    return formatted(
        "multipathd would register this node's paths with key {} ({}), which survives a fence of key {}",
        hex(theirs->key), theirs->origin, hex(key));
}

Started start(Host& host, StartMode mode) {
    refuse_under_kdump(host);
    const Descriptor lock = lock_for_change(host, mode == StartMode::careful);
    const std::optional<Key> fixed = fixed_key(host);
    if (const auto* configuration = host.configuration_if_usable())
        for (const std::string& warning : configuration->sysconfig.warnings) host.settings().warn(warning);

    Targets targets = luns_in_scope(host);
    // A node has one key, so a new one goes on all its LUNs.
    if (host.record().key && fixed != host.record().key) merge(targets, recorded_luns(host));
    Survey states = fencing::survey(host.io(), targets.list(), Reach::every_path);
    const Key key = fixed ? *fixed : key_for(host, mode, fencing::keys_in(states));
    const Targets witnesses = mode == StartMode::careful ? witnesses_for(host, key) : Targets{};
    if (mode != StartMode::unfence && witnesses.luns.empty()) require_operator_if_asked(host, states, key);
    return join_and_record(host, targets, std::move(states), witnesses, key);
}

std::optional<Started> add_path(Host& host, const std::string& device) {
    refuse_under_kdump(host);
    // Paths come and go at any time, also while a fence is pending.
    host.expect_frozen_root();
    const Descriptor lock = lock_for_change(host, true);
    if (!host.record().key) return {};
    const Key key = *host.record().key;
    const auto* named = host.inventory().tree().at_path(device.starts_with('/') ? device : "/dev/" + device);
    if (!named) fail("{}: no such block device", device);
    std::set<std::string> wwids;
    for (const auto* disk : disks_below(*named)) wwids.insert(host.inventory().wwid_of(*disk));
    std::erase_if(
        wwids, [&](const auto& wwid) { return wwid.empty() || host.record().stopped_luns.contains(wwid); });

    // A LUN that we have joined is its own witness, so that trouble elsewhere does not hold up its path.
    const bool known =
        std::ranges::all_of(wwids, [&](const auto& wwid) { return host.record().luns.contains(wwid); });
    Targets targets = known ? recorded_luns(host) : luns_in_scope(host);
    std::erase_if(targets.luns, [&](const scsi::Lun& lun) { return !wwids.contains(lun.wwid); });
    if (targets.luns.empty()) return {};
    Survey states = fencing::survey(host.io(), targets.list(), Reach::every_path);
    if (known) fencing::require_not_fenced(states, key);
    for (const LunState& state : states)
        for (const std::string& dead : state.dead_paths)
            if (dead.starts_with(named->node() + ':')) fail("{}: {}", state.lun->label(), dead);
    return join_and_record(host, targets, std::move(states), known ? targets : witnesses_for(host, key), key);
}

}  // namespace sharedroot::host
