#pragma once

#include "policy/questions/remedy.h"

namespace sharedroot::policy {

/// Something in the configuration that is likely to surprise its owner.
struct Trap {
    std::string_view kind;  ///< A fixed word, for scripts.
    std::string text;
};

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
