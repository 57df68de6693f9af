#include "policy/unpack/replay.h"
#include "support/format.h"

namespace sharedroot::policy {
namespace {

/// Turns each node's outcomes into the state of items.
class History {
public:
    History(Situation& situation, const FailCounts& counts)
        : situation_(situation), items_(situation.items), counts_(counts) {}

    std::vector<Ban> run() {
        // The order of the status numbers anonymous instances, and their numbers break ties.
        std::multimap<int, int> by_rank;
        for (int node = 0; node < situation_.node_count(); ++node)
            by_rank.emplace(situation_.cluster.nodes[node].status_rank, node);
        for (const auto& [rank, node] : by_rank)
            if (situation_.nodes[node].online || situation_.options.fencing) read_node(node);
        for (const Migration& migration : migrations_) resolve(migration);
        for (int item = 0; item < std::ssize(items_); ++item) {
            forget_lost_copies(items_[item]);
            handle_multiple_active(item);
        }
        for (Item& item : items_) summarise_members(item);
        return std::move(bans_);
    }

private:
    struct Migration {
        int item, node;
        Operation entry;
        bool failed;
    };

    void read_node(int node) {
        const auto& history = situation_.cluster.nodes[node].history;
        for (auto first = history.begin(), last = first; first != history.end(); first = last) {
            while (last != history.end() && last->subject == first->subject) ++last;
            const auto count = counts_[node].find(count_key(situation_, first->subject));
            const Outcome outcome =
                replay(situation_, {first, last}, count == counts_[node].end() ? nullptr : &count->second);
            const int item = item_for(first->subject, node, outcome.active);
            if (item != none) record(item, node, outcome);
        }
    }

    int member_of(int instance, int resource) const {
        return *std::ranges::find(items_[instance].primitives, resource,
                                  [&](int item) { return items_[item].resource_index; });
    }

    /// Anonymous instances are interchangeable: a node's resources take the first one that is free.
    int anonymous_instance(int clone, int resource, int node) {
        int vacant = none;
        for (const int instance : items_[clone].children) {
            const auto& members = items_[instance].primitives;
            if (std::ranges::any_of(members, [&](int member) { return items_[member].active_on(node); })) {
                if (!items_[member_of(instance, resource)].active_on(node)) return instance;
                if (items_[clone].resource->clone_node_max > 1) continue;
                vacant = none;
                break;
            }
            if (vacant == none &&
                std::ranges::all_of(members, [&](int member) { return items_[member].active.empty(); }))
                vacant = instance;
        }
        return vacant != none
                   ? vacant
                   : add_instance(situation_, clone, static_cast<int>(items_[clone].children.size()));
    }

    int item_for(Reference subject, int node, bool active) {
        const int top = situation_.items_of[situation_.configuration.top_of(subject.resource)].front();
        if (!items_[top].is(Resource::Kind::clone)) return situation_.items_of[subject.resource].front();
        if (items_[top].resource->unique && subject.instance != none) {
            const int item = item_named(situation_, subject);
            if (item != none || !active) return item;
            return member_of(add_instance(situation_, top, subject.instance), subject.resource);
        }
        if (active) return member_of(anonymous_instance(top, subject.resource, node), subject.resource);
        const auto& instances = situation_.items_of[subject.resource];
        return instances.empty() ? none : instances.front();
    }

    void record(int index, int node, const Outcome& outcome) {
        const bool anonymous = situation_.anonymous(index);
        if (outcome.known) {
            for (const int twin : anonymous ? std::span(situation_.items_of[items_[index].resource_index])
                                            : std::span(&index, 1)) {
                items_[twin].known[node] = true;
                items_[twin].seen_stopped |= !outcome.active;
            }
        }
        const int banned = anonymous ? situation_.top_of(index) : index;
        if (outcome.ban_here) bans_.push_back({banned, node, *outcome.ban_here});
        if (outcome.ban_everywhere) bans_.push_back({banned, none, *outcome.ban_everywhere});

        Item& item = items_[index];
        NodeState& host = situation_.nodes[node];
        if (outcome.recovery == OnFail::standby) host.standby = true;
        if (outcome.active && host.maintenance) item.managed = false;
        if (outcome.recovery == OnFail::fence)
            distrust(situation_, node, formatted("{} failed there", item.resource->id));
        if (outcome.recovery == OnFail::restart_container && item.resource->container != none)
            for (const int container : situation_.items_of[item.resource->container])
                for (const int member : items_[container].primitives) items_[member].needs_restart = true;
        if (outcome.migration && (outcome.active || !anonymous))
            migrations_.push_back({index, node, *outcome.migration, outcome.failed});
        if (!outcome.active) return;

        if (!host.online && item.managed)
            distrust(situation_, node, formatted("it is down with {} still active", item.resource->id));
        if (!item.active_on(node))
            item.active.push_back({node, outcome.promoted && situation_.promotable(index)});
        item.start_pending |= outcome.start_pending;
        item.promotion_barred |= outcome.promotion_barred;

        if (outcome.failed) recover(index, node, outcome);
    }

    void recover(int index, int node, const Outcome& outcome) {
        Item& item = items_[index];
        item.failed = true;
        if (outcome.recovery == OnFail::demote) {
            item.needs_demotion = true;
        } else if (outcome.recovery == OnFail::block && !situation_.nodes[node].unclean) {
            block(index, outcome.failure_line,
                  formatted("it failed on {}; fence that node or clear the failure",
                            situation_.cluster.nodes[node].name));
        } else {
            item.needs_restart = true;
        }
    }

    void block(int index, int line, std::string_view why) {
        items_[index].managed = false;
        items_[index].blocked = true;
        situation_.warnings.push_back(situation_.configuration.at(
            line, formatted("{} is blocked: {}", situation_.name_of(index), why)));
    }

    /// What the other end of a migration has recorded for the resource.
    std::vector<Operation> entries_at_peer(const Migration& migration) const {
        std::vector<Operation> entries;
        for (const Operation& entry : situation_.cluster.nodes[migration.entry.peer].history)
            if (entry.subject == migration.entry.subject) entries.push_back(entry);
        return entries;
    }

    void resolve(const Migration& migration) {
        const int peer = migration.entry.peer;
        if (peer == none) return;
        Item& item = items_[migration.item];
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
        const bool on_source = item.active_on(migration.node);
        if (!migration.failed && (arrived || later(Verb::start) || (!on_source && later(Verb::migrate_to)))) {
            if (!arrived || !on_source) return;
            std::erase_if(item.active,
                          [&](const Presence& presence) { return presence.node == migration.node; });
            item.migrated_from.push_back(migration.node);
            return;
        }
        // Unfinished or failed: it may be on either node, unless the other has since been seen clean.
        const bool peer_clean = later(Verb::stop) || later(Verb::monitor);
        const bool peer_counts = situation_.nodes[peer].online || situation_.nodes[peer].unclean;
        if (!on_source && (peer_clean || !peer_counts || entries.empty())) return;
        if (on_source && !migration.failed && !peer_clean && !item.failed && situation_.nodes[peer].online)
            item.migrating_to = peer;
        else
            item.needs_restart = true;
        if (!peer_clean && peer_counts && !item.active_on(peer)) item.active.push_back({peer});
        // After a failure, a tie between the two ends goes to the target.
        const int target = migration.entry.verb == Verb::migrate_to ? peer : migration.node;
        if (item.migrating_to == none)
            std::ranges::stable_partition(item.active,
                                          [&](const Presence& site) { return site.node == target; });
    }

    /// What needs no fencing was rightly started elsewhere while its old node was still unclean.
    void forget_lost_copies(Item& item) const {
        const auto lost = [&](const Presence& site) { return !situation_.nodes[site.node].online; };
        if (situation_.dialect.starts_await_fencing && item.resource->needs < Requires::fencing &&
            !std::ranges::all_of(item.active, lost))
            std::erase_if(item.active, lost);
    }

    void handle_multiple_active(int index) {
        const Item& item = items_[index];
        if (item.active.size() < 2 || item.migrating_to != none || !item.managed) return;
        const MultipleActive policy = item.resource->multiple_active;
        if (policy == MultipleActive::stop_only)
            bans_.push_back({index, none, {Reason::multiple_active, item.resource->line}});
        if (policy != MultipleActive::block) return;
        const bool whole_group = item.parent != none && items_[item.parent].is(Resource::Kind::group) &&
                                 items_[item.parent].resource->multiple_active == MultipleActive::block;
        for (const int member : items_[whole_group ? item.parent : index].primitives)
            block(member, item.resource->line, formatted("{} is active on several nodes", item.resource->id));
    }

    void summarise_members(Item& holder) {
        if (holder.is(Resource::Kind::primitive)) return;
        for (const int member : holder.primitives) {
            holder.failed |= items_[member].failed;
            for (const Presence& presence : items_[member].active)
                if (!holder.active_on(presence.node)) holder.active.push_back(presence);
        }
    }

    Situation& situation_;
    std::vector<Item>& items_;
    const FailCounts& counts_;
    std::vector<Ban> bans_;
    std::vector<Migration> migrations_;
};

}  // namespace

std::vector<Ban> replay_history(Situation& situation, const FailCounts& counts) {
    return History(situation, counts).run();
}

}  // namespace sharedroot::policy
