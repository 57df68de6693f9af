#include "policy/unpack/replay.h"
#include "support/format.h"

namespace sharedroot::policy {
namespace {

/// Turns each node's outcomes into the state of instances.
class HistoryReplay {
public:
    HistoryReplay(ClusterState& state, FailCounts& counts)
        : state_(state), instances_(state.instances), counts_(counts) {}

    std::vector<Ban> run() {
        // The order of the status numbers anonymous instances, and their numbers break ties.
        std::multimap<int, int> by_rank;
        for (int node = 0; node < state_.node_count(); ++node)
            by_rank.emplace(state_.cluster.nodes[node].status_rank, node);
        // A remote node's history counts once its connection is known to run, perhaps on another such node.
        while (std::erase_if(by_rank, [&](const auto& entry) {
                   return is_reachable(entry.second) && read_node(entry.second);
               }) > 0) {
        }
        for (const auto& [rank, node] : by_rank)
            if (state_.options.fencing)
                read_node(node);
            else
                assess_remote_node(state_, node);
        for (const Migration& migration : migrations_) resolve(migration);
        for (int instance = 0; instance < std::ssize(instances_); ++instance) {
            forget_lost_copies(instances_[instance]);
            handle_multiple_active(instance);
        }
        for (Instance& instance : instances_) summarise_members(instance);
        return std::move(bans_);
    }

private:
    struct Migration {
        int instance, node;
        Operation entry;
        bool failed;
    };

    bool is_reachable(int node) const {
        const Node& facts = state_.cluster.nodes[node];
        // A lost node's history is where its locks are, so with locks it counts even if nothing will fence
        // it.
        if (!facts.is_remote())
            return state_.nodes[node].online || state_.options.fencing || state_.options.shutdown_locks.value;
        const int container = state_.container_of(node);
        return facts.connection != none && !instances_[state_.sole(facts.connection)].active.empty() &&
               (container == none || !instances_[container].active.empty());
    }

    bool read_node(int node) {
        assess_remote_node(state_, node);
        const auto& history = state_.cluster.nodes[node].history;
        for (auto first = history.begin(), last = first; first != history.end(); first = last) {
            while (last != history.end() && last->subject == first->subject) ++last;
            const auto count = counts_[node].find(count_key(state_, first->subject));
            const Outcome outcome =
                replay(state_, {first, last}, count == counts_[node].end() ? nullptr : &count->second);
            const int instance = instance_for(first->subject, node, outcome.active);
            if (instance != none) record(instance, node, outcome);
            // The cluster gives a resource whose definition has changed a fresh chance.
            if (count != counts_[node].end() && (outcome.outdated || outcome.failure_outdated))
                count->second.expired = true;
        }
        return true;
    }

    int member_of(int replica, int resource) const {
        return *std::ranges::find(instances_[replica].primitives, resource,
                                  [&](int instance) { return instances_[instance].resource_index; });
    }

    /// Anonymous instances are interchangeable: a node's resources take the first one that is free.
    int anonymous_replica(int clone, int resource, int node) {
        int vacant = none;
        for (const int replica : instances_[clone].children) {
            const auto& members = instances_[replica].primitives;
            if (std::ranges::any_of(members,
                                    [&](int member) { return instances_[member].active_on(node); })) {
                if (!instances_[member_of(replica, resource)].active_on(node)) return replica;
                if (instances_[clone].resource->clone_node_max > 1) continue;
                vacant = none;
                break;
            }
            if (vacant == none &&
                std::ranges::all_of(members, [&](int member) { return instances_[member].active.empty(); }))
                vacant = replica;
        }
        return vacant != none
                   ? vacant
                   : add_replica(state_, clone, static_cast<int>(instances_[clone].children.size()));
    }

    /// Each instance of a bundle's primitive has a guest node to itself.
    int bundled_instance(int clone, int node) const {
        const auto& replicas = state_.bundle_of(clone)->replicas;
        const auto own =
            std::ranges::find(replicas, state_.cluster.nodes[node].connection, &Bundle::Replica::connection);
        return own == replicas.end() ? none : instances_[clone].children[own - replicas.begin()];
    }

    int instance_for(Reference subject, int node, bool active) {
        const int top = state_.instances_of[state_.configuration.top_of(subject.resource)].front();
        if (!instances_[top].is(Resource::Kind::clone)) return state_.instances_of[subject.resource].front();
        if (state_.bundle_of(top))
            if (const int own = bundled_instance(top, node); own != none) return own;
        if (instances_[top].resource->unique && subject.number != none) {
            const int instance = instance_named(state_, subject);
            if (instance != none || !active) return instance;
            return member_of(add_replica(state_, top, subject.number), subject.resource);
        }
        if (active) return member_of(anonymous_replica(top, subject.resource, node), subject.resource);
        // That it is stopped here is put down to the first replica that runs nowhere.
        const auto& twins = state_.instances_of[subject.resource];
        const auto idle =
            std::ranges::find_if(twins, [&](int twin) { return instances_[twin].active.empty(); });
        return idle != twins.end() ? *idle : twins.empty() ? none : twins.front();
    }

    void record(int index, int node, const Outcome& outcome) {
        const bool anonymous = state_.anonymous(index);
        if (outcome.known) {
            for (const int twin : anonymous ? std::span(state_.instances_of[instances_[index].resource_index])
                                            : std::span(&index, 1)) {
                instances_[twin].known[node] = true;
            }
            instances_[index].seen_stopped |= !outcome.active;
        }
        const int banned = anonymous ? state_.top_of(index) : index;
        if (outcome.ban_here) bans_.push_back({banned, node, *outcome.ban_here});
        if (outcome.ban_everywhere) bans_.push_back({banned, none, *outcome.ban_everywhere});

        Instance& instance = instances_[index];
        NodeState& host = state_.nodes[node];
        if (outcome.recovery == OnFail::standby) host.standby = true;
        if (outcome.active && host.maintenance) instance.managed = false;
        if (outcome.recovery == OnFail::fence)
            distrust(state_, node, formatted("{} failed there", instance.resource->id));
        if (outcome.recovery == OnFail::restart_container && instance.resource->container != none)
            for (const int container : state_.instances_of[instance.resource->container])
                for (const int member : instances_[container].primitives)
                    instances_[member].needs_restart = true;
        // A connection that failed on a node now lost is only made again from another.
        const bool moot = outcome.recovery == OnFail::reconnect && host.unclean;
        if (outcome.recovery == OnFail::reconnect && !moot) lose_connection(instance);
        if (outcome.migration && (outcome.active || !anonymous))
            migrations_.push_back({index, node, *outcome.migration, outcome.failed});
        if (!outcome.active) return;

        if (!host.online && instance.managed) find_on_lost_node(instance, node);
        instance.outdated |= outcome.outdated && (host.usable() || host.maintenance);
        if (!instance.active_on(node)) instance.active.push_back({node, outcome.promoted});
        // The only way out of a role that it should not have is by way of a stop.
        instance.needs_restart |= outcome.promoted && !state_.promotable(index);
        instance.start_pending |= outcome.start_pending;
        instance.promotion_barred |= outcome.promotion_barred;

        if (outcome.failed && !moot) recover(index, node, outcome);
    }

    void lose_connection(Instance& connection) {
        const int node = connection.resource->remote_node;
        connection.failed = true;
        if (state_.options.fencing && !state_.cluster.nodes[node].was_fenced)
            distrust(state_, node, "its connection has failed");
        state_.nodes[node].redeemable = false;
    }

    void find_on_lost_node(Instance& instance, int node) {
        const Node& facts = state_.cluster.nodes[node];
        if (facts.kind == Node::Kind::guest)
            instance.failed = instance.needs_restart = true;
        else if (!state_.options.fencing)
            return;
        distrust(state_, node, formatted("it is down with {} still active", instance.resource->id));
        // A sound connection can be made again from another node, and then finds all as it was.
        if (facts.kind == Node::Kind::remote && facts.connection != none)
            state_.nodes[node].redeemable = !instances_[state_.sole(facts.connection)].failed;
    }

    void recover(int index, int node, const Outcome& outcome) {
        Instance& instance = instances_[index];
        instance.failed = true;
        instance.failure_line = outcome.failure_line;
        if (outcome.recovery == OnFail::demote) {
            instance.needs_demotion = true;
        } else if (outcome.recovery == OnFail::block && !state_.nodes[node].unclean) {
            block(state_, index, outcome.failure_line,
                  formatted("it failed on {}; fence that node or clear the failure",
                            state_.cluster.nodes[node].name));
        } else {
            instance.needs_restart = true;
        }
    }

    /// What the other end of a migration has recorded for the resource.
    std::vector<Operation> entries_at_peer(const Migration& migration) const {
        std::vector<Operation> entries;
        for (const Operation& entry : state_.cluster.nodes[migration.entry.peer].history)
            if (entry.subject == migration.entry.subject) entries.push_back(entry);
        return entries;
    }

    void resolve(const Migration& migration) {
        const int peer = migration.entry.peer;
        if (peer == none) return;
        Instance& instance = instances_[migration.instance];
        const auto entries = entries_at_peer(migration);
        const auto later = [&](Verb verb) {
            return std::ranges::any_of(entries, [&](const Operation& entry) {
                return entry.verb == verb && entry.status == Operation::Status::done &&
                       entry.when >= migration.entry.when &&
                       (entry.code == result::ok ||
                        (verb == Verb::monitor && entry.code == result::not_running &&
                         entry.when > migration.entry.when));
            });
        };
        const bool arrived = later(Verb::migrate_from);
        const bool on_source = instance.active_on(migration.node);
        if (!migration.failed && (arrived || later(Verb::start) || (!on_source && later(Verb::migrate_to)))) {
            if (!arrived || !on_source) return;
            std::erase_if(instance.active,
                          [&](const Presence& presence) { return presence.node == migration.node; });
            instance.migrated_from.push_back(migration.node);
            return;
        }
        // Unfinished or failed: it may be on either node, unless the other has since been seen clean.
        const bool peer_clean = later(Verb::stop) || later(Verb::monitor);
        const bool peer_counts = state_.nodes[peer].online || state_.nodes[peer].unclean;
        if (!on_source && (peer_clean || !peer_counts || entries.empty())) return;
        if (on_source && !migration.failed && !peer_clean && !instance.failed && state_.nodes[peer].online)
            instance.migrating_to = peer;
        else
            instance.needs_restart = true;
        if (!peer_clean && peer_counts && !instance.active_on(peer)) instance.active.push_back({peer});
        // After a failure, a tie between the two ends goes to the target.
        const int target = migration.entry.verb == Verb::migrate_to ? peer : migration.node;
        if (instance.migrating_to == none)
            std::ranges::stable_partition(instance.active,
                                          [&](const Presence& site) { return site.node == target; });
    }

    /// What needs no fencing was rightly started elsewhere while its old node was still unclean.
    void forget_lost_copies(Instance& instance) const {
        const auto lost = [&](const Presence& site) { return !state_.nodes[site.node].online; };
        if (state_.dialect.starts_await_fencing && instance.resource->needs < Requires::fencing &&
            !std::ranges::all_of(instance.active, lost))
            std::erase_if(instance.active, lost);
    }

    void handle_multiple_active(int index) {
        const Instance& instance = instances_[index];
        if (instance.active.size() < 2 || instance.migrating_to != none || !instance.managed) return;
        const MultipleActive policy = instance.resource->multiple_active;
        if (policy == MultipleActive::stop_only)
            bans_.push_back({index, none, {Reason::multiple_active, instance.resource->line}});
        if (policy != MultipleActive::block) return;
        const bool whole_group =
            instance.parent != none && instances_[instance.parent].is(Resource::Kind::group) &&
            instances_[instance.parent].resource->multiple_active == MultipleActive::block;
        for (const int member : instances_[whole_group ? instance.parent : index].primitives)
            block(state_, member, instance.resource->line,
                  formatted("{} is active on several nodes", instance.resource->id));
    }

    void summarise_members(Instance& holder) {
        if (holder.is(Resource::Kind::primitive)) return;
        for (const int member : holder.primitives) {
            holder.failed |= instances_[member].failed;
            for (const Presence& presence : instances_[member].active)
                if (!holder.active_on(presence.node)) holder.active.push_back(presence);
        }
    }

    ClusterState& state_;
    std::vector<Instance>& instances_;
    FailCounts& counts_;
    std::vector<Ban> bans_;
    std::vector<Migration> migrations_;
};

}  // namespace

void block(ClusterState& state, int instance, int line, std::string_view why) {
    state.instances[instance].managed = false;
    state.instances[instance].blocked = true;
    state.warnings.push_back(
        state.configuration.at(line, formatted("{} is blocked: {}", state.name_of(instance), why)));
}

std::vector<Ban> replay_history(ClusterState& state, FailCounts& counts) {
    return HistoryReplay(state, counts).run();
}

}  // namespace sharedroot::policy
