#include "fencing/rekey.h"

namespace sharedroot::fencing {

void change_key(reservation::Dispatcher& io, const Survey& states, Key old_key, const Registrant& self) {
    Problems failures;
    for (const reservation::Result& result : on_live_paths(io, states, self.change(old_key, self.key)))
        if (!result.good() && result.status != reservation::Status::conflict) failures.add(result);
    failures.throw_if_any("the change of key is unfinished, so run this again");
}

void remove_keys(reservation::Dispatcher& io, const Survey& states, const KeySet& old_keys,
                 const Registrant& self) {
    // Whatever this leaves behind does no harm here, and `check` reports it.
    io.run(preempts(states, self.key, old_keys));
}

void take_over(reservation::Dispatcher& io, Survey& states, std::optional<Key> had, const Registrant& self) {
    const Registrant interim{self.trial(), self.aptpl, true};
    if (had)
        change_key(io, states, *had, interim);
    else
        register_outright(io, states, interim).throw_if_any();
    remove_keys(io, states, {self.key}, interim);
    change_key(io, states, interim.key, self);
}

}  // namespace sharedroot::fencing
