#include "fencing/survey.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::fencing {
namespace {

using scsi::Op;

void note_failure(LunState& state, const scsi::Result& result) {
    if (result.status == scsi::Status::unsupported) {
        state.supports_reservations = false;
        state.unreadable = "does not support persistent reservations: " + result.cause;
    } else if (state.lun->paths.empty()) {
        state.unreadable = "has vanished from this host (if it was retired, run 'scsi_reserve forget WWID')";
    } else if (state.unreadable.empty()) {
        state.unreadable = "cannot be read: " + result.cause;
    }
}

void absorb(LunState& state, const scsi::Result& result, Reach reach) {
    const bool keys = result.command.op == Op::read_keys;
    if (!result.good() && keys && reach == Reach::every_path && result.path)
        return state.dead_paths.push_back(result.path->device + ": " + result.cause);
    if (!result.good()) return note_failure(state, result);
    try {
        if (!keys) {
            state.reservation = scsi::decode_reservation(result.data);
            return;
        }
        state.keys = scsi::decode_keys(result.data);
        if (state.live_paths.empty()) state.generation = scsi::decode_generation(result.data);
        state.live_paths.push_back(result.path);
    } catch (const Error& error) {
        state.unreadable = std::string("cannot be read: ") + error.what();
    }
}

}  // namespace

std::size_t LunState::count(Key key) const {
    return std::ranges::equal_range(keys, key).size();
}

KeySet LunState::listed(const KeySet& among) const {
    KeySet found;
    for (const Key key : among)
        if (lists(key)) found.insert(key);
    return found;
}

LunList pointers_to(const scsi::Luns& luns) {
    LunList list;
    for (const scsi::Lun& lun : luns) list.push_back(&lun);
    return list;
}

Survey survey(scsi::Dispatcher& io, const LunList& luns, Reach reach) {
    return survey(io, luns, reach, scsi::Time::max());
}

Survey survey(scsi::Dispatcher& io, const LunList& luns, Reach reach, scsi::Time until) {
    std::vector<scsi::Request> requests;
    for (const scsi::Lun* lun : luns) {
        if (reach == Reach::any_path) requests.push_back({lun, nullptr, {Op::read_keys}});
        if (reach == Reach::every_path)
            for (const scsi::Path& path : lun->paths) requests.push_back({lun, &path, {Op::read_keys}});
        requests.push_back({lun, nullptr, {.op = Op::read_reservation, .length = 256}});
    }
    Survey states;
    for (const scsi::Result& result : io.run(requests, until)) {
        if (states.empty() || states.back().lun != result.lun) states.push_back({result.lun});
        absorb(states.back(), result, reach);
    }
    for (LunState& state : states)
        if (state.unreadable.empty() && state.live_paths.empty())
            state.unreadable = "cannot be read: " + joined(state.dead_paths);
    return states;
}

LunList luns_of(const Survey& states) {
    LunList luns;
    for (const LunState& state : states) luns.push_back(state.lun);
    return luns;
}

KeySet keys_in(const Survey& states) {
    KeySet keys;
    for (const LunState& state : states) keys.insert(state.keys.begin(), state.keys.end());
    return keys;
}

void require_readable(const Survey& states) {
    Problems problems;
    for (const LunState& state : states)
        if (!state.unreadable.empty()) problems.add(*state.lun, state.unreadable);
    if (!problems.empty() && std::ranges::all_of(states, &LunState::supports_reservations))
        throw NotYet(problems.text());
    problems.raise();
}

void require_usable(const Survey& states) {
    require_readable(states);
    Problems problems;
    for (const LunState& state : states)
        if (state.reservation && !state.fences()) problems.add(*state.lun, reservation_fault(state));
    problems.raise();
}

Problems missing_key(const Survey& states, Key key) {
    Problems problems;
    for (const LunState& state : states) {
        if (state.lists(key)) continue;
        const bool held = state.reservation && state.reservation->holder != Key{};
        problems.add(
            *state.lun,
            formatted("this node's key {} is not registered{}", hex(key),
                      held ? ", and key " + hex(state.reservation->holder) + " holds the reservation" : ""));
    }
    return problems;
}

std::string reservation_fault(const LunState& state) {
    if (!state.reservation) return "has no reservation, so any node can write";
    if (state.fences()) return {};
    return formatted("key {} holds a reservation of type {}, which does not fence (types 5 to 8 do)",
                     hex(state.reservation->holder), static_cast<int>(state.reservation->type));
}

std::vector<scsi::Request> reserve_unreserved(const Survey& states, Key key) {
    std::vector<scsi::Request> requests;
    for (const LunState& state : states)
        if (!state.reservation && !state.live_paths.empty())
            requests.push_back({state.lun,
                                state.live_paths.front(),
                                {.op = Op::reserve,
                                 .key = key,
                                 .type = scsi::ReservationType::write_exclusive_registrants_only}});
    return requests;
}

}  // namespace sharedroot::fencing
