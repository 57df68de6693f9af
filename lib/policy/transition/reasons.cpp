#include "policy/transition/reasons.h"

#include "policy/transition/task_orders.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

std::string_view condition_of(const NodeState& node) {
    if (node.fenced) return "being fenced";
    if (node.unclean) return "unclean";
    if (!node.online) return "offline";
    if (node.leaving) return "shutting down";
    if (node.joining) return "still joining";
    if (node.standby) return "on standby";
    return node.maintenance ? "in maintenance" : "being disconnected";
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
        case Reason::order:
            return "its order with " + (other.empty() ? "a clone with no instance there" : other);
        case Reason::capacity: return "too little capacity";
        case Reason::clone_limit: return "the clone's limit on instances";
        case Reason::clone_banned: return "its clone's score is negative";
        case Reason::promotion_score: return other.empty() ? "promotion score" : "attribute master-" + other;
        case Reason::no_promotion_score: return "no promotion score";
        case Reason::exclusive_location: return "a location with resource-discovery=exclusive";
        case Reason::base_score: return "the node's own score";
        case Reason::shutdown_lock: return "shutdown-lock holds it for its node";
        case Reason::ticket:
            return formatted("the ticket {} is not held here",
                             state.configuration.tickets[cause.count].ticket);
        case Reason::host_only: return "it must run on a full member";
        case Reason::inside: return "it goes only with " + other;
        case Reason::placement: return "its placement";
        case Reason::failure: return "it has failed";
        case Reason::changed_definition: return "its definition has changed";
        case Reason::pending_start: return "its start is still pending";
        case Reason::primary_blocked: return other + ", which it must run with, cannot run";
        case Reason::rival_stays: return other + ", which it must avoid, stays there";
        case Reason::room_not_freed: return "what cannot be stopped leaves too little capacity";
        case Reason::connection: return "its node depends on " + other;
        case Reason::unfencing: return "its node is unfenced again";
        case Reason::unprobed: return "it cannot be probed yet on a node that is joining";
        case Reason::quorum: return "there is no quorum";
        case Reason::fencing: return "a node cannot be fenced";
        case Reason::cycle: return "an ordering cycle";
    }
    return {};
}

/// A location is known to its owner by its id, which for a move or a ban also says who made it.
std::string describe_in_full(const ClusterState& state, const Term& term) {
    if (term.cause.reason != Reason::location || term.cause.location == none) return describe(state, term);
    const std::string& id = state.configuration.locations[term.cause.location].id;
    return with_line(id.empty() ? "location" : "location " + id, term.cause.line);
}

std::string worst_term(const ClusterState& state, const Scores& scores, int node) {
    const Term worst = root_of_ban(scores, node);
    return worst.node == none ? "a negative score" : describe_in_full(state, worst);
}

std::string why_there(const ClusterState& state, const Choice& choice) {
    if (choice.tie_break == TieBreak::search) return std::string(describe(choice.tie_break));
    const std::string score = score_text(choice.scores[choice.node]);
    const auto terms = state.mode.explain ? choice.scores.terms(choice.node) : std::vector<Term>();
    const auto largest = std::ranges::max_element(terms, {}, &Term::points);
    if (choice.tie_break == TieBreak::score)
        return formatted("best score on {}, {}{}", state.cluster.nodes[choice.node].name, score,
                         largest == terms.end() ? "" : ", for " + describe_in_full(state, *largest));
    return formatted("tie at {}, won by {}", score, describe(choice.tie_break));
}

}  // namespace

std::string why_role(const ClusterState& state, const Assignment& assignment, int instance) {
    const int parent = state.instances[instance].parent;
    const Scores& scores = assignment[parent == state.top_of(instance) ? instance : parent].promotion;
    const int node = assignment[instance].node;
    if (scores.size() == 0) return "it leaves the promoted role";
    if (assignment[instance].promoted) return "promotion score " + score_text(scores[node]);
    if (scores[node] < 0) return worst_term(state, scores, node);
    return state.quorum_policy() == NoQuorum::ignore ? "another instance ranks higher" : "there is no quorum";
}

Term root_of_ban(const Scores& scores, int node) {
    const auto terms = scores.terms(node);
    const auto worst = std::ranges::min_element(terms, {}, [](const Term& term) {
        return std::pair(term.cause.reason != Reason::node_unavailable, term.points);
    });
    return worst == terms.end() ? Term() : *worst;
}

std::string with_line(std::string text, int line) {
    if (line > 0) text += formatted(" (line {})", line);
    return text;
}

std::string describe(const ClusterState& state, const Term& term) {
    return with_line(name_of_term(state, term),
                     term.cause.reason == Reason::node_unavailable ? 0 : term.cause.line);
}

std::string_view describe(TieBreak tie_break) {
    switch (tie_break) {
        case TieBreak::score: return "the score";
        case TieBreak::current_node: return "the current node";
        case TieBreak::free_capacity: return "most free capacity";
        case TieBreak::fewest_resources: return "fewest resources";
        case TieBreak::node_name: return "node name";
        case TieBreak::node_order: return "the order of the nodes";
        case TieBreak::unmanaged: return "being unmanaged";
        case TieBreak::search: return "so that more can run";
        case TieBreak::stability: return "so that the cluster settles";
    }
    return {};
}

std::string ruled_out(const ClusterState& state, const Scores& scores, const std::vector<int>& nodes,
                      std::string_view why) {
    const std::string names = name_list(state.cluster, nodes);
    const Score score = scores[nodes.front()];
    if (score <= -infinity) return formatted("barred from {}: {}", names, why);
    return formatted("its score on {} is {}: {}", names, score, why);
}

std::string name_list(const Cluster& cluster, const std::vector<int>& nodes) {
    constexpr std::size_t most_named = 4;
    std::vector<std::string_view> names;
    for (std::size_t i = 0; i < nodes.size() && (i + 1 < most_named || nodes.size() == most_named); ++i)
        names.push_back(cluster.nodes[nodes[i]].name);
    return joined(names) +
           (names.size() < nodes.size() ? formatted(" and {} more", nodes.size() - names.size()) : "");
}

std::string why_nowhere(const ClusterState& state, const Assignment& assignment, int index) {
    const Instance& instance = state.instances[index];
    const Scores& scores = assignment[index].scores;
    if (!instance.managed) return "it is unmanaged";
    if (instance.stop_ordered)
        return describe(state, {.cause = {Reason::target_role, instance.resource->target_role.line}});
    // What matters is why the nodes that are left will not do.
    std::vector<std::pair<std::string, std::vector<int>>> nodes_by_reason;
    bool any_available = false;
    for (int node = 0; node < scores.size(); ++node) {
        const Reason root = root_of_ban(scores, node).cause.reason;
        if (scores.records(node) ? root == Reason::node_unavailable : !state.nodes[node].usable()) continue;
        any_available = true;
        if (scores[node] >= 0 && state.nodes[node].usable()) return std::string(describe(TieBreak::search));
        if (!scores.records(node) || root == Reason::inside || root == Reason::host_only) continue;
        const std::string why = worst_term(state, scores, node);
        auto entry = std::ranges::find_if(nodes_by_reason, [&](const auto& known) {
            return known.first == why && scores[known.second.front()] == scores[node];
        });
        if (entry == nodes_by_reason.end()) entry = nodes_by_reason.insert(entry, {why, {}});
        entry->second.push_back(node);
    }
    constexpr std::size_t most_reasons = 3;
    std::vector<std::string> reasons;
    for (const auto& [why, nodes] : nodes_by_reason)
        if (reasons.size() < most_reasons) reasons.push_back(ruled_out(state, scores, nodes, why));
    if (nodes_by_reason.size() > most_reasons) reasons.emplace_back("and more");
    if (!reasons.empty()) return joined(reasons, "; ");
    return any_available && instance.resource->bundle == none ? "no node will take it"
                                                              : "no node is available";
}

std::string why_not_here(const ClusterState& state, const Assignment& assignment, int instance) {
    const Choice& choice = assignment[instance];
    const int node = state.instances[instance].home();
    if (node == none || state.instances[instance].stop_ordered)
        return why_nowhere(state, assignment, instance);
    const std::string& name = state.cluster.nodes[node].name;
    if (!state.nodes[node].usable() ||
        root_of_ban(choice.scores, node).cause.reason == Reason::node_unavailable)
        return formatted("{} is {}", name, condition_of(state.nodes[node]));
    // A choice that was handed over by another replica has no terms for this one's node.
    const Scores& own = state.instances[instance].scores;
    if (const Scores& scores = choice.scores.records(node) || own[node] >= 0 ? choice.scores : own;
        scores[node] < 0)
        return ruled_out(state, scores, {node}, worst_term(state, scores, node));
    if (choice.tie_break >= TieBreak::search || choice.node == none)
        return std::string(describe(std::max(choice.tie_break, TieBreak::search)));
    return formatted("{}; {} has {}", why_there(state, choice), name, score_text(choice.scores[node]));
}

std::string reason_for(const ClusterState& state, const Assignment& assignment, int instance, Verb verb,
                       const Cause& cause) {
    const bool stays = state.instances[instance].active_on(assignment[instance].node);
    if (cause.reason != Reason::placement && (cause.reason != Reason::failure || stays))
        return describe(state, {.cause = cause});
    const Choice& choice = assignment[instance];
    const int home = state.instances[instance].home();
    if (choice.node == none && !winds_down(verb)) return why_nowhere(state, assignment, instance);
    if (verb == Verb::promote || (verb == Verb::demote && choice.node == home))
        return why_role(state, assignment, instance);
    return home == none && choice.node != none ? why_there(state, choice)
                                               : why_not_here(state, assignment, instance);
}

}  // namespace sharedroot::policy
