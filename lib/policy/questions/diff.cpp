#include "policy/questions/diff.h"

#include <set>
#include <utility>

#include "policy/questions/trial.h"
#include "policy/questions/what_if.h"
#include "policy/transition/reasons.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

/// How a resource's definition differs on one node.
struct Redefinition {
    std::set<std::string> changed;  ///< Names only: values may be passwords.
    bool restarts = false;          ///< Otherwise its agent reloads it.
};

Redefinition redefinition(const Definition& before, int old_node, const Definition& after, int new_node) {
    const Attributes &was = before.parameters_on(old_node), &is = after.parameters_on(new_node);
    std::vector<std::pair<std::string, std::string>> differing;
    std::ranges::set_symmetric_difference(was, is, std::back_inserter(differing));
    Redefinition result;
    for (const auto& [name, value] : differing) {
        result.changed.insert(name);
        result.restarts |= !before.restart_parameters || !after.reloadable ||
                           std::ranges::count(split(*before.restart_parameters), name) > 0;
    }
    if (before.agent != after.agent) result = {{"its agent"}, true};
    return result;
}

/// Gives a configuration the status of a cluster that has been running under another.
class Graft {
public:
    Graft(const Cluster& running, const Cluster& changed)
        : old_(running), new_(changed), before_(*running.configuration), after_(own_configuration(new_)) {
        new_.tickets = old_.tickets;
        new_.now = old_.now;
        for (int node = 0; node < std::ssize(new_.nodes); ++node) take_status(node);
        if (!new_.voting.known && old_.voting.known) take_voting();
        assume_promotion_scores(new_);
        new_.had_quorum = old_.had_quorum;
        new_.quorum = old_.quorum && (!new_.voting.known || has_quorum(new_, new_.nodes));
    }

    const Cluster& cluster() const { return new_; }

    /// By resource id, for those that run.
    std::map<std::string, Redefinition> redefined;

private:
    /// What is no longer configured is an orphan.
    int counterpart(int old_resource) {
        const std::string& id = before_.resources[old_resource].id;
        const int found = after_.find(id).resource;
        return found != none
                   ? found
                   : after_.add({.id = id, .managed = {after_.options.stop_orphans}, .orphan = true});
    }

    /// Votes are no part of a CIB, so those of the old one's report still hold.
    void take_voting() {
        new_.voting = old_.voting;
        for (int& node : new_.voting.tie_breakers) node = find_node(new_.nodes, old_.nodes[node].name);
        std::erase(new_.voting.tie_breakers, none);
        for (Node& node : new_.nodes)
            if (const int was = find_node(old_.nodes, node.name); was != none)
                node.votes = old_.nodes[was].votes;
    }

    void take_status(int index) {
        Node& node = new_.nodes[index];
        node.history.clear();
        node.locks.clear();
        const int old_index = find_node(old_.nodes, node.name);
        if (old_index == none) return bring_up(node);
        const Node configured = std::exchange(node, old_.nodes[old_index]);
        node.line = configured.line;
        node.kind = configured.kind;
        node.connection = configured.connection;
        node.votes = configured.votes;
        node.capacity = configured.capacity;
        node.base_score = configured.base_score;
        std::erase_if(node.attributes,
                      [&](const auto& pair) { return node.configured.contains(pair.first); });
        node.attribute_lines.clear();
        for (const std::string& name : configured.configured)
            if (node.attributes.emplace(name, configured.attribute(name)).second)
                node.attribute_lines[name] = configured.line_of(name);
        for (ShutdownLock& lock : node.locks) lock.resource = counterpart(lock.resource);
        for (Operation& entry : node.history) take_entry(entry, old_index, index);
        std::erase_if(node.history, [&](const Operation& entry) {
            return after_.resources[entry.subject.resource].kind != Resource::Kind::primitive;
        });
        node.unfencing_outdated |= std::ranges::any_of(after_.resources, [&](const Resource& device) {
            const int was = before_.find(device.id).resource;
            return device.unfences && (was == none || !redefinition(before_.resources[was].definition,
                                                                    old_index, device.definition, index)
                                                           .changed.empty());
        });
    }

    void take_entry(Operation& entry, int old_node, int new_node) {
        const int was = entry.subject.resource;
        entry.subject.resource = counterpart(was);
        entry.line = 0;
        if (entry.peer != none) entry.peer = find_node(new_.nodes, old_.nodes[entry.peer].name);
        const Resource& resource = after_.resources[entry.subject.resource];
        if (resource.orphan || before_.resources[was].orphan || !entry.leaves_it_running()) return;
        const Redefinition change =
            redefinition(before_.resources[was].definition, old_node, resource.definition, new_node);
        entry.outdated = change.restarts;
        if (!change.changed.empty() && last_seen_running(old_.nodes[old_node], was))
            redefined[resource.id] = change;
    }

    const Cluster& old_;
    Cluster new_;
    const Configuration& before_;
    Configuration& after_;
};

/// A node that cannot be fenced is one fault, whichever loss shows it first.
std::vector<Fault> only_in(const std::vector<Fault>& these, const std::vector<Fault>& others) {
    const auto key = [](const Fault& fault) {
        return std::pair(fault.kind == Fault::Kind::stranded ? fault.when : "", fault.subject);
    };
    std::set<std::pair<std::string, std::string>> known;
    for (const Fault& fault : others) known.insert(key(fault));
    std::vector<Fault> found;
    std::ranges::copy_if(these, std::back_inserter(found),
                         [&](const Fault& fault) { return !known.contains(key(fault)); });
    return found;
}

using Failures = std::map<std::string_view, const Scenario*>;

Failures failures_by_id(const Cluster& cluster, const Rehearsal& rehearsal) {
    Failures failures;
    for (const Scenario& failure : rehearsal.failures)
        if (const Resource& resource = cluster.configuration->resources[failure.resource];
            !resource.fence_device)
            failures.emplace(resource.id, &failure);
    return failures;
}

/// Adds the failures that `others` notice, or escape by a move, and `these` of `cluster` do not.
void add_lapses(const Cluster& cluster, const Failures& these, const Failures& others,
                std::vector<Fault>& faults) {
    for (const auto& [id, failure] : these) {
        const auto found = others.find(id);
        if (found == others.end()) continue;
        const Scenario& other = *found->second;
        const bool escapes =
            other.failures > 0 && std::ranges::count(other.effects, Effect::Kind::moved, &Effect::kind) > 0;
        if (other.monitored && !failure->monitored)
            faults.push_back({Fault::Kind::unnoticed, title_of(cluster, *failure), std::string(id),
                              "no enabled monitor watches it"});
        else if (escapes && failure->failures == 0)
            faults.push_back({Fault::Kind::unmoved, title_of(cluster, *failure), std::string(id),
                              formatted("it stays, however often it fails; it moved after {}",
                                        counted(other.failures, "failure"))});
    }
}

}  // namespace

Comparison compare(const Cluster& old, const Cluster& changed, Mode mode, const RehearsalOptions& options) {
    if (old.configuration->dialect.name != changed.configuration->dialect.name)
        fail("{} is for {} and {} for {}; diff compares two versions of one cluster's file",
             old.configuration->file, old.configuration->dialect.name, changed.configuration->file,
             changed.configuration->dialect.name);
    const auto running = settled(old, mode);
    Graft graft(running->cluster, changed);

    Comparison result;
    std::set<std::pair<std::string, std::string>> listed;
    // What the old configuration leaves blocked, or keeps moving, is not the change's doing.
    const auto any = [](int) { return true; };
    for (const Movement& movement : movements_of(running->plan, any))
        listed.emplace(movement.subject, movement.summary);
    play_out(std::make_unique<Trial>(graft.cluster(), Mode{.native = mode.native, .explain = true}),
             [&](const Plan& plan) {
                 for (Movement& movement : movements_of(plan, any)) {
                     if (!listed.emplace(movement.subject, movement.summary).second) continue;
                     if (const auto found = graft.redefined.find(movement.subject);
                         found != graft.redefined.end()) {
                         movement.reason += formatted("; changed: {}", joined(found->second.changed));
                         graft.redefined.erase(found);
                     }
                     result.movements.push_back(std::move(movement));
                 }
                 return true;
             });
    for (const auto& [id, change] : graft.redefined)
        result.movements.push_back({id,
                                    {},
                                    change.restarts ? "keeps its old definition for now" : "is reloaded",
                                    "changed: " + joined(change.changed)});

    const Rehearsal old_rehearsal = rehearse(running->cluster, mode, options),
                    new_rehearsal = rehearse(graft.cluster(), mode, options);
    const auto before = faults_of(running->cluster, old_rehearsal),
               after = faults_of(graft.cluster(), new_rehearsal);
    result.broken = only_in(after, before);
    // What the change stops or removes has no failover left to mend.
    const auto end = settled(graft.cluster(), mode);
    for (Fault& fault : only_in(before, after)) {
        const int resource = end->cluster.configuration->find(fault.subject).resource;
        if (fault.kind == Fault::Kind::unfenceable ||
            (resource != none && !serving(end->plan, resource).empty()))
            result.mended.push_back(std::move(fault));
    }
    const Failures old_failures = failures_by_id(running->cluster, old_rehearsal),
                   new_failures = failures_by_id(graft.cluster(), new_rehearsal);
    add_lapses(graft.cluster(), new_failures, old_failures, result.broken);
    add_lapses(running->cluster, old_failures, new_failures, result.mended);
    return result;
}

}  // namespace sharedroot::policy
