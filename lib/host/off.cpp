#include "host/off.h"

#include <algorithm>

#include "fencing/fence.h"
#include "host/targets.h"
#include "support/text.h"

namespace sharedroot::host {
namespace {

std::vector<Key> keys_to_fence_with(Host& host) {
    try {
        return host.own_keys();
    } catch (const NotYet& error) {
        fail("this node's own key is unknown: run 'fence_scsi -o on' or 'scsi_reserve start' first ({})",
             error.what());
    }
}

std::function<std::string(Key)> suspicion_for(Host& host, const Victim& victim,
                                              const std::vector<Key>& own_keys) {
    if (victim.name.empty())
        return [keys = victim.recorded_keys](Key key) {
            return keys.contains(key) ? "is the named node's, and the key given for it has never been seen"
                                      : "";
        };
    KeySet known = accounted_keys(host);
    known.merge(with_trial_keys(own_keys));
    return [known](Key key) {
        return known.contains(key) ? ""
                                   : "belongs to no known node, and may be the victim's, whose derived key "
                                     "has never been seen: remove it with 'scsi_reserve evict', or declare "
                                     "it in SCSI_RESERVATION_FOREIGN_KEYS";
    };
}

fencing::FenceOrder order_for(Host& host, const Victim& victim) {
    fencing::FenceOrder order{keys_to_fence_with(host), host.aptpl(), victim.keys};
    const auto among = [&](const KeySet& keys) {
        return std::ranges::any_of(keys, [&](Key key) { return victim.keys.contains(key); });
    };
    const bool named = !victim.name.empty();
    if (among(with_trial_keys(order.own_keys)) || (named && victim.name == host.configuration().local_node))
        fail("keys cannot be same. You can not fence yourself.");
    if (!among(host.record().seen_keys)) order.suspicion = suspicion_for(host, victim, order.own_keys);
    order.alone = [&host](const std::function<void()>& step) {
        const Descriptor lock = host.store().lock_record_if_possible(host.io().time_left());
        step();
    };
    return order;
}

/// A second `off` must know that the victim's key was once there. No fence waits or fails for this.
void remember_seen(Host& host, KeySet seen) {
    if (std::ranges::includes(host.record().seen_keys, seen)) return;
    try {
        const Descriptor lock = host.store().lock_record({});
        state::Record record = host.store().load();
        record.seen_keys.merge(seen);
        host.store().save(record);
    } catch (const Error& error) {
        if (host.settings().trace) host.settings().trace(error.what());
    }
}

}  // namespace

FenceOutcome fence_off(Host& host, const Victim& victim) {
    const auto elapsed_ms = [&] {
        return std::chrono::ceil<std::chrono::milliseconds>(host.io().time_used()).count();
    };
    const fencing::FenceOrder order = order_for(host, victim);
    const Targets targets = luns_in_scope(host);
    fencing::Fence fence(host.io(), targets.list(), order);
    FenceOutcome outcome;
    if (host.settings().dry_run) {
        for (const scsi::Request& step : fence.rehearse())
            outcome.plan.push_back(step.lun->label() + ": would send " + describe(step.command));
        return outcome;
    }

    const Descriptor lock = host.store().lock_membership(state::Store::Role::fence, host.io().time_left());
    try {
        fence.run();
    } catch (const Error&) {
        remember_seen(host, fence.seen_keys());
        throw;
    }
    outcome.changed = fence.changed_anything();
    std::vector<std::string> wwids;
    wwids.reserve(targets.luns.size());
    for (const scsi::Lun& lun : targets.luns) wwids.push_back(lun.wwid);
    host.settings().log(formatted("{} {} {} in {} ms on {}: {}", host.describe(fence.own_key()),
                                  outcome.changed ? "fenced" : "verified the fence of", victim.label,
                                  elapsed_ms(), counted(wwids.size(), "LUN"), joined(wwids)));
    remember_seen(host, fence.seen_keys());
    return outcome;
}

Access access_of(Host& host, const Victim& victim) {
    const Targets targets = luns_in_scope(host);
    const fencing::Survey states = fencing::survey(host.io(), targets.list());
    fencing::require_readable(states);
    Access access{.pristine = fencing::keys_in(states).empty()};
    for (const fencing::LunState& state : states) {
        if (!state.listed(victim.keys).empty()) access.registered.push_back(state.lun->label());
        if (!state.reservation) access.unreserved.push_back(state.lun->label());
    }
    return access;
}

}  // namespace sharedroot::host
