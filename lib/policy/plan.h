#pragma once

#include "policy/transition/transition.h"

namespace sharedroot::policy {

/// Points into the Cluster that it was made from, which must outlive it.
struct Plan {
    ClusterState state;
    Assignment assignment{};
    Transition transition{};
    bool proven_best = false;  ///< No placement runs more, priority by priority.

    /// From reading, unpacking and ordering.
    std::vector<std::string> warnings() const;
};

/// Throws Error if the cluster is past a limit.
Plan make_plan(const Cluster& cluster, Mode mode = {});
Plan make_plan(Cluster&& cluster, Mode mode = {}) = delete;

/// The cluster once every step of the plan has succeeded.
Cluster apply_plan(const Plan& plan);

}  // namespace sharedroot::policy
