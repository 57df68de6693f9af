#include "fencing/leave.h"

#include <algorithm>

namespace sharedroot::fencing {

Kept must_stay(const Survey& states, Key key, Kept in_use) {
    require_not_fenced(states, key);
    for (const LunState& state : states) {
        const auto& held = state.reservation;
        if (held && (held->holder == key || held->holder == trial_key(key) || scsi::held_by_all(held->type)))
            in_use.emplace(state.lun->wwid, "this node holds the reservation, which would end with its key");
    }
    return in_use;
}

Kept leave(scsi::Dispatcher& io, Survey states, const Registrant& self, Kept kept) {
    std::erase_if(states, [&](const LunState& state) { return kept.contains(state.lun->wwid); });
    // Only on a path known to be registered does a conflict mean a fence.
    std::vector<scsi::Request> requests;
    std::set<const scsi::Lun*> reached;
    for (const scsi::Result& probe : on_live_paths(io, states, self.change(self.key, self.key))) {
        if (!probe.good()) continue;
        requests.push_back({probe.lun, probe.path, self.change(self.key, Key{})});
        reached.insert(probe.lun);
    }
    Problems failures;
    for (const scsi::Result& result : io.run(requests)) {
        if (result.status == scsi::Status::conflict)
            reached.erase(result.lun);
        else if (!result.good())
            failures.add(result);
    }
    failures.throw_if_any();

    Survey after = survey(io, luns_of(states));
    require_readable(after);
    for (const LunState& state : after)
        if (state.lists(self.key))
            kept[state.lun->wwid] = "the key is still listed, for a dead path or an earlier session";
    std::erase_if(after, [&](const LunState& state) { return reached.contains(state.lun); });
    require_not_fenced(after, self.key);
    return kept;
}

void clear(scsi::Dispatcher& io, Survey states, const Registrant& self) {
    require_readable(states);
    std::erase_if(states, [](const LunState& state) { return state.keys.empty() && !state.reservation; });
    register_outright(io, states, self).throw_if_any();
    Problems problems;
    for (const scsi::Result& result : on_live_paths(io, states, {.op = scsi::Op::clear, .key = self.key}))
        if (!result.good()) problems.add(result);
    const Survey after = survey(io, luns_of(states));
    require_readable(after);
    for (const LunState& state : after)
        if (!state.keys.empty() || state.reservation)
            problems.add(*state.lun, "a LUN is not clear afterwards");
    problems.throw_if_any();
}

}  // namespace sharedroot::fencing
