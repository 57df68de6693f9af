#include "fencing/survey.h"

#include <algorithm>
#include <utility>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::fencing {
namespace {

using scsi::Op;

const std::string unreadable = "a LUN cannot be read: ";

constexpr std::uint32_t reservation_length = 256;
constexpr std::uint32_t usual_status_length = 8192;  // The most that QEMU passes on.
constexpr int status_attempts = 3;

void note_failure(LunState& state, const scsi::Result& result) {
    if (result.status == scsi::Status::unsupported) {
        state.supports_reservations = false;
        state.unreadable = "a LUN does not support persistent reservations: " + result.cause;
    } else if (state.lun->paths.empty()) {
        state.unreadable = "a LUN has vanished from this host";
    } else if (state.unreadable.empty()) {
        state.unreadable = unreadable + result.cause;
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
        state.unreadable = unreadable + error.what();
    }
}

/// False if the reply is worth asking for again. It counts only if it agrees with READ KEYS: a registration
/// can fall between the two, and Linux's target cuts a long reply short without saying so.
bool absorb_holders(LunState& state, const scsi::Result& result) {
    if (!state.unreadable.empty() || result.status == scsi::Status::unsupported) return true;
    try {
        auto holders = scsi::decode_full_status(result.data);
        if (!std::ranges::equal(holders, state.keys, {}, &scsi::Registration::key)) return false;
        if (std::ranges::count(holders, "", &scsi::Registration::initiator) == 0)
            state.holders = std::move(holders);
        return true;
    } catch (const Error&) {
        return false;
    }
}

bool knows_initiators(const scsi::Lun& lun) {
    return !lun.paths.empty() && std::ranges::count(lun.paths, "", &scsi::Path::initiator) == 0;
}

/// One round. With a `status_length` it asks for the holders too, and adds the LUNs to ask again to `retry`.
Survey read_luns(scsi::Dispatcher& io, const LunList& luns, Reach reach, Time until,
                 std::uint32_t status_length, LunList& retry) {
    std::vector<scsi::Request> requests;
    for (const scsi::Lun* lun : luns) {
        if (reach == Reach::any_path) requests.push_back({lun, nullptr, {Op::read_keys}});
        if (reach == Reach::every_path)
            for (const scsi::Path& path : lun->paths) requests.push_back({lun, &path, {Op::read_keys}});
        requests.push_back({lun, nullptr, {.op = Op::read_reservation, .length = reservation_length}});
        if (status_length > 0 && knows_initiators(*lun))
            requests.push_back({lun, nullptr, {.op = Op::read_full_status, .length = status_length}});
    }
    Survey states;
    for (const scsi::Result& result : io.run(requests, until)) {
        if (states.empty() || states.back().lun != result.lun) states.push_back({result.lun});
        if (result.command.op != Op::read_full_status)
            absorb(states.back(), result, reach);
        else if (!absorb_holders(states.back(), result))
            retry.push_back(result.lun);
    }
    for (LunState& state : states)
        if (state.unreadable.empty() && state.live_paths.empty())
            state.unreadable = unreadable + joined(state.dead_paths);
    return states;
}

void replace(Survey& states, Survey newer) {
    for (LunState& state : newer) *std::ranges::find(states, state.lun, &LunState::lun) = std::move(state);
}

}  // namespace

void LunState::update(const LunState& later) {
    keys = later.keys;
    holders = later.holders;
    generation = later.generation;
    reservation = later.reservation;
}

std::size_t LunState::count(Key key) const {
    return std::ranges::equal_range(keys, key).size();
}

KeySet LunState::listed(const KeySet& among) const {
    KeySet found;
    for (const Key key : among)
        if (lists(key)) found.insert(key);
    return found;
}

std::set<scsi::Registration> LunState::entries() const {
    std::set<scsi::Registration> all(holders.begin(), holders.end());
    if (all.empty())
        for (const Key key : keys) all.insert({key});
    return all;
}

LunList pointers_to(const scsi::Luns& luns) {
    LunList list;
    for (const scsi::Lun& lun : luns) list.push_back(&lun);
    return list;
}

Survey survey(scsi::Dispatcher& io, const LunList& luns, Reach reach, Time until) {
    LunList none;
    return read_luns(io, luns, reach, until, 0, none);
}

Survey survey_holders(scsi::Dispatcher& io, const LunList& luns, Reach reach, Time until) {
    LunList retry;
    Survey states = read_luns(io, luns, reach, until, usual_status_length, retry);
    for (int attempt = 1; attempt < status_attempts && !retry.empty(); ++attempt) {
        const bool may_be_cut_short = attempt > 1;
        const std::uint32_t length = may_be_cut_short ? scsi::largest_reply : usual_status_length;
        replace(states, read_luns(io, std::exchange(retry, {}), reach, until, length, retry));
    }
    return states;
}

Survey survey_again(scsi::Dispatcher& io, const Survey& earlier) {
    Survey states = survey(io, luns_of(earlier));
    LunList changed;
    for (std::size_t i = 0; i < states.size(); ++i) {
        LunState& state = states[i];
        if (earlier[i].holders.empty()) continue;
        for (const scsi::Registration& entry : earlier[i].holders)
            if (state.lists(entry.key)) state.holders.push_back(entry);
        if (!std::ranges::equal(state.holders, state.keys, {}, &scsi::Registration::key))
            changed.push_back(state.lun);
    }
    replace(states, survey_holders(io, changed, Reach::any_path));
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

bool names_holders(const Survey& states) {
    return std::ranges::any_of(states, [](const LunState& state) { return !state.holders.empty(); });
}

Problems unusable_luns(const Survey& states) {
    Problems problems;
    for (const LunState& state : states) {
        if (!state.unreadable.empty())
            problems.add(*state.lun, {state.unreadable, "unreadable-lun",
                                      "restore access to it; or, if it is retired, take it off the list and "
                                      "run 'scsi_reserve forget WWID'"});
        else if (state.reservation && !state.fences())
            problems.add(
                *state.lun,
                {reservation_fault(state), "wrong-reservation",
                 "have its holder release it, or stop all use of the LUN and run 'scsi_reserve clear'"});
    }
    return problems;
}

void require_readable(const Survey& states) {
    Problems problems;
    for (const LunState& state : states)
        if (!state.unreadable.empty())
            problems.add(
                *state.lun,
                {state.unreadable,
                 {},
                 state.lun->paths.empty() ? "if it is retired, run 'scsi_reserve forget WWID'" : ""});
    if (!problems.empty() && std::ranges::all_of(states, &LunState::supports_reservations))
        throw NotYet(problems.text());
    problems.throw_if_any();
}

void require_usable(const Survey& states) {
    require_readable(states);
    unusable_luns(states).throw_if_any();
}

std::string missing_key(const LunState& state, Key key) {
    std::set<std::string> others;
    for (const scsi::Registration& entry : state.holders)
        if (entry.key == key) others.insert(entry.initiator);
    if (!others.empty())
        return formatted("this node's key {} is registered only by {}", hex(key), joined(others));
    const bool held = state.reservation && state.reservation->holder != Key{};
    return formatted("this node's key {} is not registered{}", hex(key),
                     held ? ", and key " + hex(state.reservation->holder) + " holds the reservation" : "");
}

Problems missing_key(const Survey& states, Key key) {
    Problems problems;
    for (const LunState& state : states)
        if (!state.lists(key)) problems.add(*state.lun, missing_key(state, key));
    return problems;
}

std::string reservation_fault(const LunState& state) {
    if (!state.reservation) return "a LUN has no reservation, so any node can write";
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

std::vector<scsi::Request> preempts(const Survey& states, Key key, const KeySet& victims) {
    std::vector<scsi::Request> requests;
    for (const LunState& state : states) {
        // A preempt sets the type, so it must name the one that is there.
        const auto type = state.reservation ? state.reservation->type
                                            : scsi::ReservationType::write_exclusive_registrants_only;
        for (const Key victim : state.listed(victims))
            requests.push_back(
                {state.lun, state.live_paths.front(), {Op::preempt_and_abort, key, victim, type}});
    }
    return requests;
}

}  // namespace sharedroot::fencing
