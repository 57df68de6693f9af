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
                               reason == Reason::unmanaged || reason == Reason::clone_banned;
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
    return formatted("{} {} {}: a tie at {}, won by {}", name, verb, where,
                     score_text(choice.scores[choice.node]), tie_break);
}

void add_sums(std::string& text, const Plan& plan, int instance) {
    const ClusterState& state = plan.state;
    const Choice& choice = plan.assignment[instance];
    Rows rows;
    for (int node = 0; node < choice.scores.size(); ++node)
        rows.push_back({state.cluster.nodes[node].name, as_sum(state, choice.scores, node)});
    if (const Scores& promotion = promotion_scores(plan, instance);
        promotion.size() > 0 && choice.node != none)
        rows.push_back({"promotion", as_sum(state, promotion, choice.node)});
    add_section(text, verdict_on(plan, instance), rows);
}

void add_remedy(std::string& text, const Plan& plan, const Explanation& explanation) {
    const std::string& id = plan.state.configuration.resources[explanation.causes.front().resource].id;
    if (!explanation.remedy)
        return add_paragraph(text, formatted("No change was found that would run {}.", id));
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
    for (const int instance : explanation.instances) add_sums(text, plan, instance);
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
