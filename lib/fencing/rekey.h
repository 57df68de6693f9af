#pragma once

#include "fencing/registration.h"

namespace sharedroot::fencing {

/// Changes each live path that has `old_key` to `self.key`, in one command each, so no path is ever without
/// a key. A path that a fence has unregistered stays so. `states` must reach every path.
void change_key(reservation::Dispatcher& io, const Survey& states, Key old_key, const Registrant& self);

/// Removes what is left of `old_keys`, wherever they are listed. Our live paths must be registered.
void remove_keys(reservation::Dispatcher& io, const Survey& states, const KeySet& old_keys,
                 const Registrant& self);

/// Removes every other host's entries under `self.key`. A preempt of our own key would drop our paths too, so
/// they act under the trial key meanwhile. `had` is the key that all our live paths have; without one they
/// are registered whatever has happened, which undoes a fence.
void take_over(reservation::Dispatcher& io, Survey& states, std::optional<Key> had, const Registrant& self);

}  // namespace sharedroot::fencing
