#pragma once

#include "commands.h"

namespace sharedroot::reserve {

/// One attempt of an initrd, which cannot block: it has yet to log in to the storage itself.
/// Exits 75 (EX_TEMPFAIL) while it is worth calling again.
Report boot(const Call& call);

/// Checks the files alone, so that a machine without the LUNs, and outside the cluster, can build an image.
Report validate(const Call& call);

}  // namespace sharedroot::reserve
