#include "policy/questions/trial.h"

namespace sharedroot::policy {

std::unique_ptr<Trial> play_out(std::unique_ptr<Trial> first,
                                const std::function<bool(const Plan&)>& goes_on) {
    constexpr int most_rounds = 8;  // A native manager may never come to rest.
    std::unique_ptr<Trial> trial = std::move(first);
    for (int round = 0; goes_on(trial->plan) && !trial->plan.transition.steps.empty() && round < most_rounds;
         ++round)
        trial = std::make_unique<Trial>(apply_plan(trial->plan), trial->plan.state.mode);
    return trial;
}

std::unique_ptr<Trial> settled(Cluster cluster, Mode mode) {
    return play_out(std::make_unique<Trial>(std::move(cluster), mode), [](const Plan&) { return true; });
}

}  // namespace sharedroot::policy
