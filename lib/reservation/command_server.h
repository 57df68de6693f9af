#pragma once

#include "reservation/driver.h"

namespace sharedroot::reservation {

/// Sends each Order that arrives on `socket` to its device, on threads that are started as needed, and writes
/// back the Outcome. Returns when the other end has gone and no trial is left open.
///
/// An abandoned command still lands when its path heals, perhaps after this node has been fenced. Only the
/// start of a trial can do harm then, so the server takes back each trial key that its client has not dealt
/// with.
void serve_commands(int socket, const Driver& driver);

}  // namespace sharedroot::reservation
