#include "policy/questions/traps.h"

#include "policy/questions/names.h"
#include "policy/questions/service.h"
#include "policy/questions/trial.h"
#include "policy/questions/what_if.h"
#include "policy/transition/reasons.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

class StandingTraps {
public:
    StandingTraps(const Cluster& cluster, int resource)
        : cluster_(cluster),
          configuration_(*cluster.configuration),
          resource_(resource),
          concerned_(resource == none ? std::vector<bool>(configuration_.resources.size(), true)
                                      : tied_tops(configuration_, resource)) {
        // What follows a clone is not tied to one node with it, but shares its troubles.
        for (const Colocation& colocation : configuration_.colocations)
            if (colocation.score >= infinity && concerns(colocation.dependant))
                concerned_[configuration_.top_of(colocation.primary.resource)] = true;
    }

    std::vector<Trap> run() {
        const Options& options = configuration_.options;
        if (!options.fencing)
            add("no-fencing",
                "fencing is off: after a node is lost a resource may run on two nodes at once, and after a "
                "failed stop on none");
        if (options.maintenance.value)
            add("maintenance", with_line("the cluster is in maintenance mode, so it recovers nothing",
                                         options.maintenance.line));
        for (const Node& node : cluster_.nodes)
            if (parse_boolean(node.attribute("maintenance")).value_or(false))
                add("maintenance",
                    with_line(
                        node.name +
                            " is in maintenance, so nothing on it is recovered, and nothing moves to it",
                        node.line_of("maintenance")));
        for (const Location& location : configuration_.locations)
            if (concerns(location.subject)) examine(location);
        for (const Order& order : configuration_.orders) examine(order);
        if (resource_ != none) examine_monitors();
        return std::move(traps_);
    }

private:
    bool concerns(Reference subject) const { return concerned_[configuration_.top_of(subject.resource)]; }
    const std::string& id(Reference subject) const { return configuration_.resources[subject.resource].id; }

    void add(std::string_view kind, std::string text) {
        if (traps_.empty() || traps_.back().text != text) traps_.push_back({kind, std::move(text)});
    }

    void examine(const Location& location) {
        const std::string name = with_line(location.id, location.line);
        if (is_drbd_fence(location))
            add("drbd-fenced",
                formatted("{} keeps {} from being promoted where DRBD found its data outdated; DRBD removes "
                          "it once the peer is in sync, and removing it sooner loses writes",
                          name, id(location.subject)));
        const auto starts = [&](std::string_view prefix) { return location.id.starts_with(prefix); };
        const bool from_move = starts("cli-prefer-") || starts("cli-ban-") || starts("cli-standby-");
        if (!from_move || location.until.value_or(cluster_.now + 1) <= cluster_.now) return;
        add("leftover-move",
            formatted(
                "{} is left over from a move of {}, and holds until {}it is cleared with crm_resource -U",
                name, id(location.subject),
                location.until ? time_text(*location.until) + ", or until " : ""));
    }

    void examine(const Order& order) {
        if (order.kind != Order::Kind::mandatory || order.first.size() != 1 ||
            order.first_verb != Verb::start || !order.symmetrical || !concerns(order.then))
            return;
        const Resource &first = configuration_.resources[order.first.front().resource],
                       &then = configuration_.resources[order.then.resource];
        if (first.kind == Resource::Kind::clone && then.kind == Resource::Kind::clone && !then.interleave &&
            (first.clone_min == 0 || order.from_sets))
            add("not-interleaved",
                with_line(formatted("{0} is not interleaved, so one instance of {1} starting restarts {0} on "
                                    "every node; set interleave=true on it",
                                    then.id, first.id),
                          order.line));
    }

    void examine_monitors() {
        for (const int index : primitives_of(configuration_, resource_)) {
            const Resource& primitive = configuration_.resources[index];
            if (!primitive.monitor(false) && !primitive.orphan)
                add("no-monitor",
                    with_line(
                        primitive.id + " has no enabled recurring monitor, so its failures go unnoticed",
                        primitive.line));
            else if (configuration_.resources[configuration_.top_of(index)].promotable &&
                     !primitive.monitor(true))
                add("no-monitor",
                    with_line(primitive.id +
                                  " has no monitor for the promoted role, so its failures there go unnoticed",
                              primitive.line));
        }
    }

    const Cluster& cluster_;
    const Configuration& configuration_;
    int resource_;
    std::vector<bool> concerned_;  ///< By top resource.
    std::vector<Trap> traps_;
};

/// Whether the cluster's own manager would give the primitive, or its promoted role, to that node.
bool would_take(Cluster cluster, int resource, int node, bool promoted) {
    const auto end = settled(std::move(cluster), {.native = true});
    return std::ranges::any_of(serving(end->plan, resource), [&](const Presence& site) {
        return site.node == node && site.promoted >= promoted;
    });
}

/// When the primitive's failures on a node stop counting; 0 if it has none, or they never do.
Time lapse_of_failures(const ClusterState& state, int resource, int node) {
    const Time timeout = state.configuration.resources[resource].failure_timeout;
    if (timeout == 0 || failure_count(state, resource, node) == 0) return 0;
    Time last = 0;
    for (const auto& [name, value] : state.cluster.nodes[node].attributes)
        if (const auto about = FailureAttribute::parse(name);
            about && !about->is_count && state.configuration.find(about->subject).resource == resource)
            last = std::max<Time>(last, parse_integer<std::uint32_t>(value).value_or(0));
    return last == 0 ? 0 : last + timeout;
}

void find_failbacks(const Plan& plan, int resource, std::vector<Trap>& traps) {
    constexpr int most_trials = 8;
    const ClusterState& state = plan.state;
    const Resource& primitive = state.configuration.resources[resource];
    const Sites sites = serving(plan, resource);
    const bool by_role = any_promoted(sites);
    if (sites.empty() || (state.instances_of[resource].size() > 1 && !by_role)) return;
    const std::string returns = by_role ? primitive.id + " is promoted there" : primitive.id + " moves to it";
    for (int node = 0, trials = 0; node < state.node_count() && trials < most_trials; ++node) {
        const Node& host = state.cluster.nodes[node];
        const bool away = !state.nodes[node].usable() && !state.nodes[node].maintenance && !host.is_remote();
        const Time lapse = lapse_of_failures(state, resource, node);
        if ((includes_node(sites, node) && !by_role) || (!away && lapse == 0) ||
            (by_role && foremost(sites).node == node))
            continue;
        ++trials;
        Cluster later = apply_plan(plan);
        if (away) {
            suppose(later, {{"join", host.name}});
        } else {
            later.now = lapse;
            clean_up(later, resource, node);
        }
        if (!would_take(std::move(later), resource, node, by_role)) continue;
        traps.push_back({"pending-failback", away ? formatted("when {} is back, {}", host.name, returns)
                                                  : formatted("the failures on {} lapse at {}, and then {}",
                                                              host.name, time_text(lapse), returns)});
    }
}

}  // namespace

bool is_drbd_fence(const Location& location) {
    return location.id.starts_with("drbd-fence-by-handler");
}

std::vector<Trap> standing_traps(const Cluster& cluster, int resource) {
    return StandingTraps(cluster, resource).run();
}

std::vector<Trap> pending_traps(const Plan& plan, int resource) {
    std::vector<Trap> traps;
    const ClusterState& state = plan.state;
    for (const int index : primitives_of(state.configuration, resource)) {
        const Resource& primitive = state.configuration.resources[index];
        const Score threshold = primitive.migration_threshold.value;
        const bool has_allowance =
            (threshold > 1 && threshold < infinity) || primitive.failure_stickiness.value < 0;
        for (int node = 0; has_allowance && !state.instances_of[index].empty() && node < state.node_count();
             ++node)
            for (const Term& term : state.instances[state.instances_of[index].front()].scores.terms(node))
                if (term.cause.reason == Reason::fatal_start)
                    traps.push_back(
                        {"start-failure-is-fatal",
                         with_line(formatted("start-failure-is-fatal is on, so one failed start has banned "
                                             "{} from {}, however many failures it is allowed",
                                             primitive.id, state.cluster.nodes[node].name),
                                   term.cause.line)});
        const std::size_t before = traps.size();
        if (index == primitives_of(state.configuration, resource).front() || primitive.failure_timeout > 0)
            find_failbacks(plan, index, traps);
        if (traps.size() > before) break;
    }
    return traps;
}

}  // namespace sharedroot::policy
