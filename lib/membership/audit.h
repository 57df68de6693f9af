#pragma once

#include "fencing/problems.h"
#include "membership/context.h"

namespace sharedroot::membership {

struct Findings {
    fencing::Problems errors;  ///< A fence could fail, or this node's I/O could.
    fencing::Problems warnings;
};

/// Would fencing work now? Changes nothing, on any disk or in the record.
Findings audit(Context& context);

}  // namespace sharedroot::membership
