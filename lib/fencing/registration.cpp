#include "fencing/registration.h"

#include <algorithm>

namespace sharedroot::fencing {
namespace {

using scsi::Result;
using Results = std::vector<Result>;

constexpr Key none{};

Results again_with(scsi::Dispatcher& io, const Results& earlier, const scsi::Command& command) {
    std::vector<scsi::Request> requests;
    requests.reserve(earlier.size());
    for (const Result& result : earlier) requests.push_back({result.lun, result.path, command});
    return io.run(requests);
}

/// Takes the conflicts out of `results`.
Results take_conflicts(Results& results) {
    const auto conflicts = std::ranges::stable_partition(
        results, [](const Result& r) { return r.status != scsi::Status::conflict; });
    Results taken(conflicts.begin(), conflicts.end());
    results.erase(conflicts.begin(), conflicts.end());
    return taken;
}

void drop_failed_paths(Survey& states, const Results& results, Problems& refusals) {
    for (const Result& result : results) {
        if (result.good()) continue;
        LunState& state = *std::ranges::find(states, result.lun, &LunState::lun);
        std::erase(state.live_paths, result.path);
        if (result.answered() || state.live_paths.empty())
            refusals.add(result);
        else
            state.dead_paths.push_back(result.path->device + ": " + result.cause);
    }
}

/// Only the key that a path has can be changed, and the array does not say which that is.
void put_on_trial(scsi::Dispatcher& io, const Survey& states, const Results& occupied,
                  const Registrant& self) {
    const Key trial = trial_key(self.key);
    std::vector<scsi::Request> requests;
    for (const Result& result : occupied) {
        const std::vector<Key>& listed = std::ranges::find(states, result.lun, &LunState::lun)->keys;
        for (const Key key : KeySet(listed.begin(), listed.end()))
            if (key != self.key && key != trial)
                requests.push_back({result.lun, result.path, self.change(key, trial)});
    }
    io.run(requests);
}

void consult(scsi::Dispatcher& io, const LunList& witnesses, Key key) {
    // Half the time is kept for backing out.
    require_not_fenced(survey(io, witnesses, Reach::any_path, io.halfway()), key);
}

}  // namespace

void require_not_fenced(const Survey& witnesses, Key key) {
    Survey readable = witnesses;
    std::erase_if(readable, [](const LunState& state) { return !state.unreadable.empty(); });
    if (const Problems missing = missing_key(readable, key); !missing.empty())
        throw Fenced(missing.text(advice_when_fenced));
    require_readable(witnesses);
}

Results on_live_paths(scsi::Dispatcher& io, const Survey& states, const scsi::Command& command) {
    std::vector<scsi::Request> requests;
    for (const LunState& state : states)
        for (const scsi::Path* path : state.live_paths) requests.push_back({state.lun, path, command});
    return io.run(requests);
}

Problems register_outright(scsi::Dispatcher& io, Survey& states, const Registrant& self) {
    Problems refusals;
    const scsi::Command command{
        .op = scsi::Op::register_ignoring, .action_key = self.key, .aptpl = self.aptpl};
    drop_failed_paths(states, on_live_paths(io, states, command), refusals);
    return refusals;
}

Problems register_unless_fenced(scsi::Dispatcher& io, Survey& states, const LunList& witnesses,
                                const Registrant& self) {
    const Key trial = trial_key(self.key);
    Problems refusals;
    Results probed = on_live_paths(io, states, self.change(self.key, self.key));
    const Results unregistered = take_conflicts(probed);
    drop_failed_paths(states, probed, refusals);
    if (unregistered.empty()) return refusals;

    consult(io, witnesses, self.key);
    Results on_trial = again_with(io, unregistered, self.change(none, trial));
    // A conflict may be the trial key of an interrupted run, or an older key on a path that was down.
    const Results occupied = take_conflicts(on_trial);
    put_on_trial(io, states, occupied, self);
    drop_failed_paths(states, on_trial, refusals);
    std::erase_if(on_trial, [](const Result& result) { return !result.good(); });
    on_trial.insert(on_trial.end(), occupied.begin(), occupied.end());
    try {
        consult(io, witnesses, self.key);
    } catch (const Error&) {
        again_with(io, on_trial, self.change(trial, none));
        throw;
    }
    drop_failed_paths(states, again_with(io, on_trial, self.change(trial, self.key)), refusals);
    return refusals;
}

}  // namespace sharedroot::fencing
