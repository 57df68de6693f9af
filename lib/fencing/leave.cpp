#include "fencing/leave.h"

#include <algorithm>

namespace sharedroot::fencing {

Kept must_stay(const Survey& states, Key key, Kept in_use) {
    require_not_fenced(states, key);
    for (const LunState& state : states) {
        const auto& held = state.reservation;
        if (held &&
            (held->holder == key || held->holder == trial_key(key) || reservation::held_by_all(held->type)))
            in_use.emplace(state.lun->wwid, "this node holds the reservation, which would end with its key");
    }
    return in_use;
}

Kept leave(reservation::Dispatcher& io, Survey states, const Registrant& self, Kept kept) {
    std::erase_if(states, [&](const LunState& state) { return kept.contains(state.lun->wwid); });
    std::vector<reservation::Request> requests;
    for (const reservation::Result& probe : on_live_paths(io, states, self.change(self.key, self.key)))
        if (probe.good()) requests.push_back({probe.lun, probe.path, self.change(self.key, Key{})});
    // A conflict is a fence only if no path has left: some arrays keep one entry for several.
    std::set<const reservation::Lun*> reached;
    Problems failures;
    for (const reservation::Result& result : io.run(requests)) {
        if (result.good())
            reached.insert(result.lun);
        else if (result.status != reservation::Status::conflict)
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

void clear(reservation::Dispatcher& io, Survey states, const Registrant& self) {
    require_readable(states);
    std::erase_if(states, [](const LunState& state) {
        return state.keys.empty() && !state.reservation && !state.discord;
    });
    Problems problems;
    for (const reservation::Result& result : on_live_paths(
             io, states,
             {.op = reservation::Op::register_ignoring, .action_key = self.key, .aptpl = self.aptpl}))
        if (result.answered() && !result.good()) problems.add(result);
    problems.throw_if_any();
    // After the first path the others fail, unless they have a table of their own. So only the next read
    // counts.
    on_live_paths(io, states, {.op = reservation::Op::clear, .key = self.key});
    const Survey after = survey(io, luns_of(states), Reach::every_path);
    require_readable(after);
    for (const LunState& state : after)
        if (state.discord)
            problems.add(*state.lun, *state.discord);
        else if (!state.keys.empty() || state.reservation)
            problems.add(*state.lun, "a LUN is not clear afterwards");
    problems.throw_if_any();
}

}  // namespace sharedroot::fencing
