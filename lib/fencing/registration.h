#pragma once

#include "fencing/survey.h"
#include "support/error.h"

namespace sharedroot::fencing {

/// This node, as the array knows it.
struct Registrant {
    Key key{};
    bool aptpl = true;
    bool is_on_trial = false;  ///< `key` is itself the trial key.

    Key trial() const { return is_on_trial ? key : trial_key(key); }

    /// REGISTER from one key to another; zero is "none".
    reservation::Command change(Key from, Key to) const {
        return {.op = reservation::Op::register_key, .key = from, .action_key = to, .aptpl = aptpl};
    }

    /// For a path without a key. A command can hang and land after a fence, so it never gives the real key.
    reservation::Command start_trial() const {
        reservation::Command command = change({}, trial());
        command.starts_trial = true;
        return command;
    }
};

inline constexpr const char* advice_when_fenced =
    "this node has been fenced: reboot it, or unfence it with 'fence_scsi -o on' or 'scsi_reserve start "
    "--force'";

/// This node's key has gone from a LUN that had it.
struct Fenced : Error {
    using Error::Error;
};

/// Throws Fenced unless every LUN lists `key`.
void require_not_fenced(const Survey& witnesses, Key key);

/// Sends `command` down each live path of each LUN, in one round.
std::vector<reservation::Result> on_live_paths(reservation::Dispatcher& io, const Survey& states,
                                               const reservation::Command& command);

// Each of these leaves in `live_paths` only the paths that are registered. It returns the refusals, and
// moves the paths that fell silent to `dead_paths`.

/// Registers every live path whatever has happened before. This undoes a fence.
Problems register_outright(reservation::Dispatcher& io, Survey& states, const Registrant& self);

/// Registers every live path, but only if the `witnesses` still list our key once the path has its trial
/// key. A fence either removes that key too, or is seen here: then this backs out and throws Fenced.
/// One process of a node at a time: a second one's trial key could be confirmed by the first, too late.
Problems register_unless_fenced(reservation::Dispatcher& io, Survey& states, const LunList& witnesses,
                                const Registrant& self);

}  // namespace sharedroot::fencing
