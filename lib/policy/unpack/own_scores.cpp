#include "policy/unpack/steps.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

using Kind = Resource::Kind;

class Scorer {
public:
    explicit Scorer(Situation& situation)
        : situation_(situation),
          items_(situation.items),
          nodes_(situation.cluster.nodes),
          listed_(items_.size(), std::vector<bool>(situation.options.symmetric ? 0 : nodes_.size())) {}

    void run(const FailCounts& counts, const std::vector<Ban>& bans) {
        start_from_nodes();
        if (situation_.options.health) apply_health();
        for (const Location& location : situation_.configuration.locations) apply(location);
        apply_exclusive_locations();
        if (situation_.options.shutdown_locks.value) apply_shutdown_locks();
        for (int item = 0; item < std::ssize(items_); ++item) apply_options(item);
        for (const Ban& ban : bans)
            for (int node = 0; node < situation_.node_count(); ++node)
                if (ban.node == none || ban.node == node) add_below(ban.item, node, -infinity, ban.cause);
        for (int node = 0; node < situation_.node_count(); ++node)
            for (const auto& [key, count] : counts[node])
                if (!count.expired && count.count > 0) apply_failures({key.first, key.second}, node, count);
        for (Item& item : items_)
            if (item.stop_ordered) apply_stop_order(item);
    }

private:
    struct Exclusive {
        std::vector<bool> named;  ///< By node.
        int line = 0;
    };

    void start_from_nodes() {
        const int first_usable = static_cast<int>(std::ranges::find_if(situation_.nodes, &NodeState::usable) -
                                                  situation_.nodes.begin());
        for (Item& item : items_) {
            const int watched = item.active.empty() ? first_usable : item.home();
            item.scores = Scores(nodes_.size(), situation_.mode.explain ? Scores::every_node : watched);
            for (int node = 0; node < situation_.node_count(); ++node)
                if (!situation_.nodes[node].usable())
                    item.scores.ban(node, {Reason::node_unavailable, nodes_[node].line});
                else if (situation_.options.symmetric)
                    item.scores.add(node, nodes_[node].base_score, {Reason::base_score, nodes_[node].line});
        }
    }

    /// Scores an item and what it holds. Members that run together count a finite score once.
    void add_below(int index, int node, Score points, const Cause& cause) {
        Item& item = items_[index];
        item.scores.add(node, points, cause);
        if (cause.reason == Reason::location && !listed_[index].empty()) listed_[index][node] = true;
        for (const int child : item.children) {
            add_below(child, node, points, cause);
            if (item.resource->colocated && points > -infinity) points = 0;
        }
    }

    Score attribute_score(std::string_view value) const {
        const Options& options = situation_.options;
        if (equal_ignoring_case(value, "red")) return options.red;
        if (equal_ignoring_case(value, "yellow")) return options.yellow;
        return equal_ignoring_case(value, "green") ? options.green : parse_score(value).value_or(0);
    }

    void apply_health() {
        for (int node = 0; node < situation_.node_count(); ++node) {
            Score health = situation_.options.health_base;
            Cause cause{Reason::health};
            for (const auto& [name, value] : nodes_[node].attributes) {
                if (!name.starts_with("#health")) continue;
                health = add_scores(health, attribute_score(value));
                if (attribute_score(value) != 0) cause.line = nodes_[node].line_of(name);
            }
            for (const int top : situation_.tops)
                if (health > 0 || !items_[top].resource->allow_unhealthy_nodes)
                    add_below(top, node, health, cause);
        }
    }

    /// Nothing if the location does not speak of the node.
    std::optional<Score> score_of(const Location& location, const Node& node) const {
        const Condition& condition = location.condition;
        const auto holds = [&](const Condition& part) {
            return part.holds(node.attributes, situation_.dialect);
        };
        if (!holds(condition)) return {};
        Score score = location.score;
        if (!location.score_attribute.empty())
            score = node.attributes.contains(location.score_attribute)
                        ? attribute_score(node.attribute(location.score_attribute))
                        : -infinity;
        if (situation_.dialect.or_rules_add_up && condition.test == Condition::Test::any)
            return clamped(score * std::ranges::count_if(condition.children, holds));
        return score;
    }

    void apply(const Location& location) {
        const int index = item_named(situation_, location.subject);
        if (index == none) return;
        Item& item = items_[index];
        const bool for_promotion = location.role == Role::promoted;
        if (for_promotion)
            item.promotion_locations.emplace_back(&location, std::vector<Score>(nodes_.size()));
        if (location.exclusive)
            exclusive_.try_emplace(index, Exclusive{std::vector<bool>(nodes_.size()), location.line});
        const int last = location.node == none ? situation_.node_count() - 1 : location.node;
        for (int node = std::max(location.node, 0); node <= last; ++node) {
            const auto score = score_of(location, nodes_[node]);
            if (!score || (location.only_where_active && !item.active_on(node))) continue;
            if (location.exclusive) exclusive_[index].named[node] = true;
            if (for_promotion)
                item.promotion_locations.back().second[node] = *score;
            else
                add_below(index, node, *score, {Reason::location, location.line, item.resource_index});
        }
    }

    void apply_exclusive_locations() {
        for (const auto& [item, exclusive] : exclusive_)
            for (int node = 0; node < situation_.node_count(); ++node)
                if (!exclusive.named[node])
                    add_below(item, node, -infinity, {Reason::exclusive_location, exclusive.line});
    }

    void lock_to(Item& item, int holder, int line) const {
        if (!item.is(Kind::primitive) || item.instance != none || item.resource->fence_device) return;
        for (int node = 0; node < situation_.node_count(); ++node)
            if (node != holder) item.scores.ban(node, {Reason::shutdown_lock, line});
    }

    void apply_shutdown_locks() {
        const Options& options = situation_.options;
        for (Item& item : items_)
            if (item.active.size() == 1 && situation_.nodes[item.home()].leaving &&
                !situation_.nodes[item.home()].unclean)
                lock_to(item, item.home(), options.shutdown_locks.line);
        for (int node = 0; node < situation_.node_count(); ++node)
            for (const ShutdownLock& lock : nodes_[node].locks) {
                const bool expired = options.shutdown_lock_limit > 0 &&
                                     situation_.cluster.now > lock.since + options.shutdown_lock_limit;
                for (const int index : situation_.items_of[lock.resource])
                    if (!expired && items_[index].active.empty()) lock_to(items_[index], node, lock.line);
            }
    }

    /// The order to stop is the first reason to give, so it stands for all the other terms.
    static void apply_stop_order(Item& item) {
        item.wishes = item.scores;
        for (int node = 0; node < item.scores.size(); ++node)
            item.scores.replace(node, -infinity,
                                {Reason::target_role, item.resource->target_role.line, item.resource_index});
    }

    void apply_options(int index) {
        Item& item = items_[index];
        const Resource& resource = *item.resource;
        for (int node = 0; node < std::ssize(listed_[index]); ++node)
            if (!listed_[index][node] && !(item.is(Kind::group) && item.instance != none))
                item.scores.ban(node, {Reason::not_listed});
        if (!item.is(Kind::primitive)) return;

        const Score stickiness = resource.stickiness.value;
        if (!item.managed) {
            for (const Presence& presence : item.active)
                item.scores.add(presence.node, infinity, {Reason::unmanaged, resource.managed.line});
        } else if ((item.active.size() == 1 || situation_.dialect.negative_stickiness) &&
                   (stickiness > 0 || situation_.dialect.negative_stickiness)) {
            for (const Presence& presence : item.active)
                item.scores.add(presence.node, stickiness,
                                {Reason::stickiness, resource.stickiness.line, item.resource_index});
        }
        item.promotion_barred |= resource.target_role.value == Role::unpromoted;
        item.stop_ordered = resource.target_role.value == Role::stopped;
        if (resource.orphan || item.surplus)
            item.scores.ban_everywhere(
                {resource.orphan ? Reason::orphan : Reason::clone_limit, resource.line});
        if (situation_.options.stop_all.value)
            item.scores.ban_everywhere({Reason::stop_all, situation_.options.stop_all.line});
    }

    void apply_failures(Reference subject, int node, const FailCount& count) {
        const Resource& resource = situation_.configuration.resources[subject.resource];
        for (const int index : situation_.items_of[subject.resource]) {
            Item& item = items_[index];
            if (!item.is(Kind::primitive) || (subject.instance != none && subject.instance != item.instance))
                continue;
            item.failure_counts.emplace_back(node, count.count);
            item.scores.add(node, clamped(std::int64_t{count.count} * resource.failure_stickiness.value),
                            {Reason::failures, count.line, subject.resource, count.count});

            const Score threshold = resource.migration_threshold.value;
            const bool ignored =
                count.count < infinity &&
                std::ranges::any_of(resource.failure_policies, [](const FailurePolicy& policy) {
                    return policy.verb == Verb::monitor && policy.on_fail == OnFail::ignore;
                });
            if (threshold <= 0 || count.count < threshold || ignored) continue;
            const bool overridden = count.from_start && situation_.options.start_failure_is_fatal.value;
            const Cause cause{overridden ? Reason::fatal_start : Reason::threshold, count.line,
                              subject.resource, count.count};
            if (situation_.dialect.threshold_relocates) return relocate(item, node, cause);
            if (item.scores[node] >= infinity && !item.active.empty() && !item.active_on(node))
                situation_.warnings.push_back(situation_.configuration.at(
                    count.line,
                    formatted("a constraint binds {0} to {1}: clearing its fail count there will move it",
                              resource.id, nodes_[node].name)));
            if (situation_.anonymous(index))
                return add_below(situation_.top_of(index), node, -infinity, cause);
            item.scores.ban(node, cause);
        }
    }

    /// Sends a service that has just failed elsewhere. If the other nodes are all forbidden, it stays.
    void relocate(Item& item, int node, const Cause& cause) const {
        if (!item.failed || !item.active_on(node)) return;
        if (item.resource->threshold_stops) return item.scores.ban_everywhere(cause);
        Scores::Mark before = item.scores.mark();
        item.scores.ban(node, cause);
        if (!item.scores.any_allowed() && std::ranges::count_if(situation_.nodes, &NodeState::usable) > 1)
            item.scores.roll_back(std::move(before));
    }

    Situation& situation_;
    std::vector<Item>& items_;
    const std::vector<Node>& nodes_;
    std::vector<std::vector<bool>> listed_;  ///< In an opt-in cluster: the nodes that a location names.
    std::map<int, Exclusive> exclusive_;     ///< By item.
};

}  // namespace

void score_items(Situation& situation, const FailCounts& counts, const std::vector<Ban>& bans) {
    Scorer(situation).run(counts, bans);
}

}  // namespace sharedroot::policy
