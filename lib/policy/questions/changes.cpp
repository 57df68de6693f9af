#include "policy/questions/changes.h"

#include <set>
#include <utility>

#include "policy/questions/names.h"
#include "policy/questions/traps.h"
#include "policy/questions/what_if.h"
#include "policy/transition/reasons.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

/// In rising order of reluctance.
enum class Effort { operate, repair_node, edit, build };

class Catalogue {
public:
    Catalogue(const Plan& plan, const std::vector<Holdup>& chain)
        : plan_(plan), state_(plan.state), configuration_(state_.configuration), chain_(chain) {}

    std::vector<Change> run() {
        for (const Holdup& link : chain_) list_for_resource(link.resource);
        list_for_cluster();
        for (int node = 0; node < state_.node_count(); ++node) list_for_node(node);
        list_locations();
        list_relations();
        std::vector<Change> changes;
        changes.reserve(found_.size());
        for (auto& [effort, change] : found_) changes.push_back(std::move(change));
        return changes;
    }

private:
    void offer(Effort effort, const std::string& text, decltype(Change::apply) apply) {
        if (texts_.insert(text).second) found_.emplace(effort, Change{text, std::move(apply)});
    }

    const std::string& id(int resource) const { return configuration_.resources[resource].id; }
    const std::string& name(int node) const { return state_.cluster.nodes[node].name; }

    bool in_chain(Reference subject) const {
        return std::ranges::any_of(chain_, [&](const Holdup& link) {
            return is_within(configuration_, link.resource, subject.resource);
        });
    }

    /// Lifts an option from the resource and from all in its group or clone that have it from the same line.
    template <class Value>
    void offer_lifting(int resource, Sourced<Value> Resource::*option, Value lifted, std::string_view verb) {
        const int line = (configuration_.resources[resource].*option).line;
        int owner = resource;
        for (int up = resource; up != none; up = configuration_.resources[up].parent)
            if ((configuration_.resources[up].*option).line == line) owner = up;
        offer(Effort::operate, with_line(formatted("{} {}", verb, id(owner)), line),
              [=](Cluster&, Configuration& edited) {
                  for (int i = owner; i < std::ssize(edited.resources) && is_within(edited, i, owner); ++i)
                      if ((edited.resources[i].*option).line == line) edited.resources[i].*option = {lifted};
              });
    }

    void list_for_resource(int index) {
        const Resource& resource = configuration_.resources[index];
        const Role role = resource.target_role.value;
        if (role == Role::stopped) offer_lifting(index, &Resource::target_role, Role::any, "enable");
        if (role == Role::unpromoted)
            offer_lifting(index, &Resource::target_role, Role::any, "clear the target role of");
        if (!resource.managed.value) offer_lifting(index, &Resource::managed, true, "let the cluster manage");
        const int top = configuration_.top_of(index);
        if (state_.instances_of[index].empty())
            return offer(Effort::edit, formatted("set clone-max of {} to 1", id(top)),
                         [=](Cluster&, Configuration& edited) { edited.resources[top].clone_max = 1; });

        const int instance = state_.instances_of[index].front();
        for (int node = 0; node < state_.node_count(); ++node) {
            const auto& history = state_.cluster.nodes[node].history;
            const auto failed = [&](const Operation& entry) {
                return entry.subject.resource == index && entry.failed();
            };
            if (failure_count(state_, index, node) > 0 || std::ranges::any_of(history, failed))
                offer(Effort::operate, formatted("clear the failures of {} on {}", id(index), name(node)),
                      [=](Cluster& cluster, Configuration&) { clean_up(cluster, index, node); });
            for (const Term& term : plan_.assignment[instance].scores.terms(node)) list_for_term(index, term);
        }
    }

    void list_for_term(int resource, const Term& term) {
        const int node = term.node, top = configuration_.top_of(resource);
        if (term.cause.reason == Reason::not_listed)
            offer(Effort::edit, formatted("add a location that allows {} on {}", id(top), name(node)),
                  [=](Cluster&, Configuration& edited) {
                      edited.locations.push_back({.subject = {top}, .node = node});
                  });
        if (term.cause.reason == Reason::health && term.points < 0)
            offer(Effort::repair_node, with_line("restore the health of " + name(node), term.cause.line),
                  [=](Cluster& cluster, Configuration&) {
                      std::erase_if(cluster.nodes[node].attributes, [](const auto& attribute) {
                          return attribute.first.starts_with("#health");
                      });
                  });
    }

    /// Offers the room that the chain's stopped resources lack on a node.
    void list_capacity(int node) {
        if (state_.options.strategy == Strategy::by_score) return;
        Amounts room = capacities(state_)[node];
        for (int instance = 0; instance < std::ssize(state_.instances); ++instance)
            if (includes_node(plan_.transition.placement[instance], node))
                add_amounts(room, state_.instances[instance].resource->utilization, -1);
        for (const Holdup& link : chain_)
            if (serving(plan_, link.resource).empty())
                add_amounts(room, configuration_.resources[link.resource].utilization, -1);
        for (std::size_t kind = 0; kind < room.size(); ++kind)
            if (const std::int64_t lack = -room[kind]; lack > 0)
                offer(Effort::build,
                      formatted("give {} {} more {}", name(node), lack, configuration_.capacity_kinds[kind]),
                      [=](Cluster& cluster, Configuration& edited) {
                          cluster.nodes[node].capacity.resize(edited.capacity_kinds.size());
                          cluster.nodes[node].capacity[kind] += lack;
                      });
    }

    void list_for_node(int node) {
        const NodeState& node_state = state_.nodes[node];
        for (const auto& [applies, mode] :
             {std::pair(node_state.standby, "standby"), {node_state.maintenance, "maintenance"}})
            if (applies)
                offer(Effort::operate, formatted("take {} out of {}", name(node), mode),
                      [node, attribute = mode](Cluster& cluster, Configuration&) {
                          cluster.nodes[node].attributes.erase(attribute);
                      });
        if (node_state.unclean && !node_state.fenced)
            offer(Effort::repair_node, formatted("fence {} by hand and confirm it", name(node)),
                  [=](Cluster& cluster, Configuration&) { confirm_fenced(cluster.nodes[node]); });
        if (!state_.cluster.nodes[node].is_remote() &&
            (!node_state.online || node_state.unclean || node_state.leaving || node_state.joining))
            offer(Effort::repair_node, formatted("boot {} and let it join", name(node)),
                  [=](Cluster& cluster, Configuration&) { boot_node(cluster, node); });
        list_capacity(node);
    }

    void list_for_cluster() {
        const Options& options = state_.options;
        for (const auto& [option, word] : {std::pair(&Options::stop_all, "stop-all-resources"),
                                           {&Options::maintenance, "maintenance-mode"}})
            if ((options.*option).value)
                offer(Effort::operate, with_line(formatted("turn off {}", word), (options.*option).line),
                      [which = option](Cluster&, Configuration& edited) { edited.options.*which = {}; });
        for (const TicketConstraint& constraint : configuration_.tickets)
            if (in_chain(constraint.subject))
                offer(Effort::repair_node,
                      formatted("have the ticket {} granted to this site, once no other holds it",
                                constraint.ticket),
                      [ticket = constraint.ticket](Cluster& cluster, Configuration&) {
                          cluster.tickets[ticket] = {.granted = true};
                      });
        if (!state_.cluster.quorum && has_quorum(state_.cluster, state_.cluster.nodes))
            offer(Effort::repair_node, "restore quorum, which is lost although enough nodes are up",
                  [](Cluster& cluster, Configuration&) { cluster.quorum = true; });
        if (options.fencing && state_.dialect.fencing_needs_device &&
            std::ranges::none_of(configuration_.resources, &Resource::fence_device))
            offer(Effort::build, "add a fence device",
                  [](Cluster&, Configuration& edited) { edited.options.has_watchdog = true; });
    }

    // Constraints are made harmless where they stand, so that the indices hold for other changes.

    /// Replication agents and their handlers write such locations to keep stale data from being promoted.
    static bool guards_data(const Location& location) {
        return location.role == Role::promoted || is_drbd_fence(location);
    }

    /// By top resource. Replicated data and cluster locks are served by clones, and file systems, volumes and
    /// disk locks by these agents. What needs one, even by way of another, must never be told to do without.
    std::vector<bool> data_providers() const {
        const auto storage_agents = split(
            ":Filesystem :LVM :LVM-activate :drbd :drbddisk :iscsi :Raid1 :mdraid :ZFS :crypt "
            ":sfex :sg_persist :mpathpersist :scsi2reservation");
        std::vector<bool> provides(configuration_.resources.size());
        for (int i = 0; i < std::ssize(provides); ++i) {
            const Resource& resource = configuration_.resources[i];
            const auto is_its = [&](std::string_view agent) {
                return resource.definition.agent.ends_with(agent);
            };
            if (resource.has_replicas() || std::ranges::any_of(storage_agents, is_its))
                provides[configuration_.top_of(i)] = true;
        }
        for (bool grew = true; std::exchange(grew, false);) {
            const auto pass_on = [&](Reference needed, Reference dependant) {
                if (const int top = configuration_.top_of(dependant.resource);
                    provides[configuration_.top_of(needed.resource)] && !provides[top])
                    provides[top] = grew = true;
            };
            for (const Colocation& colocation : configuration_.colocations)
                if (colocation.score >= infinity) pass_on(colocation.primary, colocation.dependant);
            for (const Order& order : configuration_.orders)
                for (const Reference first : order.first)
                    if (order.kind == Order::Kind::mandatory) pass_on(first, order.then);
        }
        return provides;
    }

    void list_locations() {
        std::map<std::string, std::vector<int>> by_text;
        for (int i = 0; i < std::ssize(configuration_.locations); ++i) {
            const Location& location = configuration_.locations[i];
            if ((location.score >= 0 && location.score_attribute.empty()) || !in_chain(location.subject) ||
                guards_data(location))
                continue;
            const std::string text =
                state_.dialect.name == rgmanager.name
                    ? formatted("add {} to the failover domain {}", name(location.node), location.id)
                    : formatted("remove the location {} of {}", location.id, id(location.subject.resource));
            by_text[with_line(text, location.line)].push_back(i);
        }
        for (const auto& [text, indices] : by_text)
            offer(Effort::edit, text, [lifted = indices](Cluster&, Configuration& edited) {
                for (const int i : lifted) edited.locations[i].condition = Condition::constant(false);
            });
    }

    void list_relations() {
        const std::vector<bool> providers = data_providers();
        const auto provides_data = [&](Reference needed) -> bool {
            return providers[configuration_.top_of(needed.resource)];
        };
        for (int i = 0; i < std::ssize(configuration_.colocations); ++i) {
            const Colocation& colocation = configuration_.colocations[i];
            if (colocation.score >= infinity && provides_data(colocation.primary)) continue;
            if (in_chain(colocation.dependant) || (colocation.score < 0 && in_chain(colocation.primary)))
                offer(Effort::edit,
                      with_line(formatted("let {} run {} {}", id(colocation.dependant.resource),
                                          colocation.score < 0 ? "beside" : "apart from",
                                          id(colocation.primary.resource)),
                                colocation.line),
                      [=](Cluster&, Configuration& edited) { edited.colocations[i].score = 0; });
        }
        for (int i = 0; i < std::ssize(configuration_.orders); ++i) {
            const Order& order = configuration_.orders[i];
            if (order.kind == Order::Kind::mandatory && !order.first.empty() && in_chain(order.then) &&
                std::ranges::none_of(order.first, provides_data))
                offer(
                    Effort::edit,
                    with_line(formatted("let {} run without waiting for {}", id(order.then.resource),
                                        id(order.first.front().resource)),
                              order.line),
                    [=](Cluster&, Configuration& edited) { edited.orders[i].kind = Order::Kind::optional; });
        }
    }

    const Plan& plan_;
    const ClusterState& state_;
    const Configuration& configuration_;
    const std::vector<Holdup>& chain_;
    std::multimap<Effort, Change> found_;
    std::set<std::string> texts_;
};

}  // namespace

std::vector<Change> possible_changes(const Plan& plan, const std::vector<Holdup>& chain) {
    return Catalogue(plan, chain).run();
}

}  // namespace sharedroot::policy
