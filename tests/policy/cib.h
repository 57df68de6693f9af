#pragma once

#include <gmock/gmock.h>

#include "policy/model/failures.h"
#include "policy/readers/read.h"
#include "policy/reports/reports.h"
#include "support/error.h"

namespace sharedroot::policy {

using Pairs = std::map<std::string, std::string>;

/// Writes small CIBs. Fencing is off and every node is up until a test says otherwise.
struct Cib {
    std::vector<std::string> nodes{"A", "B"};
    bool heartbeat = false;
    std::string feature_set = "3.16.1";
    Pairs options{{"stonith-enabled", "false"}};
    std::string resources, constraints;
    std::map<std::string, Pairs> attributes;  ///< By node.
    Pairs capacity, history;                  ///< By node.
    std::vector<std::string> remotes;         ///< Remote and guest nodes that have a status.
    std::string more_configuration, more_status;

    /// Adds history: each entry is an operation and its result. A monitor is a recurring one.
    void ran(const std::string& id, const std::string& node,
             const std::vector<std::pair<std::string, int>>& entries = {{"start", 0}});
    void locate(const std::string& id, const std::string& node, Score score, const std::string& more = "");
    void colocate(const std::string& id, const std::string& with, Score score, const std::string& more = "");
    void order(const std::string& first, const std::string& then, const std::string& more = "");

    std::string text() const;
    Cluster read() const { return read_cluster_text(text(), "cib.xml"); }
};

std::string pairs(const std::string& tag, const Pairs& values);
std::string primitive(const std::string& id, const Pairs& meta = {}, const std::string& inside = "");
std::string holder(const std::string& tag, const std::string& id, const std::string& inside,
                   const Pairs& meta = {});

/// A cluster with its plan, in the terms that tests use.
struct Planned {
    explicit Planned(Cluster input, Mode mode = {.explain = true})
        : cluster(std::move(input)), plan(make_plan(cluster, mode)) {}

    /// "A", "A* B" with A promoted, or "" if it is stopped.
    std::string where(const std::string& id) const;

    /// In order, without probes.
    std::vector<std::string> steps() const;
    int instance(const std::string& id) const;
    Score score(const std::string& id, int node) const { return plan.assignment[instance(id)].scores[node]; }

    /// "5 location (line 3), 1 stickiness"
    std::string terms(const Scores& scores, int node) const;

    Cluster cluster;
    Plan plan;
};

}  // namespace sharedroot::policy
