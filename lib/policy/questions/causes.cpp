#include "policy/questions/causes.h"

#include <set>

#include "policy/questions/names.h"
#include "policy/questions/what_if.h"
#include "policy/transition/reasons.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

bool is_of(const Plan& plan, const Step& step, int resource) {
    if (step.instance == none) return false;
    const int primitive = plan.state.instances[step.instance].resource_index;
    return primitive == resource || service_of(plan.state.configuration, primitive) == resource;
}

class Tracer {
public:
    explicit Tracer(const Plan& plan) : plan_(plan), state_(plan.state) {}

    std::vector<Holdup> run(int resource) {
        std::vector<Holdup> chain;
        follow(resource);
        while (chain.size() < queue_.size()) chain.push_back(examine(queue_[chain.size()]));
        return chain;
    }

private:
    void follow(int resource) {
        const Resource& other = state_.configuration.resources[resource];
        for (const int member : other.children) follow(member);
        if (other.kind == Resource::Kind::primitive && seen_.insert(resource).second)
            queue_.push_back(resource);
    }

    /// Follows what the instance must run with or after, where that is in trouble itself.
    void follow_needs(int instance) {
        const auto consider = [&](int needed) {
            for (const int primitive : state_.instances[needed].primitives) {
                const int resource = state_.instances[primitive].resource_index;
                if (!seen_.contains(resource) && falls_short(plan_, resource)) follow(resource);
            }
        };
        if (const int node = plan_.assignment[instance].node;
            node != none && state_.container_of(node) != none)
            consider(state_.container_of(node));
        if (state_.bundle_of(instance) && state_.instances[instance].number != none)
            for (const int container :
                 state_.instances[state_.sole(state_.bundle_of(instance)->resource)].children)
                if (state_.role_holder(container) == instance) consider(container);
        for (int holder = instance; holder != none; holder = state_.instances[holder].parent) {
            for (const int colocation : state_.instances[holder].with_primaries)
                if (state_.colocations[colocation].score >= infinity)
                    consider(state_.colocations[colocation].primary);
            for (const InstanceOrder& link : state_.orders)
                if (link.then == holder && link.order->kind == Order::Kind::mandatory)
                    std::ranges::for_each(link.first, consider);
        }
    }

    /// What runs together pays for each other's failures.
    void follow_failed_partners(int resource, int node) {
        const Configuration& configuration = state_.configuration;
        const std::vector<bool> tied = tied_tops(configuration, resource);
        for (const int other : configured_primitives(configuration))
            if (tied[configuration.top_of(other)] && failure_count(state_, other, node) > 0) follow(other);
    }

    /// The terms that make a score negative: its bans if it has any, else whatever takes points away.
    std::string objections(const Scores& scores, int node) {
        std::vector<std::string> names;
        if (const Term root = root_of_ban(scores, node); root.cause.reason == Reason::node_unavailable)
            return describe(state_, root);
        for (const Term& term : scores.terms(node)) {
            if (term.points >= 0 || (scores[node] <= -infinity && term.points > -infinity)) continue;
            if (term.cause.resource != none && term.cause.reason != Reason::location)
                follow(term.cause.resource);
            if (term.cause.reason == Reason::failures) follow_failed_partners(term.cause.resource, node);
            if (std::string name = describe(state_, term); std::ranges::count(names, name) == 0)
                names.push_back(std::move(name));
        }
        return names.empty() ? "a negative score" : joined(names, "; ");
    }

    void list_bans(int instance, std::vector<std::string>& facts) {
        const Scores& scores = plan_.assignment[instance].scores;
        std::vector<std::pair<std::string, std::vector<int>>> nodes_by_reason;
        for (int node = 0; node < scores.size(); ++node) {
            if (scores[node] >= 0 || (root_of_ban(scores, node).cause.reason == Reason::inside &&
                                      state_.cluster.nodes[node].is_remote()))
                continue;
            const std::string reason = objections(scores, node);
            auto entry = std::ranges::find_if(nodes_by_reason, [&](const auto& e) {
                return e.first == reason && scores[e.second.front()] == scores[node];
            });
            if (entry == nodes_by_reason.end()) entry = nodes_by_reason.insert(entry, {reason, {}});
            entry->second.push_back(node);
        }
        for (const auto& [reason, nodes] : nodes_by_reason)
            facts.push_back(ruled_out(state_, scores, nodes, reason));
    }

    Holdup examine(int resource) {
        const auto& instances = state_.instances_of[resource];
        const Sites sites = serving(plan_, resource);
        std::vector<std::string> facts;
        if (!sites.empty()) facts.push_back("runs on " + joined(site_names(state_.cluster, sites)));
        for (const Step& step : plan_.transition.blocked)
            if (is_of(plan_, step, resource))
                facts.push_back(formatted("its {} on {} is blocked: {}", name_of(step.action),
                                          state_.cluster.nodes[step.node].name, step.reason));
        for (const int instance : instances) {
            const Scores& promotion = promotion_scores(plan_, instance);
            const int node = plan_.assignment[instance].node;
            if (awaits_promotion(plan_, resource) && promotion.size() > 0 && node != none &&
                promotion[node] < 0)
                facts.push_back(formatted("not promoted on {}: {}", state_.cluster.nodes[node].name,
                                          objections(promotion, node)));
        }
        if (!instances.empty()) {
            if (instances.size() == 1 || sites.empty()) list_bans(instances.front(), facts);
            if (falls_short(plan_, resource)) follow_needs(instances.front());
        }
        if (sites.empty() && (facts.empty() || !state_.instances[instances.front()].managed))
            facts.push_back(why_stopped(plan_, resource));
        return {resource, facts};
    }

    const Plan& plan_;
    const ClusterState& state_;
    std::vector<int> queue_;
    std::set<int> seen_;
};

}  // namespace

bool awaits_promotion(const Plan& plan, int resource) {
    const Configuration& configuration = plan.state.configuration;
    const Resource& top = configuration.resources[configuration.top_of(resource)];
    return top.promotable && top.promoted_max > 0 && !any_promoted(serving(plan, resource));
}

bool falls_short(const Plan& plan, int resource) {
    return serving(plan, resource).empty() || awaits_promotion(plan, resource) ||
           std::ranges::any_of(plan.transition.blocked,
                               [&](const Step& step) { return is_of(plan, step, resource); });
}

std::vector<Holdup> chain_of_causes(const Plan& plan, int resource) {
    return Tracer(plan).run(resource);
}

bool stopped_on_purpose(const Plan& plan, const std::vector<Holdup>& chain) {
    const Options& options = plan.state.options;
    return options.stop_all.value || options.maintenance.value ||
           std::ranges::any_of(chain, [&](const Holdup& link) {
               const Resource& resource = plan.state.configuration.resources[link.resource];
               // A site that does not hold a ticket is meant to leave its resources to another.
               const auto lacks_ticket = [&](const TicketConstraint& constraint) {
                   const auto ticket = plan.state.cluster.tickets.find(constraint.ticket);
                   return is_within(plan.state.configuration, link.resource, constraint.subject.resource) &&
                          (ticket == plan.state.cluster.tickets.end() || !ticket->second.granted ||
                           ticket->second.standby);
               };
               return resource.target_role.value == Role::stopped ||
                      resource.target_role.value == Role::unpromoted ||
                      std::ranges::any_of(plan.state.configuration.tickets, lacks_ticket) ||
                      plan.state.instances_of[link.resource].empty() ||
                      (!resource.managed.value && placement_of(plan, link.resource).empty());
           });
}

std::string why_stopped(const Plan& plan, int resource) {
    const auto& instances = instances_serving(plan.state, resource);
    if (instances.empty()) return "its clone has no instances";
    for (const Step& step : plan.transition.blocked)
        if (step.action == Step::Action::start && is_of(plan, step, resource)) return step.reason;
    const Instance& instance = plan.state.instances[instances.front()];
    if (instance.failed && !instance.managed && !instance.active.empty())
        return "it has failed, and is left alone";
    const Choice& choice = plan.assignment[instances.front()];
    const int home = instance.home();
    if (!instance.managed && home != none) return "it is unmanaged, and its node is lost";
    if (choice.node != none && home != none && plan.transition.nodes[home].unclean)
        return formatted("{} cannot be fenced", plan.state.cluster.nodes[home].name);
    return why_nowhere(plan.state, plan.assignment, instances.front());
}

std::string why_unpromoted(const Plan& plan, int resource) {
    for (const Step& step : plan.transition.blocked)
        if (step.action == Step::Action::promote && is_of(plan, step, resource)) return step.reason;
    std::vector<std::string> reasons;
    for (const int instance : plan.state.instances_of[resource])
        if (const int node = plan.assignment[instance].node; node != none && reasons.size() < 3)
            reasons.push_back(formatted("not promoted on {}: {}", plan.state.cluster.nodes[node].name,
                                        why_role(plan.state, plan.assignment, instance)));
    return joined(reasons, "; ");
}

const Scores& promotion_scores(const Plan& plan, int instance) {
    const int parent = plan.state.instances[instance].parent;
    return plan.assignment[parent == none || parent == plan.state.top_of(instance) ? instance : parent]
        .promotion;
}

}  // namespace sharedroot::policy
