#pragma once

#include "host/host.h"

namespace sharedroot::reserve {

struct Finding {
    bool fatal = false;  ///< A fence could fail, or this node's I/O could.
    std::string kind;    ///< A fixed name, for scripts.
    std::string problem, fix;
};

/// Would fencing work now? Changes nothing on any disk.
std::vector<Finding> audit(host::Host& host);

}  // namespace sharedroot::reserve
