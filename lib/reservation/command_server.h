#pragma once

#include "reservation/driver.h"

namespace sharedroot::reservation {

/// Sends each Order that arrives on `socket` to its device, on threads that are started as needed, and writes
/// back the Outcome. Returns when the other end has gone and no registration is left hanging.
///
/// An abandoned command still lands when its path heals, perhaps after this node has been fenced. Only one
/// kind can do harm then, a REGISTER of a path that had no key: if that succeeds, it is taken back.
void serve_commands(int socket, const Driver& driver);

}  // namespace sharedroot::reservation
