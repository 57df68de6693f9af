#include "fencing/registration.h"

#include <algorithm>

namespace sharedroot::fencing {
namespace {

using reservation::Result;
using Results = std::vector<Result>;

constexpr Key none{};

Results again_with(reservation::Dispatcher& io, const Results& earlier, const reservation::Command& command) {
    std::vector<reservation::Request> requests;
    requests.reserve(earlier.size());
    for (const Result& result : earlier) requests.push_back({result.lun, result.path, command});
    return io.run(requests);
}

/// Takes the conflicts out of `results`.
Results take_conflicts(Results& results) {
    const auto conflicts = std::ranges::stable_partition(
        results, [](const Result& r) { return r.status != reservation::Status::conflict; });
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

bool is_conflict(const Result& result) {
    return result.status == reservation::Status::conflict;
}

/// Sends another command down each path whose result `applies`, and takes that result in its place.
void follow_up(reservation::Dispatcher& io, Results& results, bool (*applies)(const Result&),
               const std::function<reservation::Command(const Result&)>& command_after) {
    std::vector<reservation::Request> requests;
    for (const Result& result : results)
        if (applies(result)) requests.push_back({result.lun, result.path, command_after(result)});
    std::erase_if(results, applies);
    std::ranges::move(io.run(requests), std::back_inserter(results));
}

/// A conflict need not be a failure: the command may have been sent twice, or the path may share its entry
/// with another that came first, as on arrays that keep one for each initiator.
void confirm_conflicts(reservation::Dispatcher& io, Results& results, const Registrant& self) {
    follow_up(io, results, is_conflict, [&](const Result&) { return self.change(self.key, self.key); });
}

/// For the paths that have had a conflict. Only the key that a path has can be changed, and the array does
/// not say which that is.
void change_other_keys(reservation::Dispatcher& io, const Survey& states, const Results& results,
                       const Registrant& self, Key to) {
    std::vector<reservation::Request> requests;
    for (const Result& result : results) {
        if (!is_conflict(result)) continue;
        const std::vector<Key>& listed = std::ranges::find(states, result.lun, &LunState::lun)->keys;
        // A trial may have started since the survey, by a command whose reply was lost.
        KeySet keys(listed.begin(), listed.end());
        keys.insert(self.trial());
        for (const Key key : keys)
            if (key != self.key && key != to)
                requests.push_back({result.lun, result.path, self.change(key, to)});
    }
    io.run(requests);
}

void consult(reservation::Dispatcher& io, const LunList& witnesses, Key key) {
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

Results on_live_paths(reservation::Dispatcher& io, const Survey& states,
                      const reservation::Command& command) {
    std::vector<reservation::Request> requests;
    for (const LunState& state : states)
        for (const reservation::Path* path : state.live_paths) requests.push_back({state.lun, path, command});
    return io.run(requests);
}

// REGISTER AND IGNORE would be one round, but would undo a fence if it hung and landed after one.
Problems register_outright(reservation::Dispatcher& io, Survey& states, const Registrant& self) {
    const reservation::Command probe = self.change(self.key, self.key);
    std::vector<reservation::Request> requests;
    for (const LunState& state : states)
        for (const reservation::Path* path : state.live_paths)
            requests.push_back({state.lun, path, state.lists(self.key) ? probe : self.start_trial()});
    Results results = io.run(requests);
    follow_up(io, results, is_conflict,
              [&](const Result& tried) { return tried.command.starts_trial ? probe : self.start_trial(); });
    // A guest's host may take no key but the real one.
    const auto trial_was_answered = [](const Result& tried) {
        return tried.command.starts_trial && tried.answered() && !is_conflict(tried);
    };
    follow_up(io, results, trial_was_answered,
              [&](const Result& tried) { return self.change(tried.good() ? self.trial() : none, self.key); });
    change_other_keys(io, states, results, self, self.key);
    confirm_conflicts(io, results, self);
    Problems refusals;
    drop_failed_paths(states, results, refusals);
    return refusals;
}

Problems register_unless_fenced(reservation::Dispatcher& io, Survey& states, const LunList& witnesses,
                                const Registrant& self) {
    const Key trial = trial_key(self.key);
    Problems refusals;
    Results probed = on_live_paths(io, states, self.change(self.key, self.key));
    const Results unregistered = take_conflicts(probed);
    drop_failed_paths(states, probed, refusals);
    if (unregistered.empty()) return refusals;

    consult(io, witnesses, self.key);
    Results on_trial = again_with(io, unregistered, self.start_trial());
    // A conflict may be the trial key of an interrupted run, or an older key on a path that was down.
    const Results occupied = take_conflicts(on_trial);
    change_other_keys(io, states, occupied, self, trial);
    drop_failed_paths(states, on_trial, refusals);
    std::erase_if(on_trial, [](const Result& result) { return !result.good(); });
    on_trial.insert(on_trial.end(), occupied.begin(), occupied.end());
    try {
        consult(io, witnesses, self.key);
    } catch (const Error&) {
        again_with(io, on_trial, self.change(trial, none));
        throw;
    }
    Results confirmed = again_with(io, on_trial, self.change(trial, self.key));
    confirm_conflicts(io, confirmed, self);
    drop_failed_paths(states, confirmed, refusals);
    return refusals;
}

}  // namespace sharedroot::fencing
