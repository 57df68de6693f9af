#include "policy/unpack/steps.h"
#include "support/format.h"

namespace sharedroot::policy {
namespace {

using Loss = TicketConstraint::Loss;

/// Returns whether the primitive must stop. A ticket on standby is given up in good order: it neither
/// fences nor freezes.
bool withdraw(ClusterState& state, int index, const TicketConstraint& constraint, bool revoked) {
    const Instance& instance = state.instances[index];
    const bool for_promotion = constraint.role == Role::promoted;
    if (!revoked || instance.active.empty() || constraint.loss == Loss::stop ||
        constraint.loss == Loss::demote)
        return !for_promotion || constraint.loss == Loss::stop;
    const Role role = instance.promoted()       ? Role::promoted
                      : state.promotable(index) ? Role::unpromoted
                                                : Role::any;
    if (constraint.role != Role::any && constraint.role != role) return false;
    if (constraint.loss == Loss::freeze) {
        block(state, index, constraint.line,
              formatted("the ticket {} is lost, and its policy is freeze", constraint.ticket));
        return false;
    }
    for (const Presence& site : instance.active)
        distrust(state, site.node,
                 formatted("it runs {} without the ticket {}", instance.resource->id, constraint.ticket));
    return true;
}

}  // namespace

void apply_tickets(ClusterState& state, std::vector<Ban>& bans) {
    const auto& constraints = state.configuration.tickets;
    for (int index = 0; index < std::ssize(constraints); ++index) {
        const TicketConstraint& constraint = constraints[index];
        const auto found = state.cluster.tickets.find(constraint.ticket);
        const Ticket ticket = found == state.cluster.tickets.end() ? Ticket() : found->second;
        const int subject = instance_named(state, constraint.subject);
        if (subject == none || (ticket.granted && !ticket.standby)) continue;
        const Cause cause{Reason::ticket, constraint.line, none, index};
        if (constraint.role == Role::promoted)
            state.instances[state.role_holder(subject)].promotion_ban = cause;
        const int holder = constraint.role == Role::any ? subject : state.role_holder(subject);
        for (const int primitive : state.instances[holder].primitives)
            if (withdraw(state, primitive, constraint, !ticket.granted))
                bans.push_back({primitive, none, cause});
    }
}

}  // namespace sharedroot::policy
