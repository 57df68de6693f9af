#include "policy/reports/answers.h"
#include "policy/reports/json.h"
#include "policy/transition/reasons.h"

namespace sharedroot::policy {
namespace {

template <class Range, class Convert>
Json array_of(const Range& range, const Convert& convert) {
    Json json = Json::array();
    for (const auto& element : range) json.push_back(convert(element));
    return json;
}

const std::string& id_of(const Cluster& cluster, int resource) {
    return cluster.configuration->resources[resource].id;
}

Json sum_as_json(const ClusterState& state, const Scores& scores, int node) {
    return {{"node", state.cluster.nodes[node].name},
            {"score", scores[node]},
            {"terms", array_of(scores.terms(node), [&](const Term& term) {
                 return Json{{"points", term.points},
                             {"name", name_of(state, term)},
                             {"line", term.cause.line > 0 ? Json(term.cause.line) : Json()}};
             })}};
}

Json instance_as_json(const Plan& plan, int instance) {
    const ClusterState& state = plan.state;
    const Choice& choice = plan.assignment[instance];
    Json json{{"resource", state.name_of(instance)},
              {"placement", sites_as_json(state.cluster, plan.transition.placement[instance])},
              {"decided_by", choice.node == none ? Json() : Json(describe(choice.tie_break))},
              {"scores", Json::array()}};
    for (int node = 0; node < choice.scores.size(); ++node)
        json["scores"].push_back(sum_as_json(state, choice.scores, node));
    if (const Scores& promotion = promotion_scores(plan, instance);
        promotion.size() > 0 && choice.node != none)
        json["promotion"] = sum_as_json(state, promotion, choice.node);
    return json;
}

Json trap_as_json(const Trap& trap) {
    return {{"kind", trap.kind}, {"text", trap.text}};
}

Json movement_as_json(const Movement& movement) {
    const auto convert = [](const Movement::Action& step) {
        return Json{{"action", name_of(step.action)}, {"node", step.node}};
    };
    return {{"subject", movement.subject},
            {"summary", movement.summary},
            {"reason", movement.reason},
            {"actions", array_of(movement.actions, convert)}};
}

Json fault_as_json(const Fault& fault) {
    constexpr std::string_view kinds[] = {"unfenceable", "stranded", "unnoticed", "unmoved"};
    return {{"kind", kinds[static_cast<int>(fault.kind)]},
            {"when", fault.when},
            {"subject", fault.subject},
            {"reason", fault.reason}};
}

std::string_view name_of_end(FailureBudget::End end) {
    using enum FailureBudget::End;
    switch (end) {
        case stops: return "stops";
        case stays: return "stays";
        case circles: return "circles";
        case too_long: return "cut short";
        case unnoticed: return "unnoticed";
    }
    return {};
}

Json scenario_as_json(const Cluster& cluster, const Scenario& scenario) {
    Json json{{"quorum", scenario.quorum}, {"effects", array_of(scenario.effects, [&](const Effect& effect) {
                                                Json entry{{"resource", id_of(cluster, effect.resource)},
                                                           {"effect", name_of(effect.kind)},
                                                           {"to", sites_as_json(cluster, effect.arrivals)}};
                                                if (!effect.reason.empty()) entry["reason"] = effect.reason;
                                                return entry;
                                            })}};
    json["unfenceable"] = array_of(scenario.unfenceable, [&](const auto& fault) {
        return Json{{"node", cluster.nodes[fault.first].name}, {"reason", fault.second}};
    });
    if (scenario.resource != none) {
        json["monitored"] = scenario.monitored;
        json["resource"] = id_of(cluster, scenario.resource);
        json["node"] = cluster.nodes[scenario.nodes.front()].name;
        json["failures"] = scenario.failures > 0 ? Json(scenario.failures) : Json();
    } else if (!scenario.nodes.empty()) {
        json["lose"] = array_of(scenario.nodes, [&](int node) { return cluster.nodes[node].name; });
    }
    return json;
}

}  // namespace

std::string as_json(const Plan& plan, const Explanation& explanation) {
    const Cluster& cluster = plan.state.cluster;
    Json remedy;
    if (const auto& found = explanation.remedy)
        remedy = {{"changes", found->changes},
                  {"placement", sites_as_json(cluster, found->sites)},
                  {"costs", found->costs},
                  {"fewest", found->fewest}};
    return dumped(
        {{"resource", id_of(cluster, explanation.resource)},
         {"instances",
          array_of(explanation.instances, [&](int instance) { return instance_as_json(plan, instance); })},
         {"causes",
          array_of(explanation.causes,
                   [&](const Holdup& link) {
                       return Json{{"resource", id_of(cluster, link.resource)}, {"facts", link.facts}};
                   })},
         {"remedy", remedy},
         {"traps", array_of(explanation.traps, trap_as_json)},
         {"warnings", plan.warnings()}});
}

std::string as_json(const Cluster& cluster, const Rehearsal& rehearsal) {
    const auto convert = [&](const Scenario& scenario) { return scenario_as_json(cluster, scenario); };
    return dumped({{"present", convert(rehearsal.present)},
                   {"losses", array_of(rehearsal.losses, convert)},
                   {"failures", array_of(rehearsal.failures, convert)},
                   {"traps", array_of(rehearsal.traps, trap_as_json)},
                   {"stranded", rehearsal.strands_anything()},
                   {"passes", rehearsal.passes()}});
}

std::string as_json(const Comparison& comparison) {
    return dumped({{"movements", array_of(comparison.movements, movement_as_json)},
                   {"broken", array_of(comparison.broken, fault_as_json)},
                   {"mended", array_of(comparison.mended, fault_as_json)}});
}

std::string as_json(const History& history) {
    const auto convert = [](const Episode& episode) {
        return Json{{"file", episode.file},
                    {"time", episode.when ? Json(time_text(*episode.when)) : Json()},
                    {"reconfigured", episode.reconfigured},
                    {"movements", array_of(episode.movements, movement_as_json)}};
    };
    return dumped({{"inputs", history.inputs},
                   {"episodes", array_of(history.episodes, convert)},
                   {"warnings", history.warnings}});
}

std::string as_json(const Cluster& cluster, const FailureBudget& budget) {
    const auto convert = [&](const Stage& stage) {
        Json scores = Json::object();
        for (const auto& [node, score] : stage.scores) scores[cluster.nodes[node].name] = score;
        return Json{{"node", cluster.nodes[stage.node].name},
                    {"failures", stage.failures > 0 ? Json(stage.failures) : Json()},
                    {"fail_count", stage.count},
                    {"placement", sites_as_json(cluster, stage.sites)},
                    {"scores", scores}};
    };
    return dumped({{"resource", id_of(cluster, budget.resource)},
                   {"placement", sites_as_json(cluster, budget.sites)},
                   {"stages", array_of(budget.stages, convert)},
                   {"end", name_of_end(budget.end)},
                   {"reason", budget.reason}});
}

std::string as_json(const Cluster& cluster, const Goal& goal, const Tuning& tuning) {
    return dumped({{"resource", id_of(cluster, goal.resource)},
                   {"dialect", cluster.configuration->dialect.name},
                   {"edits", tuning.edits},
                   {"options", tuning.options},
                   {"constraints", tuning.constraints},
                   {"checked",
                    {{"states", tuning.verdict.states},
                     {"nodes", tuning.verdict.nodes},
                     {"every_split", tuning.verdict.every_split}}}});
}

std::string as_json(const FailCounter& counter, Score value) {
    return dumped({{"resource", counter.id()},
                   {"node", counter.node().name},
                   {"name", counter.name()},
                   {"value", value}});
}

}  // namespace sharedroot::policy
