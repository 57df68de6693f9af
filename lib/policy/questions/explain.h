#pragma once

#include "policy/questions/remedy.h"
#include "policy/questions/traps.h"

namespace sharedroot::policy {

struct Explanation {
    int resource = none;
    std::vector<int> instances;  ///< Its primitives, one for each instance.
    std::vector<Holdup> causes;  ///< Of the first primitive that falls short; empty if none does.
    std::optional<Remedy> remedy;
    std::vector<Trap> traps;
};

/// The plan must have been made with Mode::explain.
Explanation explain(const Plan& plan, int resource);

}  // namespace sharedroot::policy
