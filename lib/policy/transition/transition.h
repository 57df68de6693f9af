#pragma once

#include "policy/placement/assignment.h"

namespace sharedroot::policy {

struct Step {
    enum class Action : std::uint8_t {
        fence,
        unfence,
        probe,  ///< Of every resource that is to start and whose state on the node is unknown.
        demote,
        stop,
        start,
        promote,
        migrate,
        clean_up,  ///< The stop on the source that ends a migration.
    };

    Action action = Action::fence;
    int instance = none;
    int node = none;
    std::vector<int> after;  ///< Earlier steps that must have succeeded.
    std::string reason;
    int wave = 1;  ///< One more than the latest wave that it waits for.
};

struct Transition {
    std::vector<Step> steps;                       ///< In an order in which they can be taken.
    std::vector<Step> blocked;                     ///< Called for, but not possible; `reason` says why not.
    std::vector<std::vector<Presence>> placement;  ///< By instance, once the steps are done.
    std::vector<NodeState> nodes;                  ///< With remote nodes connected, dropped or fenced.
    std::vector<std::string> warnings;
};

/// Phase 4: the steps from the situation to the assignment, as far as orders and fencing allow.
Transition build_transition(const ClusterState& state, const Assignment& assignment);

std::string_view name_of(Step::Action action);

}  // namespace sharedroot::policy
