#include "policy/transition/reasons.h"

#include "policy/transition/agenda.h"
#include "support/format.h"

namespace sharedroot::policy {
namespace {

std::string_view condition_of(const NodeState& node) {
    if (node.unclean) return node.fenced ? "being fenced" : "unclean";
    if (!node.online) return "offline";
    if (node.leaving) return "shutting down";
    if (node.joining) return "still joining";
    return node.standby ? "on standby" : "in maintenance";
}

std::string name_of_term(const ClusterState& state, const Term& term) {
    const Cause& cause = term.cause;
    const std::string other = cause.resource == none ? "" : state.configuration.resources[cause.resource].id;
    std::string failures = formatted("{} failure{}", score_text(cause.count), cause.count == 1 ? "" : "s");
    switch (cause.reason) {
        case Reason::location: return "location";
        case Reason::stickiness: return cause.line > 0 ? "stickiness" : "default clone stickiness";
        case Reason::failures: return failures;
        case Reason::threshold: return formatted("threshold of {} reached with {}", other, failures);
        case Reason::fatal_start: return "a failed start, under start-failure-is-fatal";
        case Reason::failed_operation: return "a failed operation";
        case Reason::health: return "node health";
        case Reason::not_listed: return "no location allows it in this opt-in cluster";
        case Reason::node_unavailable:
            return formatted("{} is {}", state.cluster.nodes[term.node].name,
                             condition_of(state.nodes[term.node]));
        case Reason::target_role: return "its target role";
        case Reason::stop_all: return "stop-all-resources";
        case Reason::orphan: return "it is not in the configuration";
        case Reason::multiple_active: return "it is active on several nodes";
        case Reason::unmanaged: return "it is unmanaged";
        case Reason::primary: return "colocation with " + other;
        case Reason::dependant: return "the scores of its dependant " + other;
        case Reason::pooled: return "scores pooled with " + other;
        case Reason::order: return "its order with " + other;
        case Reason::capacity: return "too little capacity";
        case Reason::clone_limit: return "the clone's limit on instances";
        case Reason::clone_banned: return "its clone's score is negative";
        case Reason::promotion_score: return other.empty() ? "promotion score" : "attribute master-" + other;
        case Reason::no_promotion_score: return "no promotion score";
        case Reason::exclusive_location: return "a location with resource-discovery=exclusive";
        case Reason::base_score: return "the node's own score";
        case Reason::shutdown_lock: return "shutdown-lock holds it for its node";
    }
    return {};
}

/// The first of the worst terms, which is the root of a ban.
std::string worst_term(const ClusterState& state, const Scores& scores, int node) {
    const auto terms = scores.terms(node);
    const auto worst = std::ranges::min_element(terms, {}, &Term::points);
    return worst == terms.end() ? "a negative score" : describe(state, *worst);
}

std::string why_there(const ClusterState& state, const Choice& choice) {
    if (choice.tie_break == TieBreak::search) return std::string(describe(choice.tie_break));
    const std::string score = score_text(choice.scores[choice.node]);
    if (choice.tie_break == TieBreak::score)
        return formatted("best score on {}, {}", state.cluster.nodes[choice.node].name, score);
    return formatted("tie at {}, won by {}", score, describe(choice.tie_break));
}

std::string why_role(const ClusterState& state, const Assignment& assignment, int instance) {
    const int parent = state.instances[instance].parent;
    const Scores& scores = assignment[parent == state.top_of(instance) ? instance : parent].promotion;
    const int node = assignment[instance].node;
    if (scores.size() == 0) return "it leaves the promoted role";
    if (assignment[instance].promoted) return "promotion score " + score_text(scores[node]);
    return scores[node] < 0 ? worst_term(state, scores, node) : "another instance ranks higher";
}

}  // namespace

std::string with_line(std::string text, int line) {
    if (line > 0) text += formatted(" (line {})", line);
    return text;
}

std::string describe(const ClusterState& state, const Term& term) {
    return with_line(name_of_term(state, term),
                     term.cause.reason == Reason::node_unavailable ? 0 : term.cause.line);
}

std::string_view describe(TieBreak tie_break) {
    constexpr std::string_view words[] = {"the score",
                                          "the current node",
                                          "most free capacity",
                                          "fewest resources",
                                          "node name",
                                          "the order of the nodes",
                                          "being unmanaged",
                                          "so that more can run",
                                          "so that the cluster settles"};
    return words[static_cast<int>(tie_break)];
}

std::string why_not_here(const ClusterState& state, const Assignment& assignment, int instance) {
    const Choice& choice = assignment[instance];
    int node = state.instances[instance].home();
    if (node == none && !state.instances[instance].managed) return "it is unmanaged";
    if (node == none)
        node = static_cast<int>(std::ranges::find_if(state.nodes, &NodeState::usable) - state.nodes.begin());
    if (node == state.node_count()) return "no node is available";

    const std::string& name = state.cluster.nodes[node].name;
    if (!state.nodes[node].usable()) return formatted("{} is {}", name, condition_of(state.nodes[node]));
    if (choice.scores[node] < 0)
        return formatted("barred from {}: {}", name, worst_term(state, choice.scores, node));
    if (choice.tie_break >= TieBreak::search || choice.node == none)
        return std::string(describe(std::max(choice.tie_break, TieBreak::search)));
    return formatted("{}; {} has {}", why_there(state, choice), name, score_text(choice.scores[node]));
}

std::string reason_for(const ClusterState& state, const Assignment& assignment, int instance, Verb verb,
                       const Motive& motive) {
    using enum Motive::Kind;
    const bool stays = state.instances[instance].active_on(assignment[instance].node);
    const std::string other =
        motive.other == none ? "a clone with no instance there" : state.name_of(motive.other);
    switch (motive.kind) {
        case failure:
            if (!stays) break;
            return "it has failed";
        case multiple_active: return "it is active on several nodes";
        case pending: return "its start is still pending";
        case order: return with_line("its order with " + other, motive.line);
        case colocation: return with_line(other + ", which it must run with, cannot run", motive.line);
        case rival: return with_line(other + ", which it must avoid, stays there", motive.line);
        case capacity: return "what cannot be stopped leaves too little capacity";
        case quorum: return "there is no quorum";
        case fencing: return "a node cannot be fenced";
        case unmanaged: return "it is unmanaged";
        case cycle: return with_line("an ordering cycle", motive.line);
        case placement: break;
    }
    const Choice& choice = assignment[instance];
    const int home = state.instances[instance].home();
    if (verb == Verb::promote || (verb == Verb::demote && choice.node == home))
        return why_role(state, assignment, instance);
    return home == none && choice.node != none ? why_there(state, choice)
                                               : why_not_here(state, assignment, instance);
}

}  // namespace sharedroot::policy
