#include "policy/questions/shortfall.h"

#include <set>

#include "policy/questions/causes.h"
#include "policy/questions/changes.h"
#include "policy/questions/names.h"
#include "policy/questions/trial.h"
#include "policy/questions/what_if.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

/// Each change that is tried without costs a plan, so a long list is left as it is.
constexpr std::size_t most_pared = 50;

class ShortfallFinder {
public:
    explicit ShortfallFinder(const Plan& ours)
        : ours_(ours), configuration_(ours.state.configuration), services_(services_of(configuration_)) {
        for (const int resource : services_) wanted_.push_back(serving(ours, resource));
    }

    Shortfall run() const {
        const auto theirs = play_natively(ours_.state.cluster);
        Shortfall result;
        if (!runs_less(theirs->plan)) return result;
        const Plan explained = make_plan(theirs->cluster, {.native = true, .explain = true});
        for (std::size_t i = 0; i < services_.size(); ++i)
            if (runs_less(theirs->plan, i))
                result.losses.push_back({services_[i], describe_loss(explained, i)});

        // Preferences leave every node open for a failover, so bans are the last resort.
        for (const Score force : {infinity, -infinity})
            if (std::vector<Change> changes = list_changes(force); suffice(changes)) {
                pare_down(changes);
                for (const Change& change : changes) result.changes.push_back(change.text);
                break;
            }
        return result;
    }

private:
    bool runs_less(const Plan& plan, std::size_t service) const {
        const Sites sites = serving(plan, services_[service]);
        return sites.size() < wanted_[service].size() || any_promoted(sites) < any_promoted(wanted_[service]);
    }

    bool runs_less(const Plan& plan) const {
        for (std::size_t i = 0; i < services_.size(); ++i)
            if (runs_less(plan, i)) return true;
        return false;
    }

    std::unique_ptr<Trial> play_natively(Cluster cluster) const {
        return play_out(std::make_unique<Trial>(std::move(cluster), Mode{.native = true}),
                        [&](const Plan& plan) { return runs_less(plan); });
    }

    std::string describe_loss(const Plan& theirs, std::size_t service) const {
        const int resource = services_[service];
        const std::string_view manager = configuration_.dialect.name,
                               id = configuration_.resources[resource].id;
        const std::size_t running = serving(theirs, resource).size();
        if (running == 0)
            return formatted("{} itself would leave {} stopped ({})", manager, id,
                             why_stopped(theirs, resource));
        if (running < wanted_[service].size())
            return formatted("{} itself would run only {} of {}", manager, counted(running, "instance"), id);
        return formatted("{} itself would promote no instance of {} ({})", manager, id,
                         why_unpromoted(theirs, resource));
    }

    Change locate(int subject, int node, Score score, Role role) const {
        const std::string &id = configuration_.resources[subject].id,
                          &name = ours_.state.cluster.nodes[node].name;
        const std::string text =
            configuration_.dialect.name == rgmanager.name
                ? formatted("{} {} {} failover domain of {}", score > 0 ? "put" : "keep", name,
                            score > 0 ? "first in an ordered" : "out of a restricted", id)
                : formatted("add a location of {} for {}{} on {}", score_text(score),
                            role == Role::promoted ? "the promoted role of " : "", id, name);
        return {text, [=](Cluster&, Configuration& edited) {
                    edited.locations.push_back(
                        {.subject = {subject}, .role = role, .node = node, .score = score});
                }};
    }

    /// Draws each resource to its node in our plan; with a negative `force`, also bars it from the others.
    /// The promoted role is only ever barred: drawing it would outweigh an agent that finds its data stale.
    std::vector<Change> list_changes(Score force) const {
        std::vector<Change> changes;
        std::set<int> done;
        for (std::size_t i = 0; i < services_.size(); ++i) {
            const int top = configuration_.top_of(services_[i]);
            const Resource& holder = configuration_.resources[top];
            const int subject = holder.has_replicas() || holder.colocated ? top : services_[i];
            if (holder.bundle != none || !holder.managed.value || !done.insert(subject).second) continue;
            for (const Presence& site : wanted_[i]) {
                changes.push_back(locate(subject, site.node, infinity, Role::any));
                if (force < 0 && !site.promoted && any_promoted(wanted_[i]))
                    changes.push_back(locate(subject, site.node, force, Role::promoted));
            }
            for (int node = 0; force < 0 && node < ours_.state.node_count(); ++node)
                if (!includes_node(wanted_[i], node) && ours_.state.nodes[node].usable())
                    changes.push_back(locate(subject, node, force, Role::any));
        }
        return changes;
    }

    bool suffice(const std::vector<Change>& changes) const {
        Cluster cluster = ours_.state.cluster;
        Configuration& edited = own_configuration(cluster);
        for (const Change& change : changes) change.apply(cluster, edited);
        return !runs_less(play_natively(std::move(cluster))->plan);
    }

    void pare_down(std::vector<Change>& changes) const {
        for (auto i = changes.size() > most_pared ? 0 : std::ssize(changes); i-- > 0;) {
            std::vector<Change> fewer = changes;
            fewer.erase(fewer.begin() + i);
            if (suffice(fewer)) changes = std::move(fewer);
        }
    }

    const Plan& ours_;
    const Configuration& configuration_;
    std::vector<int> services_;
    std::vector<Sites> wanted_;  ///< By position in services_.
};

}  // namespace

Shortfall native_shortfall(const Plan& plan) {
    return plan.state.mode.native ? Shortfall() : ShortfallFinder(plan).run();
}

std::string advice_for(const Shortfall& shortfall) {
    constexpr std::size_t most_named = 5;
    const std::span changes(shortfall.changes);
    if (changes.empty()) return "no locations were found that make it run as much; see --native";
    const std::string named =
        "to make it run as much: " + joined(changes.first(std::min(changes.size(), most_named)), "; ");
    return changes.size() <= most_named ? named
                                        : formatted("{}; and {} more, which plan --format json lists", named,
                                                    changes.size() - most_named);
}

}  // namespace sharedroot::policy
