#pragma once

#include "policy/questions/service.h"
#include "policy/questions/trial.h"

namespace sharedroot::policy {

/// The failure that a primitive is not simply restarted after.
struct DecisiveFailure {
    int failures = 0;              ///< From now, this one included.
    std::unique_ptr<Trial> trial;  ///< Just after it. Null if it is restarted however often it fails.
};

/// `present` is the plan of a settled cluster, in which the primitive runs at `site`.
DecisiveFailure decisive_failure(const Plan& present, int resource, Presence site);

/// A run of failures on one node, and what the last of them leads to.
struct Stage {
    int node = none;
    int failures = 0;                           ///< In this run; 0 if no number of them ends it.
    int count = 0;                              ///< The node's fail count at its end.
    Sites sites;                                ///< Where the resource is then.
    std::vector<std::pair<int, Score>> scores;  ///< On the node and on the new one, at the last failure.
};

struct FailureBudget {
    enum class End { stops, stays, circles, too_long, unnoticed };

    int resource = none;  ///< The primitive that fails: the member of a group that moves it soonest.
    Sites sites;          ///< Where it runs before any more failures.
    std::vector<Stage> stages;
    End end = End::stops;
    std::string reason;  ///< Why it stops.
};

/// Lets a resource fail wherever it runs, again and again, with no time passing.
FailureBudget failure_budget(const Cluster& cluster, int resource, Mode mode);

}  // namespace sharedroot::policy
