#include "membership/this_node.h"

#include <algorithm>

#include "cluster/keys.h"
#include "cluster/local_node.h"
#include "cluster/nodes.h"
#include "fencing/registration.h"
#include "state/known_nodes.h"

namespace sharedroot::membership {
namespace {

using cluster::Node;
using fencing::LunState;
using fencing::Survey;

/// The members that the node which this boot registered as may have become.
std::set<std::size_t> recorded_node(const Facts& facts) {
    const state::Record& record = facts.record;
    if (record.node_name.empty()) return {};
    const auto& past = record.configuration;
    if (past && past->node_list && past->node_list->name != facts.cluster->name) return {};
    return state::heirs_of({.name = record.node_name, .id = record.node_id}, *facts.cluster);
}

/// The keys that this node may be registered under, the likeliest first.
std::vector<Key> candidates(const Facts& facts) {
    const state::Record& record = facts.record;
    std::vector<Key> keys;
    if (record.key && !contradicts_record(facts)) {
        keys = {*record.key};
        if (record.key_being_left) keys.push_back(*record.key_being_left);
        return keys;
    }
    if (facts.stock) keys = {facts.stock->key};
    if (facts.settings.own_key) keys.insert(keys.begin(), *facts.settings.own_key);
    if (const Node* local = facts.local()) keys.insert(keys.end(), local->keys.begin(), local->keys.end());
    return keys;
}

/// The stock fence_scsi does not say where its key came from. One that an edit has shifted has kept its
/// prefix.
bool was_given_by_hand(const Facts& facts, Key key) {
    const Node* local = facts.local();
    if (local && local->has_key(key)) return false;
    if (key == facts.settings.own_key) return true;
    if (facts.record.key) return facts.record.key_by_hand.has_value();
    if (!facts.stock || key != facts.stock->key) return false;
    const auto is_akin = [&](Key other) { return cluster::key_prefix(other) == cluster::key_prefix(key); };
    if (local && local->key_source == cluster::KeySource::cib) return false;
    return facts.stock->of_fence_mpath || !local || std::ranges::none_of(local->keys, is_akin);
}

}  // namespace

LocalNode find_local_node(const Facts& facts, const std::optional<cluster::CmanStatus>& cman,
                          const FreezeGuard& guard) {
    const Settings& settings = facts.settings;
    if (!facts.cluster)
        return {nullptr, facts.configuration_fault ? facts.configuration_fault.text : cluster::no_node_list};
    const cluster::Cluster& cluster = *facts.cluster;
    if (settings.local_node) return {&node_named(cluster, *settings.local_node)};
    const std::set<std::size_t> recorded = recorded_node(facts);
    if (recorded.size() == 1) return {&cluster.nodes[*recorded.begin()]};

    LocalNode local;
    try {
        local.node = &identify_local_node(cluster, settings.locations.sysroot, cman, guard);
    } catch (const Error& error) {
        local.why_not = error.what();
    }
    // An edit has parted our name from our id. Unless the clues choose between the two, we keep the name.
    if (!recorded.empty() && !(local.node && recorded.contains(local.node - cluster.nodes.data())))
        local.node = find_node(cluster, facts.record.node_name);
    if (!local.node && settings.unfenced_node) local.node = find_node(cluster, *settings.unfenced_node);
    if (!local.node && settings.own_key) local.node = owner_of(cluster, *settings.own_key);
    return local;
}

bool contradicts_record(const Facts& facts) {
    if (!facts.settings.local_node || !facts.record.key || !facts.local()) return false;
    const std::set<std::size_t> recorded = recorded_node(facts);
    return !recorded.empty() && !recorded.contains(*facts.local_position);
}

bool Self::is_on_our_initiators(const reservation::Registration& entry) const {
    return initiators.contains(entry.initiator) ||
           (earlier_initiators.contains(entry.initiator) && keys.contains(entry.key));
}

bool Self::holds(const LunState& state, Key candidate) const {
    if (state.holders.empty()) return state.lists(candidate);
    return std::ranges::any_of(state.holders, [&](const reservation::Registration& entry) {
        return entry.key == candidate && is_on_our_initiators(entry);
    });
}

Self identify(const Facts& facts, const Survey& states) {
    const state::Record& record = facts.record;
    const std::vector<Key> possible = candidates(facts);
    Self self{.keys = with_trial_keys(record.earlier_keys),
              .initiators = facts.disks.initiators,
              .earlier_initiators = record.initiators};
    if (record.key && record.key_being_left) self.keys_in_change = {*record.key, *record.key_being_left};
    self.keys_left = self.keys;
    for (const Key key : with_trial_keys(possible)) self.keys_left.erase(key);
    if (record.key) self.keys.merge(with_trial_keys(possible));
    if (possible.empty()) return self;
    // What we took for our old hardware is not, if it has gone on to register another key.
    for (const LunState& state : states)
        for (const reservation::Registration& entry : state.holders)
            if (!self.keys.contains(entry.key)) self.earlier_initiators.erase(entry.initiator);

    const auto held = std::ranges::find_if(possible, [&](Key key) {
        return std::ranges::any_of(states, [&](const LunState& state) { return self.holds(state, key); });
    });
    const Node* local = facts.local();
    self.key = held != possible.end() ? *held : possible.front();
    if (held == possible.end() && !facts.has_started() && !facts.settings.own_key)
        self.key = key_to_register(*facts.cluster, *local,
                                   states.empty() ? record.seen_keys : fencing::keys_in(states));
    self.key_is_by_hand = was_given_by_hand(facts, *self.key);
    self.keys.insert({*self.key, trial_key(*self.key)});
    // While we have yet to move, the key that the files give us is likely to be another node's still.
    if (local && local->has_key(*self.key)) {
        self.keys.merge(with_trial_keys(local->keys));
        self.keys.merge(with_trial_keys(local->other_keys));
    }
    return self;
}

Survey survey_holders(Context& context, const Facts& facts, const fencing::LunList& luns,
                      fencing::Reach reach, Time until) {
    Survey states = fencing::survey_holders(context.io, luns, reach, until);
    const Self self = identify(facts, states);
    if (!self.key) return states;
    Survey odd = states;
    std::erase_if(
        odd, [&](const LunState& state) { return !state.lists(*self.key) || self.holds(state, *self.key); });
    // Our key is on strange initiators only. If one of our paths has it, the array renames them, as a proxy
    // does.
    const fencing::Registrant us{*self.key, facts.aptpl()};
    for (const reservation::Result& probe : on_live_paths(context.io, odd, us.change(us.key, us.key)))
        if (probe.good()) std::ranges::find(states, probe.lun, &LunState::lun)->holders.clear();
    return states;
}

Survey survey_forgotten(Context& context, const Facts& facts, const std::set<std::string>& wwids,
                        fencing::Reach reach) {
    fencing::LunList luns;
    for (const std::string& wwid : wwids) luns.push_back(&facts.disks.luns.at(wwid));
    if (luns.empty()) return {};
    Survey states = survey_holders(context, facts, luns, reach,
                                   context.io.now() + 2 * reservation::time_to_give_up_a_path);
    std::erase_if(states, [](const LunState& state) { return !state.unreadable.empty(); });
    return states;
}

std::function<bool(Key)> path_prober(Context& context, const Facts& facts, const Survey& states) {
    return [&context, &states, aptpl = facts.aptpl()](Key key) {
        const auto probes =
            on_live_paths(context.io, states, fencing::Registrant{key, aptpl}.change(key, key));
        return std::ranges::any_of(probes, &reservation::Result::good);
    };
}

}  // namespace sharedroot::membership
