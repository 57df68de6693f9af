#include "fencing/fence.h"

#include <algorithm>

namespace sharedroot::fencing {

void Fence::run() {
    Survey states = survey_all();  // Round 1
    for (;;) {
        repair_paths(states);
        send(reserve_unreserved(states, key_));

        const Survey targets = listing_victim(states);
        if (!targets.empty() && arbitrate(targets.front()))  // Rounds 2 and 3
            preempt({targets.begin() + 1, targets.end()});   // Round 4

        // Round 5. It follows even a clean survey, whose LUNs were not all read at one instant.
        states = survey_all();
        const Problems left = doubts(states);
        if (left.empty()) return;
        if (!io_.pause()) left.raise("timed out repeating");
    }
}

bool Fence::arbitrate(const LunState& arbiter) {
    preempt({arbiter});
    const Survey after = survey(io_, {arbiter.lun});
    require_usable(after);
    missing_key(after, key_).raise("another node has fenced this one first");
    return listing_victim(after).empty();
}

std::vector<scsi::Request> Fence::rehearse() {
    const Survey states = survey_all();
    std::vector<scsi::Request> requests = reserve_unreserved(states, key_);
    for (const scsi::Request& request : preempts(states)) requests.push_back(request);
    return requests;
}

Survey Fence::survey_all() {
    Survey states = survey(io_, luns_);
    seen_.merge(keys_in(states));
    require_able_to_finish(states);
    require_victim_identified(states);
    return states;
}

void Fence::require_able_to_finish(const Survey& states) {
    if (states.empty()) fail("No devices found");
    require_usable(states);
    if (key_ == Key{}) {
        const auto listed =
            std::ranges::find_if(order_.own_keys, [&](Key key) { return states[0].lists(key); });
        key_ = listed == order_.own_keys.end() ? order_.own_keys.at(0) : *listed;
    }
    missing_key(states, key_)
        .raise("this node has been fenced, or has not run 'fence_scsi -o on' or 'scsi_reserve start'");
}

void Fence::require_victim_identified(const Survey& states) const {
    if (!order_.suspicion) return;
    if (std::ranges::any_of(order_.victim_keys, [&](Key key) { return seen_.contains(key); })) return;
    Problems strangers;
    for (const LunState& state : states)
        for (const Key key : state.keys)
            if (const std::string why = order_.suspicion(key); !why.empty())
                strangers.add(*state.lun, "key " + hex(key) + ' ' + why);
    strangers.raise();
}

/// Our key can be listed for an earlier session, or for our other paths only.
void Fence::repair_paths(Survey& states) {
    LunList stuck;
    for (const scsi::Lun* lun : luns_)
        if (refused_.contains(lun)) stuck.push_back(lun);
    if (stuck.empty()) return;
    refused_.clear();
    Survey repaired = survey(io_, stuck, Reach::every_path);
    require_readable(repaired);
    const Registrant self{key_, order_.aptpl};
    const auto send_through = [&](const scsi::Lun* lun, const scsi::Path* path) {
        std::ranges::find(states, lun, &LunState::lun)->live_paths = {path};
    };
    // One registered path is enough, and finding it waits for no other process.
    for (const scsi::Result& probe : on_live_paths(io_, repaired, self.change(key_, key_))) {
        if (!probe.good()) continue;
        send_through(probe.lun, probe.path);
        std::erase_if(repaired, [&](const LunState& state) { return state.lun == probe.lun; });
    }
    if (repaired.empty()) return;
    order_.alone([&] { register_unless_fenced(io_, repaired, luns_, self); });
    for (const LunState& state : repaired)
        if (!state.live_paths.empty()) send_through(state.lun, state.live_paths.front());
}

Survey Fence::listing_victim(Survey states) const {
    std::erase_if(states, [&](const LunState& state) { return state.listed(order_.victim_keys).empty(); });
    return states;
}

std::vector<scsi::Request> Fence::preempts(const Survey& states) const {
    std::vector<scsi::Request> requests;
    for (const LunState& state : states) {
        // A preempt sets the type, so it must name the one that is there.
        const auto type = state.reservation ? state.reservation->type
                                            : scsi::ReservationType::write_exclusive_registrants_only;
        for (const Key victim : state.listed(order_.victim_keys))
            requests.push_back(
                {state.lun, state.live_paths.front(), {scsi::Op::preempt_and_abort, key_, victim, type}});
    }
    return requests;
}

void Fence::preempt(const Survey& states) {
    send(preempts(states));
}

/// No reply proves anything: a conflict may mean "already gone", and a good status may be a lie.
void Fence::send(const std::vector<scsi::Request>& requests) {
    Problems hopeless;
    for (const scsi::Result& result : io_.run(requests)) {
        changed_ = true;
        if (result.status == scsi::Status::unsupported) hopeless.add(result);
        if (!result.good() && result.answered()) refused_.insert_or_assign(result.lun, result);
    }
    hopeless.raise();
}

Problems Fence::doubts(const Survey& states) const {
    Problems problems;
    for (const LunState& state : states) {
        const KeySet left = state.listed(order_.victim_keys);
        if (!left.empty()) problems.add(*state.lun, "the victim's key " + hex(left) + " is still registered");
        if (!state.fences()) problems.add(*state.lun, reservation_fault(state));
        if (refused_.contains(state.lun) && (!left.empty() || !state.fences()))
            problems.add(refused_.at(state.lun));
    }
    return problems;
}

}  // namespace sharedroot::fencing
