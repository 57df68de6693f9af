#include "fencing/join.h"

#include <utility>

namespace sharedroot::fencing {
namespace {

// A holder may leave between our RESERVE's conflict and the next read.
constexpr int reserve_attempts = 3;

constexpr Key nobodys_key{0x6e6f626f64792773};

/// Each registration must show through one path: in the key list or, on an array that lists a key only
/// once, in the generation.
void require_every_path_stored(const Survey& before, const Survey& after, Key key) {
    Problems problems;
    for (std::size_t i = 0; i < before.size(); ++i) {
        const auto changes = static_cast<std::int32_t>(after[i].generation - before[i].generation);
        const std::size_t paths = before[i].entries_needed();
        if (after[i].count(key) < paths && std::cmp_less(changes, paths))
            problems.add(*after[i].lun, formatted("key {} is listed for only {} of {} paths", hex(key),
                                                  after[i].count(key), paths));
    }
    problems.throw_if_any("the array dropped a registration, or different LUNs have this WWID");
}

}  // namespace

Survey join(reservation::Dispatcher& io, Survey states, const LunList& witnesses, const Registrant& self) {
    require_usable(states);
    const Problems refusals = witnesses.empty() ? register_outright(io, states, self)
                                                : register_unless_fenced(io, states, witnesses, self);
    refusals.throw_if_any();

    const LunList luns = luns_of(states);
    for (int attempt = 1;; ++attempt) {
        // Losing the race to reserve is fine: only what the LUN says afterwards counts.
        const auto reserves = io.run(reserve_unreserved(states, self.key));
        const Survey after = survey_holders(io, luns, Reach::every_path);
        require_usable(after);
        missing_key(after, self.key)
            .throw_if_any("the array accepted it, so it was removed again or never stored");

        require_every_path_stored(states, after, self.key);

        Problems unreserved;
        for (std::size_t i = 0; i < states.size(); ++i) {
            states[i].update(after[i]);
            if (!states[i].fences()) unreserved.add(*luns[i], reservation_fault(states[i]));
            // The path may have died since it was registered.
            if (std::erase(states[i].live_paths, after[i].live_paths.front()) > 0)
                states[i].live_paths.insert(states[i].live_paths.begin(), after[i].live_paths.front());
        }
        if (unreserved.empty()) return states;
        if (attempt < reserve_attempts) continue;
        for (const reservation::Result& result : reserves)
            if (!result.good()) unreserved.add(result);
        unreserved.throw_if_any();
    }
}

LunList luns_without_abort(reservation::Dispatcher& io, const Survey& joined, Key key) {
    std::vector<reservation::Request> requests;
    for (const LunState& state : joined)
        if (state.reservation && !state.lists(nobodys_key))
            requests.push_back(
                {state.lun,
                 state.live_paths.front(),
                 {reservation::Op::preempt_and_abort, key, nobodys_key, state.reservation->type}});
    LunList luns;
    for (const reservation::Result& result : io.run(requests, io.halfway())) {
        const bool was_understood = result.good() || result.status == reservation::Status::conflict;
        const bool has_abort = was_understood && result.command.op == reservation::Op::preempt_and_abort;
        // An array that refuses both kinds alike objects only to the key.
        if (!has_abort && result.status != reservation::Status::unsupported) luns.push_back(result.lun);
    }
    return luns;
}

}  // namespace sharedroot::fencing
