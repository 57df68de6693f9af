#include "membership/attribution.h"

#include <algorithm>
#include <ranges>

#include "support/text.h"

namespace sharedroot::membership {
namespace {

using reservation::Registration;

Parties both(const Parties& a, const Parties& b) {
    Parties common;
    std::ranges::set_intersection(a, b, std::inserter(common, common.end()));
    return common;
}

Parties either(Parties a, const Parties& b) {
    a.insert(b.begin(), b.end());
    return a;
}

template <class Map>
Parties lookup(const Map& map, const typename Map::key_type& key) {
    const auto found = map.find(key);
    return found == map.end() ? Parties{} : found->second;
}

template <class Map>
auto with_key(Map& entries, Key key) {
    const auto first = entries.lower_bound({key});
    return std::ranges::subrange(
        first, std::find_if(first, entries.end(), [&](const auto& entry) { return entry.first.key != key; }));
}

class Attributor {
public:
    Attributor(const Roster& roster, const Entries& entries) : roster_(roster) {
        for (const Registration& entry : entries) {
            // An entry on a LUN that cannot tell goes with the same key on those that can.
            const auto next = entries.upper_bound(entry);
            if (entry.initiator.empty() && next != entries.end() && next->key == entry.key) continue;
            result_.entries[entry];
            if (!entry.initiator.empty()) by_initiator_[entry.initiator].push_back(entry);
        }
    }

    Attribution run() {
        for (auto& [entry, ownership] : result_.entries) ownership = by_key_and_initiator(entry);
        lend_strangers_to_unknown_keys();
        note_found();
        // Evidence that contradicts itself, such as a dead session's entry, is not reasoned from.
        const Attribution plain = result_;
        presume();
        if (!eliminate()) result_ = plain;
        doubt_doubles();
        return std::move(result_);
    }

private:
    bool is_member(PartyId party) const { return roster_.parties[party].is_member; }

    std::optional<PartyId> filed_for(Key key) const {
        const auto found = roster_.by_files.find(key);
        return found == roster_.by_files.end() ? std::nullopt : std::optional(found->second);
    }

    Parties claimants(const Registration& entry) const {
        Parties parties = lookup(roster_.claims, entry.key);
        if (entry.initiator.empty() || roster_.self.is_on_our_initiators(entry)) return parties;
        // Our key on strange initiators is our old hardware's, or any node that is not found elsewhere has
        // it.
        if (parties == Parties{roster_.us} && !roster_.by_initiator.contains(entry.initiator))
            return either(parties, roster_.with_keys);
        if (parties.size() > 1) parties.erase(roster_.us);
        return parties;
    }

    Parties seen_on(const Registration& entry) const {
        if (roster_.self.is_on_our_initiators(entry)) return {roster_.us};
        return lookup(roster_.by_initiator, entry.initiator);
    }

    /// An initiator is one machine, so all its keys have one owner.
    Ownership by_company(const Registration& entry) const {
        if (entry.initiator.empty()) return {claimants(entry)};
        Parties common, all;
        for (const Registration& other : by_initiator_.at(entry.initiator)) {
            const Parties parties = claimants(other);
            if (!parties.empty()) common = all.empty() ? parties : both(common, parties);
            all = either(all, parties);
        }
        return common.empty() && !all.empty() ? Ownership{all, true} : Ownership{common};
    }

    Ownership by_key_and_initiator(const Registration& entry) const {
        const Parties by_key = claimants(entry), by_initiator = seen_on(entry);
        if (by_initiator.empty()) return by_company(entry);
        const auto member = [&](PartyId party) { return is_member(party); };
        const bool is_members_key = std::ranges::any_of(by_key, member);
        // A removed node's machine may have come back as any other.
        if (is_members_key && std::ranges::none_of(by_initiator, member))
            return {either(by_key, by_initiator)};
        if (Parties agreed = both(by_key, by_initiator); !agreed.empty()) return {agreed};
        if (!is_members_key) return {by_initiator};
        return {either(by_key, by_initiator), true};
    }

    /// While cib.xml lags behind a new node, that node's key is listed and nobody's.
    void lend_strangers_to_unknown_keys() {
        KeySet keys;
        for (const auto& [entry, ownership] : result_.entries) {
            if (!ownership.owners.empty() || roster_.foreign_keys.contains(entry.key)) continue;
            result_.strangers.insert(entry);
            keys.insert(entry.key);
        }
        note_found();
        const auto is_missing = [&](PartyId party) { return !result_.found.contains(party); };
        if (std::ssize(keys) > std::ranges::count_if(roster_.with_unknown_keys, is_missing)) return;
        for (const Registration& entry : std::exchange(result_.strangers, {}))
            result_.entries[entry] = {roster_.with_keys, true};
    }

    void note_found() {
        for (const auto& [entry, ownership] : result_.entries)
            if (const auto owner = ownership.sole_owner()) result_.found[*owner].insert(entry.key);
    }

    /// Whether the party is known by initiators, none of which holds a key now.
    bool is_away(PartyId party) const {
        if (roster_.parties[party].was_renamed) return false;
        bool known = false;
        for (const auto& [initiator, parties] : roster_.by_initiator) {
            if (parties != Parties{party}) continue;
            if (by_initiator_.contains(initiator)) return false;
            known = true;
        }
        return known;
    }

    /// A node whose files are newer than ours moves to the key of one that has left.
    void presume() {
        for (auto& [entry, ownership] : result_.entries) {
            const Parties holder = seen_on(entry);
            if (!ownership.contested || holder.size() != 1) continue;
            const auto gives_way = [&](PartyId party) {
                return holder.contains(party) || !is_member(party) || is_away(party);
            };
            if (std::ranges::all_of(ownership.owners, gives_way)) ownership.presumed = *holder.begin();
        }
        note_found();
    }

    bool is_found_on(PartyId party, const std::string& initiator) const {
        const auto entries = by_initiator_.find(initiator);
        return entries != by_initiator_.end() &&
               std::ranges::any_of(entries->second, [&](const Registration& entry) {
                   return result_.entries.at(entry).sole_owner() == party;
               });
    }

    /// A machine can leave an old key beside its new one, but only on its own initiators.
    bool is_elsewhere(PartyId party, const Registration& entry) const {
        // Where the array cannot tell, an entry under a key that we have left behind may still be ours.
        if (party == roster_.us && (entry.key == roster_.self.key || entry.initiator.empty())) return false;
        return result_.is_found_under_another_key(party, entry.key) && seen_on(entry) != Parties{party} &&
               !is_found_on(party, entry.initiator);
    }

    /// A member may have been found by a dead session's entry. Only another member is worth that risk, and
    /// not one that has the key only if it is a removed node come back. A renamed node may have been found
    /// on the machine that only used to have its name.
    bool is_mere_guess(const Parties& left, Key key, bool contested) const {
        const auto member = [&](PartyId party) { return is_member(party); };
        if (std::ranges::none_of(left, member)) return true;
        const auto filed = filed_for(key);
        if (!filed || left.contains(*filed)) return false;
        return !std::ranges::all_of(left, member) || (contested && roster_.parties[*filed].was_renamed);
    }

    /// Strikes each party that is found under one key from the others. False if that leaves a key to nobody.
    bool eliminate() {
        for (bool struck = true; std::exchange(struck, false); note_found())
            for (auto& item : result_.entries) {
                Parties left = item.second.owners;
                if (left.size() < 2) continue;
                if (std::erase_if(left, [&](PartyId party) { return is_elsewhere(party, item.first); }) == 0)
                    continue;
                if (left.empty()) return false;
                if (is_mere_guess(left, item.first.key, item.second.contested)) continue;
                item.second.owners = std::move(left);
                struck = true;
            }
        return true;
    }

    /// A node that seems to be on two machines may be on one, and the other may be a node that is not found.
    void doubt_doubles() {
        Parties missing = roster_.with_keys;
        std::erase_if(missing, [&](PartyId party) { return result_.found.contains(party); });
        std::vector<Ownership*> doubles;
        for (auto& [entry, ownership] : result_.entries) {
            const auto owner = ownership.sole_owner();
            // All our paths have left that key, so what still has it is a dead session or a clone.
            if (owner == roster_.us && entry.initiator.empty() && roster_.self.keys_left.contains(entry.key))
                doubles.push_back(&ownership);
            if (!owner || entry.initiator.empty() || owner == roster_.us) continue;
            if (!seen_on(entry).empty() && both(lookup(roster_.claims, entry.key), missing).empty()) continue;
            const auto is_on_another_machine = [&, &entry = entry](Key key) {
                const bool both_are_filed = filed_for(key) == owner && filed_for(entry.key) == owner;
                return key != entry.key && key != trial_key(entry.key) && !both_are_filed &&
                       !result_.entries.contains({key, entry.initiator});
            };
            if (std::ranges::any_of(result_.found.at(*owner), is_on_another_machine))
                doubles.push_back(&ownership);
        }
        for (Ownership* ownership : doubles)
            if (!missing.empty()) *ownership = {either(ownership->owners, missing), true};
    }

    const Roster& roster_;
    std::map<std::string, std::vector<Registration>> by_initiator_;
    Attribution result_;
};

}  // namespace

Entries entries_in(const fencing::Survey& states) {
    Entries entries;
    for (const fencing::LunState& state : states)
        if (state.unreadable.empty()) entries.merge(state.entries());
    return entries;
}

std::optional<PartyId> Ownership::sole_owner() const {
    return owners.size() == 1 ? *owners.begin() : presumed;
}

Parties Attribution::owners_of(Key key) const {
    Parties owners;
    for (const auto& [entry, ownership] : with_key(entries, key))
        owners = either(std::move(owners), ownership.owners);
    return owners;
}

bool Attribution::is_found_under_another_key(PartyId party, Key key) const {
    const auto keys = found.find(party);
    return keys != found.end() && !keys->second.contains(key) && !keys->second.contains(trial_key(key));
}

std::string Attribution::where(Key key) const {
    std::vector<std::string> initiators;
    for (const auto& [entry, ownership] : with_key(entries, key))
        if (!entry.initiator.empty()) initiators.push_back(entry.initiator);
    return initiators.empty() ? "" : " on " + joined(initiators);
}

Attribution attribute(const Roster& roster, const Entries& entries) {
    return Attributor(roster, entries).run();
}

}  // namespace sharedroot::membership
