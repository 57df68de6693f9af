#pragma once

#include "host/host.h"

namespace sharedroot::host {

/// The LUNs that a command acts on, in the order of their WWIDs, and how they were chosen.
struct Targets {
    devices::Selection selection;
    scsi::Luns luns;

    fencing::LunList list() const { return fencing::pointers_to(luns); }
};

/// What scsi_reservation_devices() says, and no more.
Targets chosen_luns(Host& host);

/// The caller's list, if there is one. Otherwise the configured LUNs and all that this boot has joined.
Targets luns_in_scope(Host& host);

/// Those that this boot has joined, whatever the configuration says now.
Targets recorded_luns(Host& host);

/// Adds `more` to `targets`.
void merge(Targets& targets, const Targets& more);

}  // namespace sharedroot::host
