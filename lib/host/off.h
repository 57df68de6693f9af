#pragma once

#include "host/victim.h"

namespace sharedroot::host {

struct FenceOutcome {
    bool changed = false;           ///< False if the victim was fenced already.
    std::vector<std::string> plan;  ///< Of a dry run.
};

/// Cuts the victim off from the LUNs in scope, and logs it. Throws Error unless that is proven.
FenceOutcome fence_off(Host& host, const Victim& victim);

/// The LUNs in scope on which the victim has a key, or needs none. Throws if one cannot be read.
struct Access {
    std::vector<std::string> registered, unreserved;  ///< By label.
    bool pristine = false;                            ///< No LUN has any key.
};

Access access_of(Host& host, const Victim& victim);

}  // namespace sharedroot::host
