#include "fuzz.h"
#include "policy/readers/read.h"
#include "policy/reports/reports.h"

void parse(std::string_view input) {
    using namespace sharedroot::policy;
    Cluster cluster = read_cluster_text(input, "input", {.now = 1'700'000'000});
    plan_as_json(make_plan(cluster, {.native = true}));
    if (!cluster.nodes.empty()) lose_nodes(cluster, {0});
    const Plan plan = make_plan(cluster, {.explain = true});
    plan_as_text(plan);
    plan_as_dot(plan);
}
