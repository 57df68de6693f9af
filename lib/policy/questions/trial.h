#pragma once

#include <functional>

#include "policy/plan.h"

/// Planning again and again, as a cluster does after each transition.
namespace sharedroot::policy {

/// A plan together with the cluster that it points into.
struct Trial {
    Trial(Cluster input, Mode mode) : cluster(std::move(input)), plan(make_plan(cluster, mode)) {}
    Trial(const Trial&) = delete;

    Cluster cluster;
    Plan plan;
};

/// Carries out plan after plan, showing each to `goes_on`, until that returns false or one has no steps.
/// Returns the last, which has not been carried out.
std::unique_ptr<Trial> play_out(std::unique_ptr<Trial> first,
                                const std::function<bool(const Plan&)>& goes_on);

/// The cluster once its plans have been carried out and no more follow.
std::unique_ptr<Trial> settled(Cluster cluster, Mode mode);

}  // namespace sharedroot::policy
