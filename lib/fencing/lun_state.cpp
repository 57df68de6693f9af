#include "fencing/lun_state.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::fencing {

using reservation::Op;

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

std::set<reservation::Registration> LunState::entries() const {
    std::set<reservation::Registration> all(holders.begin(), holders.end());
    if (all.empty())
        for (const Key key : keys) all.insert({key});
    return all;
}

std::size_t LunState::entries_needed() const {
    std::map<std::string, std::map<std::string, std::size_t>> by_initiator_and_link;
    for (const reservation::Path* path : live_paths) ++by_initiator_and_link[path->initiator][path->link];
    std::size_t needed = 0;
    for (const auto& [initiator, links] : by_initiator_and_link)
        needed += std::ranges::max_element(links, {}, [](const auto& link) { return link.second; })->second;
    return needed;
}

LunList pointers_to(const reservation::Luns& luns) {
    LunList list;
    for (const reservation::Lun& lun : luns) list.push_back(&lun);
    return list;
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
        if (!state.lun->defect.empty())
            problems.add(*state.lun,
                         {state.lun->defect, "unsafe-target", "serve the LUN from another target"});
        else if (state.discord)
            problems.add(*state.lun, *state.discord);
        else if (!state.unreadable.empty())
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
    for (const reservation::Registration& entry : state.holders)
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
    return formatted(
        "key {} holds a reservation of type {}, which does not fence: it must admit all registrants",
        hex(state.reservation->holder), describe(state.reservation->type));
}

Problems bystanders_lost(const Survey& before, const Survey& after, const KeySet& meant) {
    Problems lost;
    for (std::size_t i = 0; i < before.size(); ++i)
        for (const Key key : KeySet(before[i].keys.begin(), before[i].keys.end()))
            if (!meant.contains(key) && after[i].count(key) < before[i].count(key))
                lost.add(
                    *before[i].lun,
                    formatted("key {} has lost entries meanwhile; unless a node removed or "
                              "changed it, the array muddles its table, which 'scsi_reserve drill' can show",
                              hex(key)));
    return lost;
}

std::vector<reservation::Request> reserve_unreserved(const Survey& states, Key key) {
    std::vector<reservation::Request> requests;
    for (const LunState& state : states)
        if (!state.reservation && !state.live_paths.empty())
            requests.push_back({state.lun,
                                state.live_paths.front(),
                                {.op = Op::reserve,
                                 .key = key,
                                 .type = reservation::Type::write_exclusive_registrants_only}});
    return requests;
}

std::vector<reservation::Request> preempts(const Survey& states, Key key, const KeySet& victims) {
    std::vector<reservation::Request> requests;
    for (const LunState& state : states) {
        // A preempt sets the type, so it must name the one that is there.
        const auto type =
            state.reservation ? state.reservation->type : reservation::Type::write_exclusive_registrants_only;
        for (const Key victim : state.listed(victims))
            requests.push_back(
                {state.lun, state.live_paths.front(), {Op::preempt_and_abort, key, victim, type}});
    }
    return requests;
}

}  // namespace sharedroot::fencing
