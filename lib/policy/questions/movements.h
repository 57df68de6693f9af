#pragma once

#include <functional>

#include "policy/plan.h"

namespace sharedroot::policy {

/// What a plan does to one resource or node, in names that outlive the plan.
struct Movement {
    struct Action {
        Step::Action action;
        std::string node;
        auto operator<=>(const Action&) const = default;
    };

    std::string subject;  ///< A resource's id, or the name of a node that is fenced.
    std::vector<Action> actions;
    std::string summary;     ///< "moves from n1 to n2", "restarts on n1"
    std::string reason;      ///< Of the first action, which the others follow from.
    int failed_call = none;  ///< The call id of the operation whose failure it recovers from.
};

/// Fences, then resources in the file's order, then those that are blocked. Only resources that `wanted`
/// accepts are listed, but every fence is.
std::vector<Movement> movements_of(const Plan& plan, const std::function<bool(int resource)>& wanted);

}  // namespace sharedroot::policy
