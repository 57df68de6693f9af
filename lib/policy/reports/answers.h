#pragma once

#include "policy/editing/fail_count.h"
#include "policy/questions/diff.h"
#include "policy/questions/explain.h"
#include "policy/questions/failures.h"
#include "policy/questions/history.h"
#include "policy/questions/rehearse.h"
#include "policy/tuning/tune.h"

/// The answer to each question, as text for people and as JSON for scripts.
namespace sharedroot::policy {

inline constexpr std::string_view promotion_scores_note =
    "Promotion scores are held as they are. An agent that lowers its own when it fails, as those of SAP HANA "
    "and "
    "PostgreSQL do, hands over sooner: try --attr NODE:master-RESOURCE=-9000.";

std::string as_text(const Plan& plan, const Explanation& explanation);
std::string as_json(const Plan& plan, const Explanation& explanation);

std::string as_text(const Cluster& cluster, const Rehearsal& rehearsal);
std::string as_json(const Cluster& cluster, const Rehearsal& rehearsal);

std::string as_text(const Comparison& comparison);
std::string as_json(const Comparison& comparison);

std::string as_text(const History& history);
std::string as_json(const History& history);

std::string as_text(const Cluster& cluster, const FailureBudget& budget);
std::string as_json(const Cluster& cluster, const FailureBudget& budget);

std::string as_text(const Cluster& cluster, const Goal& goal, const Tuning& tuning);
std::string as_json(const Cluster& cluster, const Goal& goal, const Tuning& tuning);

std::string as_json(const FailCounter& counter, Score value);

/// A term's name without its line.
std::string name_of(const ClusterState& state, const Term& term);

}  // namespace sharedroot::policy
