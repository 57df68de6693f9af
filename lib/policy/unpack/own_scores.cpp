#include "policy/unpack/steps.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

using Kind = Resource::Kind;

class Scorer {
public:
    explicit Scorer(ClusterState& state)
        : state_(state),
          instances_(state.instances),
          nodes_(state.cluster.nodes),
          listed_(instances_.size(), std::vector<bool>(state.options.symmetric ? 0 : nodes_.size())),
          holds_guest_(state.configuration.resources.size()) {
        for (const Resource& resource : state.configuration.resources)
            if (resource.remote_node != none && resource.container != none && !resource.may_nest)
                holds_guest_[resource.container] = true;
    }

    void run(const FailCounts& counts, const std::vector<Ban>& bans) {
        start_from_nodes();
        if (state_.options.health) apply_health();
        for (const Location& location : state_.configuration.locations) apply(location);
        apply_exclusive_locations();
        confine_to_node_kinds();
        if (state_.options.shutdown_locks.value) apply_shutdown_locks();
        for (int instance = 0; instance < std::ssize(instances_); ++instance) apply_options(instance);
        for (const Ban& ban : bans) apply(ban);
        for (int node = 0; node < state_.node_count(); ++node)
            for (const auto& [key, count] : counts[node])
                if (!count.expired && count.count > 0) apply_failures({key.first, key.second}, node, count);
        for (Instance& instance : instances_)
            if (instance.stop_ordered) apply_stop_order(instance);
    }

private:
    struct Exclusive {
        std::vector<bool> named;  ///< By node.
        int line = 0;
    };

    void apply(const Ban& ban) {
        // Only its fail count keeps a bundle's primitive out of its container.
        if (is_bundled_primitive(instances_[ban.instance])) return;
        for (int node = 0; node < state_.node_count(); ++node)
            if (ban.node == none || ban.node == node) add_below(ban.instance, node, -infinity, ban.cause);
    }

    static bool is_bundled_primitive(const Instance& instance) {
        return instance.resource->bundle != none && (instance.number != none || instance.is(Kind::clone));
    }

    void start_from_nodes() {
        const int first_usable =
            static_cast<int>(std::ranges::find_if(state_.nodes, &NodeState::usable) - state_.nodes.begin());
        for (Instance& instance : instances_) {
            const int watched = instance.active.empty() || !state_.nodes[instance.home()].usable()
                                    ? first_usable
                                    : instance.home();
            instance.scores = Scores(nodes_.size(), state_.mode.explain ? Scores::every_node : watched);
            for (int node = 0; state_.options.symmetric && node < state_.node_count(); ++node)
                instance.scores.add(node, nodes_[node].base_score, {Reason::base_score, nodes_[node].line});
        }
    }

    /// A bundle's guest nodes are for its primitive alone, and no connection or fence device runs remotely.
    void confine_to_node_kinds() {
        for (int node = 0; node < state_.node_count(); ++node) {
            if (!nodes_[node].is_remote() || nodes_[node].connection == none) continue;
            const Resource& connection = state_.configuration.resources[nodes_[node].connection];
            for (int index = 0; index < std::ssize(instances_); ++index) {
                const Resource& resource = *instances_[index].resource;
                const bool needs_member = resource.fence_device || resource.remote_node != none ||
                                          holds_guest_[instances_[index].resource_index];
                const bool is_tenant = resource.bundle == connection.bundle && state_.bundle_of(index) &&
                                       state_.bundle_of(index)->clone ==
                                           state_.configuration.top_of(instances_[index].resource_index);
                if (connection.bundle != none ? !is_tenant : needs_member) {
                    instances_[index].scores.ban(
                        node, {connection.bundle != none ? Reason::inside : Reason::host_only, 0,
                               nodes_[node].connection});
                    skip_probe(index, node);
                }
            }
        }
        for (Instance& instance : instances_)
            if (const int inside = state_.node_inside(*instance.resource); inside != none)
                confine(instance, inside, instance.resource->container);
        for (const Bundle& bundle : state_.configuration.bundles)
            for (std::size_t i = 0;
                 bundle.clone != none && i < instances_[state_.sole(bundle.clone)].children.size(); ++i) {
                if (i == bundle.replicas.size()) break;
                const Bundle::Replica& replica = bundle.replicas[i];
                confine(instances_[instances_[state_.sole(bundle.clone)].children[i]],
                        state_.configuration.resources[replica.connection].remote_node, replica.container);
            }
    }

    void confine(Instance& instance, int host, int container) const {
        for (int node = 0; node < state_.node_count(); ++node)
            if (node != host) instance.scores.ban(node, {Reason::inside, 0, container});
    }

    void skip_probe(int index, int node) {
        for (const int primitive : instances_[index].primitives) {
            instances_[primitive].unprobed.resize(nodes_.size());
            instances_[primitive].unprobed[node] = true;
        }
    }

    /// Scores an instance and what it holds. Members that run together count a location once, at the
    /// first, and the others hear of it by following that one.
    void add_below(int index, int node, Score points, const Cause& cause) {
        Instance& instance = instances_[index];
        instance.scores.add(node, points, cause);
        if (cause.reason == Reason::location && !listed_[index].empty()) listed_[index][node] = true;
        for (const int child : instance.children) {
            const bool passed_on =
                instance.resource->colocated && child != instance.children.front() &&
                (points > -infinity ||
                 (cause.reason == Reason::location &&
                  !(state_.corrections.every_step_safe && state_.follows_unmanaged(child))));
            add_below(child, node, passed_on ? 0 : points, cause);
        }
        if (instance.is(Kind::bundle))
            for (const Bundle::Replica& replica : state_.bundle_of(index)->replicas)
                if (replica.address != none) add_below(state_.sole(replica.address), node, points, cause);
    }

    Score attribute_score(std::string_view value) const {
        const Options& options = state_.options;
        if (equal_ignoring_case(value, "red")) return options.red;
        if (equal_ignoring_case(value, "yellow")) return options.yellow;
        return equal_ignoring_case(value, "green") ? options.green : state_.dialect.score_in(value);
    }

    void apply_health() {
        for (int node = 0; node < state_.node_count(); ++node) {
            Score health = state_.options.health_base;
            Cause cause{Reason::health};
            for (const auto& [name, value] : nodes_[node].attributes) {
                if (!name.starts_with("#health")) continue;
                health = add_scores(health, attribute_score(value));
                if (attribute_score(value) != 0) cause.line = nodes_[node].line_of(name);
            }
            for (const int top : state_.tops)
                if (const Resource& resource = *instances_[top].resource;
                    (health > 0 || !resource.allow_unhealthy_nodes) &&
                    !(resource.implicit && resource.bundle != none))
                    add_below(top, node, health, cause);
        }
    }

    /// Nothing if the location does not speak of the node.
    std::optional<Score> score_of(const Location& location, const Node& node) const {
        const Condition& condition = location.condition;
        const auto holds = [&](const Condition& part) { return part.holds(node.attributes, state_.dialect); };
        if (!holds(condition)) return {};
        Score score = location.score;
        if (!location.score_attribute.empty() && !state_.dialect.missing_score_attribute_bans &&
            node.attribute(location.score_attribute).empty())
            return {};
        if (!location.score_attribute.empty())
            score = node.attributes.contains(location.score_attribute)
                        ? attribute_score(node.attribute(location.score_attribute))
                        : -infinity;
        if (state_.dialect.or_rules_add_up && condition.test == Condition::Test::any)
            return clamped(score * std::ranges::count_if(condition.children, holds));
        return score;
    }

    void apply(const Location& location) {
        int index = instance_named(state_, location.subject);
        if (index == none) return;
        const bool for_promotion = location.role == Role::promoted;
        // On a group's member, an exclusive location only limits the probes.
        Exclusive* exclusive = nullptr;
        if (location.exclusive && instances_[index].parent == none)
            exclusive =
                &exclusive_.try_emplace(index, Exclusive{std::vector<bool>(nodes_.size()), location.line})
                     .first->second;
        if (for_promotion) index = state_.role_holder(index);
        Instance& instance = instances_[index];
        if (for_promotion)
            instance.promotion_locations.emplace_back(&location, std::vector<Score>(nodes_.size()));
        const int last = location.node == none ? state_.node_count() - 1 : location.node;
        for (int node = std::max(location.node, 0); node <= last; ++node) {
            const auto score = score_of(location, nodes_[node]);
            if (!score || (location.only_where_active && !instance.active_on(node))) continue;
            if (exclusive && !for_promotion) exclusive->named[node] = true;
            if (!location.probes) skip_probe(index, node);
            if (for_promotion)
                instance.promotion_locations.back().second[node] = *score;
            else
                add_below(index, node, *score,
                          cause_of_location(state_.configuration, location, instance.resource_index));
        }
    }

    void apply_exclusive_locations() {
        for (const auto& [instance, exclusive] : exclusive_)
            for (int node = 0; node < state_.node_count(); ++node)
                if (!exclusive.named[node]) {
                    add_below(instance, node, -infinity, {Reason::exclusive_location, exclusive.line});
                    skip_probe(instance, node);
                }
    }

    void lock_to(Instance& instance, int holder, int line) const {
        if (!instance.is(Kind::primitive) || instance.number != none || instance.resource->fence_device ||
            instance.resource->remote_node != none)
            return;
        for (int node = 0; node < state_.node_count(); ++node)
            if (node != holder) instance.scores.ban(node, {Reason::shutdown_lock, line});
    }

    void apply_shutdown_locks() {
        const Options& options = state_.options;
        for (Instance& instance : instances_)
            if (instance.active.size() == 1 && state_.nodes[instance.home()].leaving &&
                !state_.nodes[instance.home()].unclean)
                lock_to(instance, instance.home(), options.shutdown_locks.line);
        for (int node = 0; node < state_.node_count(); ++node)
            for (const ShutdownLock& lock : nodes_[node].locks) {
                const bool expired = options.shutdown_lock_limit > 0 &&
                                     state_.cluster.now > lock.since + options.shutdown_lock_limit;
                for (const int index : state_.instances_of[lock.resource])
                    if (!expired && instances_[index].active.empty())
                        lock_to(instances_[index], node, lock.line);
            }
    }

    /// The order to stop is the first reason to give, so it stands for all the other terms.
    static void apply_stop_order(Instance& instance) {
        instance.scores_if_enabled = instance.scores;
        for (int node = 0; node < instance.scores.size(); ++node)
            instance.scores.replace(
                node, -infinity,
                {Reason::target_role, instance.resource->target_role.line, instance.resource_index});
    }

    void apply_options(int index) {
        Instance& instance = instances_[index];
        const Resource& resource = *instance.resource;
        // The connections that the cluster makes itself, and a bundle's primitive, go where their containers
        // go.
        const bool follows_container =
            (resource.implicit && resource.remote_node != none) || is_bundled_primitive(instance);
        for (int node = 0; !follows_container && node < std::ssize(listed_[index]); ++node)
            if (!listed_[index][node] && !(instance.is(Kind::group) && instance.number != none))
                instance.scores.ban(node, {Reason::not_listed});
        if (!instance.is(Kind::primitive)) return;

        const Score stickiness = resource.stickiness.value;
        if (!instance.managed) {
            for (const Presence& presence : instance.active)
                instance.scores.add(presence.node, infinity, {Reason::unmanaged, resource.managed.line});
        } else if ((instance.active.size() == 1 || state_.dialect.negative_stickiness) &&
                   (stickiness > 0 || state_.dialect.negative_stickiness)) {
            for (const Presence& presence : instance.active)
                instance.scores.add(presence.node, stickiness,
                                    {Reason::stickiness, resource.stickiness.line, instance.resource_index});
        }
        instance.promotion_barred |= resource.target_role.value == Role::unpromoted;
        instance.stop_ordered = resource.target_role.value == Role::stopped;
        if (resource.remote_node != none && nodes_[resource.remote_node].shutting_down)
            instance.scores.ban_everywhere({Reason::connection, 0, instance.resource_index});
        if (resource.orphan || instance.surplus)
            instance.scores.ban_everywhere(
                {resource.orphan ? Reason::orphan : Reason::clone_limit, resource.line});
        if (state_.options.stop_all.value)
            instance.scores.ban_everywhere({Reason::stop_all, state_.options.stop_all.line});
    }

    /// With on-fail=ignore no threshold holds, for as long as such a failure is on record.
    bool ignores_failures(int resource) const {
        const auto ignores = [&](const OperationRule& policy) {
            const auto is_its_failure = [&](const Operation& entry) {
                return entry.subject.resource == resource && entry.verb == policy.verb && entry.failed();
            };
            return policy.on_fail == OnFail::ignore && std::ranges::any_of(nodes_, [&](const Node& node) {
                       return std::ranges::any_of(node.history, is_its_failure);
                   });
        };
        return std::ranges::any_of(state_.configuration.resources[resource].operations, ignores);
    }

    void apply_failures(Reference subject, int node, const FailCount& count) {
        const Resource& resource = state_.configuration.resources[subject.resource];
        for (const int index : state_.instances_of[subject.resource]) {
            Instance& instance = instances_[index];
            if (!instance.is(Kind::primitive) ||
                (subject.number != none && subject.number != instance.number))
                continue;
            instance.failure_counts.emplace_back(node, count.count);
            instance.scores.add(node, clamped(std::int64_t{count.count} * resource.failure_stickiness.value),
                                {Reason::failures, count.line, subject.resource, count.count});

            const Score threshold = resource.migration_threshold.value;
            // Replicas share a count, and the others know nothing of one whose failure is ignored.
            const bool shared = state_.anonymous(index) && state_.instances_of[subject.resource].size() > 1;
            if (threshold <= 0 || count.count < threshold || (!shared && ignores_failures(subject.resource)))
                continue;
            const bool overridden = count.from_start && state_.options.start_failure_is_fatal.value;
            const Cause cause{overridden ? Reason::fatal_start : Reason::threshold, count.line,
                              subject.resource, count.count};
            if (state_.dialect.threshold_relocates) return relocate(instance, node, cause);
            if (instance.scores[node] >= infinity && !instance.active.empty() && !instance.active_on(node))
                state_.warnings.push_back(state_.configuration.at(
                    count.line,
                    formatted("a constraint binds {0} to {1}: clearing its fail count there will move it",
                              resource.id, nodes_[node].name)));
            if (state_.anonymous(index)) return add_below(state_.top_of(index), node, -infinity, cause);
            instance.scores.ban(node, cause);
        }
    }

    /// Sends a service that has just failed elsewhere. If the other nodes are all forbidden, it stays.
    void relocate(Instance& instance, int node, const Cause& cause) const {
        if (!instance.failed || !instance.active_on(node)) return;
        if (instance.resource->threshold_stops) return instance.scores.ban_everywhere(cause);
        Scores::Mark before = instance.scores.mark();
        instance.scores.ban(node, cause);
        if (!any_usable(instance.scores, state_.nodes) &&
            std::ranges::count_if(state_.nodes, &NodeState::usable) > 1)
            instance.scores.roll_back(std::move(before));
    }

    ClusterState& state_;
    std::vector<Instance>& instances_;
    const std::vector<Node>& nodes_;
    std::vector<std::vector<bool>> listed_;  ///< In an opt-in cluster: the nodes that a location names.
    std::vector<bool> holds_guest_;          ///< By resource.
    std::map<int, Exclusive> exclusive_;     ///< By instance.
};

}  // namespace

void score_instances(ClusterState& state, const FailCounts& counts, const std::vector<Ban>& bans) {
    Scorer(state).run(counts, bans);
}

}  // namespace sharedroot::policy
