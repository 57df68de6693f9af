#pragma once

#include "policy/questions/service.h"

namespace sharedroot::policy {

/// One link in the chain that keeps a resource from running.
struct Holdup {
    int resource = none;  ///< A primitive.
    std::vector<std::string> facts;
};

/// Whether a primitive is to be promoted somewhere, and is not.
bool awaits_promotion(const Plan& plan, int resource);

/// Whether a primitive runs nowhere, has a blocked step, or is to be promoted somewhere and is not.
bool falls_short(const Plan& plan, int resource);

/// What holds a primitive back, then what holds back the resources named there, and so on.
/// The plan must have been made with Mode::explain.
std::vector<Holdup> chain_of_causes(const Plan& plan, int resource);

/// Whether the chain ends in an administrator's order to stop something, or to leave it alone.
bool stopped_on_purpose(const Plan& plan, const std::vector<Holdup>& chain);

/// In a few words, why a primitive does not serve.
std::string why_stopped(const Plan& plan, int resource);

/// In a few words, why no replica of a primitive is promoted.
std::string why_unpromoted(const Plan& plan, int resource);

/// The scores that decide whether an instance is promoted; empty for anything else.
const Scores& promotion_scores(const Plan& plan, int instance);

}  // namespace sharedroot::policy
