#include "fencing/fence.h"

#include <algorithm>

namespace sharedroot::fencing {

Problems Verdict::obstacles() const {
    Problems all = unfit;
    all.add(doubts);
    return all;
}

Problems Fence::run(const Survey& first) {
    Survey states = first;
    require_able_to_finish(states);
    const KeySet meant = victim_keys_;
    // A preempt would prove the key ours, but there is none to send.
    if (!order_.key_is_ours && victim_keys_.empty()) unproven_.insert(states.front().lun);
    for (;;) {
        repair_paths(states);
        send(reserve_unreserved(states, order_.self.key));

        const Survey targets = listing_victim(states);
        if (!targets.empty() && arbitrate(targets.front()))  // Rounds 2 and 3
            preempt({targets.begin() + 1, targets.end()});   // Round 4

        // Round 5. It follows even a clean survey, whose LUNs were not all read at one instant.
        states = survey_again(io_, states);
        Verdict verdict = require_able_to_finish(states);
        if (verdict.is_cut_off() && order_.key_is_ours) break;
        if (!order_.key_is_ours) unproven_.insert(states.front().lun);
        verdict.access.add(refusals_);
        if (!io_.pause()) fail("timed out repeating: {}", verdict.access.text());
    }
    drain();
    return bystanders_lost(first, states, meant);
}

void Fence::drain() {
    if (order_.lacks_abort && !io_.wait(order_.drain_wait))
        fail(
            "the key is gone, but the array cannot abort the victim's writes, and the deadline leaves no "
            "time to "
            "wait for them; raise power_timeout, or lower drain_wait");
}

bool Fence::arbitrate(const LunState& arbiter) {
    preempt({arbiter});
    const Survey after = survey(io_, {arbiter.lun});
    require_usable(after);
    missing_key(after, order_.self.key).throw_if_any("another node has fenced this one first");
    // A key that has appeared meanwhile may be the victim's too, such as the trial key of a new session.
    const auto is_settled = [&](Key key) { return arbiter.lists(key) && !victim_keys_.contains(key); };
    return std::ranges::all_of(after.front().keys, is_settled);
}

std::vector<reservation::Request> Fence::rehearse(const Survey& states) {
    require_able_to_finish(states);
    std::vector<reservation::Request> requests = reserve_unreserved(states, order_.self.key);
    for (const reservation::Request& request : preempts(states, order_.self.key, victim_keys_))
        requests.push_back(request);
    return requests;
}

Verdict Fence::require_able_to_finish(const Survey& states) {
    Verdict verdict = order_.judge(states);
    verdict.obstacles().throw_if_any();
    victim_keys_ = verdict.victim_keys;
    return verdict;
}

/// Our key can be listed for an earlier session, or for our other paths only.
void Fence::repair_paths(Survey& states) {
    LunList stuck = luns_of(states);
    std::erase_if(stuck, [&](const reservation::Lun* lun) { return !unproven_.contains(lun); });
    if (stuck.empty()) return;
    unproven_.clear();
    refusals_ = {};
    Survey repaired = survey(io_, stuck, Reach::every_path);
    require_readable(repaired);
    const Registrant& self = order_.self;
    const auto send_through = [&](const reservation::Lun* lun, const reservation::Path* path) {
        std::ranges::find(states, lun, &LunState::lun)->live_paths = {path};
        order_.key_is_ours = true;
    };
    // One registered path is enough, and finding it waits for no other process.
    for (const reservation::Result& probe : on_live_paths(io_, repaired, self.change(self.key, self.key))) {
        if (!probe.good()) continue;
        send_through(probe.lun, probe.path);
        std::erase_if(repaired, [&](const LunState& state) { return state.lun == probe.lun; });
    }
    if (repaired.empty()) return;
    order_.alone([&] { refusals_ = register_unless_fenced(io_, repaired, luns_of(states), self); });
    for (const LunState& state : repaired)
        if (!state.live_paths.empty()) send_through(state.lun, state.live_paths.front());
}

/// In an order that all rivals agree on.
Survey Fence::listing_victim(Survey states) const {
    std::ranges::stable_sort(states, {}, &LunState::best_wwid);
    std::erase_if(states, [&](const LunState& state) { return state.listed(victim_keys_).empty(); });
    return states;
}

void Fence::preempt(const Survey& states) {
    send(preempts(states, order_.self.key, victim_keys_));
}

/// No reply proves anything: a conflict may mean "already gone", and a good status may be a lie.
void Fence::send(const std::vector<reservation::Request>& requests) {
    Problems hopeless;
    for (const reservation::Result& result : io_.run(requests)) {
        changed_ = true;
        order_.lacks_abort |= result.command.op == reservation::Op::preempt;
        order_.key_is_ours |= result.good();
        if (result.status == reservation::Status::unsupported) hopeless.add(result);
        if (result.good() || !result.answered()) continue;
        unproven_.insert(result.lun);
        refusals_.add(result);
    }
    hopeless.throw_if_any();
}

}  // namespace sharedroot::fencing
