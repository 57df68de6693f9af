#include "policy/reports/answers.h"
#include "policy/reports/table.h"
#include "policy/transition/reasons.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

/// "900 = 1500 location + 500 stickiness - 1100 for 11 failures  (lines 24, 9, 40)"
std::string as_sum(const ClusterState& state, const Scores& scores, int node) {
    std::string sum;
    std::vector<std::string> lines;
    for (const Term& term : scores.terms(node)) {
        const std::string points = sum.empty()
                                       ? score_text(term.points)
                                       : (term.points < 0 ? "- " : "+ ") + score_text(std::abs(term.points));
        const Reason reason = term.cause.reason;
        const bool is_label = reason == Reason::location || reason == Reason::stickiness;
        const bool is_clause = reason == Reason::node_unavailable || reason == Reason::not_listed ||
                               reason == Reason::orphan || reason == Reason::multiple_active ||
                               reason == Reason::unmanaged || reason == Reason::clone_banned ||
                               reason == Reason::ticket || reason == Reason::host_only ||
                               reason == Reason::inside;
        sum += formatted(" {} {}{}", points,
                         is_label    ? ""
                         : is_clause ? "as "
                                     : "for ",
                         name_of(state, term));
        lines.push_back(term.cause.line > 0 ? std::to_string(term.cause.line) : "-");
    }
    if (sum.empty()) return score_text(scores[node]);
    const bool traced = std::ranges::count(lines, "-") < std::ssize(lines);
    return score_text(scores[node]) + " =" + sum +
           (traced ? formatted("  (line{} {})", lines.size() == 1 ? "" : "s", joined(lines)) : "");
}

std::string verdict_on(const Plan& plan, int instance) {
    const ClusterState& state = plan.state;
    const Choice& choice = plan.assignment[instance];
    const Sites& sites = plan.transition.placement[instance];
    const std::string name = state.name_of(instance);
    if (sites.empty())
        return (state.anonymous(instance) ? "An instance of " : "") + name +
               (choice.node == none ? " is stopped" : " cannot start");
    const int home = state.instances[instance].home();
    const std::string where = joined(site_names(state.cluster, sites));
    if (!includes_node(sites, choice.node)) return formatted("{} is left on {}", name, where);
    const auto takes = [&](Step::Action action) {
        const auto found = std::ranges::find_if(plan.transition.steps, [&](const Step& step) {
            return step.instance == instance && step.action == action;
        });
        return found == plan.transition.steps.end() ? nullptr : &*found;
    };
    const bool tied = choice.tie_break > TieBreak::score && choice.tie_break < TieBreak::unmanaged;
    const std::string tie = formatted("a tie at {}, won by {}", score_text(choice.scores[choice.node]),
                                      describe(choice.tie_break));
    if (home == choice.node)
        for (const auto& [action, words] : {std::pair(Step::Action::start, "restarted"),
                                            {Step::Action::promote, "promoted"},
                                            {Step::Action::demote, "demoted"}})
            if (const Step* step = takes(action))
                return formatted(
                    "{} is {} on {}: {}{}", name, words, state.cluster.nodes[home].name, step->reason,
                    tied && state.instances[instance].number == none ? "; it is there by " + tie : "");
    const std::string verb = home == none ? "starts on"
                             : home == choice.node
                                 ? "stays on"
                                 : formatted("moves from {} to", state.cluster.nodes[home].name);
    const std::string_view tie_break = describe(choice.tie_break);
    if (choice.tie_break == TieBreak::score)
        return formatted("{} {} {}, which has the best score", name, verb, where);
    if (choice.tie_break == TieBreak::unmanaged)
        return formatted("{} {} {}, as it is unmanaged", name, verb, where);
    if (choice.tie_break >= TieBreak::search) return formatted("{} {} {}, {}", name, verb, where, tie_break);
    return formatted("{} {} {}: {}", name, verb, where, tie);
}

/// Adds a row for each different sum, with the nodes that have it.
void add_rows(Rows& rows, const Cluster& cluster, const std::vector<std::pair<int, std::string>>& sums,
              std::string_view label) {
    std::vector<std::pair<std::string, std::vector<int>>> nodes_by_sum;
    for (const auto& [node, sum] : sums) {
        auto entry = std::ranges::find(nodes_by_sum, sum, &std::pair<std::string, std::vector<int>>::first);
        if (entry == nodes_by_sum.end()) entry = nodes_by_sum.insert(entry, {sum, {}});
        entry->second.push_back(node);
    }
    for (const auto& [sum, nodes] : nodes_by_sum)
        rows.push_back({formatted("{}{}", label, name_list(cluster, nodes)), sum});
}

/// `replicas` are one instance, or all of an anonymous clone's. Those differ only in where they are, so each
/// node shows the score of the one that has it, or else of the last to look at it.
void add_sums(std::string& text, const Plan& plan, std::span<const int> replicas) {
    const ClusterState& state = plan.state;
    std::vector<int> speakers(state.nodes.size(), replicas.back());
    for (const int replica : replicas)
        if (plan.assignment[replica].node == none) std::ranges::fill(speakers, replica);
    std::vector<std::pair<int, std::string>> sums, promotions;
    std::vector<std::string> verdicts;
    for (const int replica : replicas) {
        const int node = plan.assignment[replica].node;
        if (const std::string verdict = verdict_on(plan, replica);
            std::ranges::count(verdicts, verdict) == 0 &&
            (replicas.size() == 1 || std::ranges::count(plan.transition.steps, replica, &Step::instance) > 0))
            verdicts.push_back(verdict);
        if (node == none) continue;
        speakers[node] = replica;
        if (const Scores& promotion = promotion_scores(plan, replica); promotion.size() > 0)
            promotions.emplace_back(node, as_sum(state, promotion, node));
    }
    for (int node = 0; node < state.node_count(); ++node)
        if (const Scores& scores = plan.assignment[speakers[node]].scores;
            root_of_ban(scores, node).cause.reason != Reason::inside)
            sums.emplace_back(node, as_sum(state, scores, node));
    Rows rows;
    add_rows(rows, state.cluster, sums, "");
    add_rows(rows, state.cluster, promotions, "promotion on ");
    if (replicas.size() == 1)
        return rows.empty() ? add_paragraph(text, verdicts.front())
                            : add_section(text, verdicts.front(), rows);

    const Instance& first = state.instances[replicas.front()];
    const Sites sites = placement_of(plan, first.resource_index);
    for (const std::string& verdict : verdicts) rows.push_back({verdict});
    constexpr std::size_t most_named = 4;
    add_section(text,
                formatted("{} {}", first.resource->id,
                          sites.empty() ? "is stopped"
                                        : "runs on " + (sites.size() > most_named
                                                            ? counted(sites.size(), "node")
                                                            : joined(site_names(state.cluster, sites)))),
                rows);
}

void add_remedy(std::string& text, const Plan& plan, const Explanation& explanation) {
    const int resource = explanation.causes.front().resource;
    const std::string& id = plan.state.configuration.resources[resource].id;
    if (!explanation.remedy)
        return add_paragraph(
            text, plan.state.configuration.resources[plan.state.configuration.top_of(resource)].promotable &&
                          !serving(plan, resource).empty()
                      ? formatted("No safe change was found that would promote {}. Its agent sets the "
                                  "promotion scores, and overruling it can lose data.",
                                  id)
                      : formatted("No safe change was found that would run {}.", id));
    const Remedy& remedy = *explanation.remedy;
    Rows rows;
    for (const std::string& change : remedy.changes) rows.push_back({change});
    rows.push_back({formatted("Planned again with that, {} runs on {}{}.", id,
                              joined(site_names(plan.state.cluster, remedy.sites)),
                              remedy.costs.empty() ? "" : ", at the cost of " + joined(remedy.costs))});
    add_section(text,
                remedy.fewest ? "A smallest change that would run it"
                              : "A change that would run it, no part of which can be left out",
                rows);
}

}  // namespace

std::string name_of(const ClusterState& state, const Term& term) {
    std::string name = describe(state, term);
    if (const std::string line = with_line("", term.cause.line); name.ends_with(line))
        name.resize(name.size() - line.size());
    return name;
}

std::string as_text(const Plan& plan, const Explanation& explanation) {
    std::string text;
    for (const int& instance : explanation.instances) {
        const std::vector<int>& twins =
            plan.state.instances_of[plan.state.instances[instance].resource_index];
        if (!plan.state.anonymous(instance))
            add_sums(text, plan, {&instance, 1});
        else if (instance == twins.front())
            add_sums(text, plan, twins);
    }
    Rows causes, traps;
    for (const Holdup& link : explanation.causes)
        for (const std::string& fact : link.facts)
            causes.push_back(
                {&fact == link.facts.data() ? plan.state.configuration.resources[link.resource].id : "",
                 fact});
    add_section(text, "Causes", causes);
    if (!explanation.causes.empty()) add_remedy(text, plan, explanation);
    for (const Trap& trap : explanation.traps) traps.push_back({trap.text});
    add_section(text, "Beware", traps);
    return text;
}

}  // namespace sharedroot::policy
