#include "membership/audit_keys.h"

#include <algorithm>

#include "cluster/keys.h"
#include "membership/key_choice.h"
#include "membership/verdict.h"

namespace sharedroot::membership {
namespace {

using fencing::LunState;
using fencing::Problem;

constexpr const char* fix_local_node = "pass --node, or correct the node list";

class KeyAudit {
public:
    KeyAudit(const Facts& facts, const fencing::Survey& states)
        : facts_(facts),
          states_(states),
          roster_(roster_of(facts, facts.known_nodes, identify(facts, states))),
          self_(roster_.self),
          attribution_(attribute(roster_, entries_in(states))),
          keys_come_by_hand_(callers_give_keys(facts, states)) {}

    Findings run() {
        if (self_.key) {
            check_own_key();
            check_key_by_hand();
            check_keys_left_behind();
        }
        for (const Key key : fencing::keys_in(states_)) {
            check_owner(key);
            check_is_on_every_lun(key);
        }
        if (facts_.cluster && facts_.cluster->ambiguous_id) warn_of_cluster_id();
        return std::move(findings_);
    }

private:
    void add_where_listed(fencing::Problems& problems, Key key, const Problem& problem) const {
        for (const LunState& state : states_)
            if (state.lists(key)) problems.add(*state.lun, problem);
    }

    void check_own_key() {
        if (const auto shared = other_host_with(facts_, states_, *self_.key)) findings_.errors.add(*shared);
        if (!facts_.has_started()) return;
        if (!self_.keys_in_change.empty()) return findings_.errors.add(interrupted_change());
        try {
            const KeyPlan plan = plan_key(facts_, states_);
            if (plan.waiting) findings_.errors.add(*plan.waiting);
            if (plan.replaces)
                findings_.errors.add({formatted("this node still has key {}, and should now have {}",
                                                hex(*plan.replaces), hex(plan.key)),
                                      "old-key", "run 'scsi_reserve reload'"});
        } catch (const Error& error) {
            if (!facts_.configuration_fault)
                findings_.errors.add({error.what(), "local-node", fix_local_node});
        }
    }

    void check_key_by_hand() {
        const cluster::Node* local = facts_.local();
        if (!facts_.has_started()) return;
        if (keys_come_by_hand_) {
            findings_.warnings.add(
                {"the files do not give the keys, so a fence proves only that the key it is given is gone",
                 "keys-by-hand", "put each node's key in cluster.conf or in pcmk_host_map"});
        } else if (self_.key_is_by_hand && local && !local->keys.empty()) {
            const Key key = key_to_register(*facts_.cluster, *local, fencing::keys_in(states_));
            findings_.errors.add(
                {formatted("this node's key {} was given by hand, and the others know it as {}",
                           hex(*self_.key), hex(key)),
                 "key-by-hand",
                 formatted("run 'scsi_reserve start --key {}'; or, if the cluster manager passes keys, "
                           "unfence every node with its own",
                           hex(key))});
        } else if (!local) {
            findings_.errors.add({facts_.why_no_local_node, "local-node", fix_local_node});
        }
    }

    void check_keys_left_behind() {
        KeySet keys = keys_left_behind(self_, states_, *self_.key);
        for (const Key key : facts_.record.earlier_keys)
            if (attribution_.owners_of(key).contains(roster_.us)) keys.insert(key);
        for (const Key key : self_.keys_in_change) keys.erase(key);
        for (const Key key : keys)
            add_where_listed(
                findings_.warnings, key,
                {formatted("key {} is left over from this node, or its initiator", hex(key)),
                 "key-left-behind",
                 formatted("if 'scsi_reserve key' shows it on no node, run 'scsi_reserve evict {} --force'; "
                           "otherwise give that node an initiator name of its own",
                           hex(key))});
    }

    void check_owner(Key key) {
        const Parties owners = attribution_.owners_of(key);
        if (keys_come_by_hand_ || owners.empty()) return;
        const PartyId first = *owners.begin(), last = *owners.rbegin();
        const auto may_use_it = [&](PartyId party) {
            return roster_.parties[party].is_member && !attribution_.is_found_under_another_key(party, key);
        };
        if (!roster_.parties[last].is_member && std::ranges::none_of(owners, may_use_it) &&
            !owner_of(*facts_.cluster, key)) {
            add_where_listed(
                findings_.errors, key,
                {formatted("{} has been removed, but can still write with key {}", roster_.parties[last].name,
                           hex(key)),
                 "removed-node",
                 formatted(
                     "once 'scsi_reserve key' shows it on no running node, run 'scsi_reserve evict {}{}'",
                     hex(key), owners.size() > 1 ? " --force" : "")});
        } else if (owners.size() == 1 && roster_.with_keys.contains(first) &&
                   !with_trial_keys(facts_.cluster->nodes[first].keys).contains(key)) {
            const std::string& name = roster_.parties[first].name;
            add_where_listed(findings_.warnings, key,
                             {formatted("{} has key {}, which the files here do not give it", name, hex(key)),
                              "peer-key", formatted("follow 'scsi_reserve check' on {}", name)});
        }
    }

    void check_is_on_every_lun(Key key) {
        const Parties owners = attribution_.owners_of(key);
        const bool is_members = owners.size() == 1 && roster_.parties[*owners.begin()].is_member;
        if (!is_members && (!keys_come_by_hand_ || roster_.foreign_keys.contains(key))) return;
        // A node need not be on a LUN that is being retired.
        const auto counts = [&](const LunState& state) {
            return !facts_.record.forgotten_luns.contains(state.lun->wwid);
        };
        if (std::ranges::none_of(states_,
                                 [&](const LunState& state) { return counts(state) && state.lists(key); }))
            return;
        KeySet alike{key, trial_key(key)};
        if (const auto found =
                is_members ? attribution_.found.find(*owners.begin()) : attribution_.found.end();
            found != attribution_.found.end())
            alike.insert(found->second.begin(), found->second.end());
        const std::string whose =
            is_members ? formatted("{} (key {})", roster_.parties[*owners.begin()].name, hex(key))
                       : "key " + hex(key);
        // That is what a clean stop leaves.
        const bool only_holds = std::ranges::all_of(states_, [&](const LunState& state) {
            return !state.lists(key) || (state.reservation && state.reservation->holder == key);
        });
        fencing::Problems& findings = only_holds && key != self_.key ? findings_.warnings : findings_.errors;
        for (const LunState& state : states_)
            if (counts(state) && state.listed(alike).empty())
                findings.add(*state.lun,
                             {whose + " is missing from some LUNs", "key-sets-differ",
                              formatted("if that node is running and healthy, run 'scsi_reserve start' on "
                                        "it; otherwise fence it again, or run 'scsi_reserve evict {} "
                                        "--force'; if the LUN is retired, run 'scsi_reserve forget LUN'",
                                        hex(key))});
    }

    void warn_of_cluster_id() {
        const cluster::Cluster& cluster = *facts_.cluster;
        const cluster::Node probe{.keys = {cluster::cman_key(cluster::shift_cluster_id(cluster.name), 1),
                                           cluster::cman_key(cluster::fnv_cluster_id(cluster.name), 1)}};
        const Key key = cluster::key_to_register(cluster, probe, fencing::keys_in(states_));
        findings_.warnings.add(
            {formatted("{}: the cluster id is ambiguous: RHEL5 and RHEL6 hash the name '{}' "
                       "differently, so older agents may derive other keys",
                       cluster.file, cluster.name),
             "ambiguous-cluster-id", formatted("set <cman cluster_id=\"{}\"/>", cluster::key_prefix(key))});
    }

    const Facts& facts_;
    const fencing::Survey& states_;
    const Roster roster_;
    const Self& self_;
    const Attribution attribution_;
    const bool keys_come_by_hand_;
    Findings findings_;
};

}  // namespace

Findings audit_keys(const Facts& facts, const fencing::Survey& states) {
    return KeyAudit(facts, states).run();
}

}  // namespace sharedroot::membership
