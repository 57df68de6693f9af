#include "fuzz.h"
#include "policy/questions/diff.h"
#include "policy/questions/names.h"
#include "policy/readers/read.h"
#include "policy/reports/answers.h"
#include "policy/reports/reports.h"

void parse(std::string_view input) {
    using namespace sharedroot::policy;
    const Cluster read = read_cluster_text(input, "input", {.now = 1'700'000'000});
    plan_as_json(make_plan(read, {.native = true}));
    Cluster cluster = read;
    if (!cluster.nodes.empty()) lose_nodes(cluster, {0});
    const Plan plan = make_plan(cluster, {.explain = true});
    plan_as_text(plan, {}, native_shortfall(plan));
    plan_as_dot(plan);

    // The questions plan many times over, so only small clusters are asked them.
    constexpr std::size_t most_scores = 300;
    if (plan.state.instances.size() * cluster.nodes.size() > most_scores) return;
    as_text(compare(read, cluster, {.native = true}, {}));
    if (const auto services = services_of(*cluster.configuration); !services.empty())
        as_text(plan, explain(plan, services.back()));
}
