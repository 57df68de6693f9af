#include "twins.h"

#include <algorithm>

#include "callers.h"

namespace sharedroot::lifecycle {
namespace {

using Luns = std::vector<sim::Lun>;

/// Where a machine reads the keys.
const Edition& keys_edition(const World& world, const Machine& machine) {
    return world.editions[world.setup.stack == Stack::pacemaker_mpath ? machine.cib : machine.files];
}

std::optional<int> machine_with(const Edition& edition, Key key) {
    for (const Member& member : edition.members)
        if (edition.key_of(member) == key) return member.machine;
    // The key that a name hashes to is taken for that node's under any scheme.
    Edition hashed{Stack::dlm, true, edition.members};
    for (const Member& member : hashed.members)
        if (!uses_cman(edition.stack) && static_cast<std::uint64_t>(key) > 0xffff &&
            hashed.key_of(member) == key)
            return member.machine;
    return {};
}

bool share_name_or_id(const Member& a, const Member& b) {
    return a.name == b.name || a.id == b.id;
}

struct Sight {
    int adapter, holder;
    Key key;
    int lun;
};

std::vector<Sight> sights(const World& world, const Luns& luns) {
    std::vector<Sight> all;
    for (int number = 1; number <= std::ssize(luns); ++number)
        for (const auto& [nexus, key] : luns[number - 1].registrations)
            all.push_back({sim::adapter_of(nexus), world.owner_of(nexus), key, number});
    return all;
}

bool has_seen(const World& world, const Machine& observer, const std::function<bool(const Edition&)>& fits) {
    return fits(world.editions[observer.files]) ||
           std::ranges::any_of(observer.experience.editions,
                               [&](std::size_t seen) { return fits(world.editions[seen]); });
}

/// A remote node is known only from cib.xml, which may be older than the files.
bool can_read_key_of(const World& world, const Machine& observer, int machine) {
    if (world.setup.stack != Stack::pacemaker) return true;
    const Edition &files = world.editions[observer.files], &cib = world.editions[observer.cib];
    return !files.member_on(machine)->remote || cib.member_on(machine);
}

/// A reload derives keys by cib.xml's key_value, so it learns nothing of a newer one.
bool has_old_key_value(const World& world, const Machine& machine) {
    return world.setup.stack == Stack::pacemaker &&
           world.editions[machine.cib].hashed != world.editions[machine.files].hashed;
}

/// The machines that the observer has reason to think may have the key.
std::set<int> suspects(const World& world, const Machine& observer, Key key) {
    std::set<int> machines;
    // Pacemaker passes its own key_value, whatever the files say, and cib.xml may have an older one.
    Edition files = keys_edition(world, observer);
    std::set<bool> schemes{files.hashed};
    if (uses_pacemaker(world.setup.stack))
        schemes = {world.latest().hashed, world.editions[observer.cib].hashed};
    for (const bool hashed : schemes) {
        files.hashed = hashed;
        if (const auto named = machine_with(files, key); named && can_read_key_of(world, observer, *named))
            machines.insert(*named);
    }
    for (const auto& [remembered, machine] : observer.experience.keys)
        if (remembered == key) machines.insert(machine);
    return machines;
}

/// The observer has reason to take the key for another machine's, none to take it for the holder's, and has
/// not seen the adapter under its right key.
bool is_in_disguise(const World& world, const Machine& observer, const Sight& sight,
                    const std::vector<Sight>& all) {
    // A clone is the node that it was copied from, to itself and to everyone else.
    if (const auto original = world.machines[sight.holder].clone_of;
        original && (machine_with(world.latest(), sight.key) == original ||
                     suspects(world, observer, sight.key).contains(*original)))
        return true;
    const bool is_own_key = world.keys_of(observer).contains(sight.key);
    // An adapter that the observer no longer has is as strange to it as any.
    if (sight.holder == observer.number)
        return !is_own_key && std::ranges::count(observer.nexuses, sight.adapter, sim::adapter_of) == 0 &&
               machine_with(keys_edition(world, observer), sight.key).value_or(sight.holder) != sight.holder;
    if (observer.experience.adapters.contains(sight.adapter)) return false;
    // Where the array cannot tell, more entries under its own key look like its earlier sessions'.
    if (is_own_key && !world.setup.array_tells()) return true;
    const std::set<int> machines = suspects(world, observer, sight.key);
    // A dead session's entry under an older key makes the holder seem to be elsewhere.
    const auto is_decoy = [&](const Sight& other) {
        return other.holder == sight.holder && other.key != sight.key &&
               (!world.setup.array_tells() || other.adapter != sight.adapter);
    };
    if (machines.size() > 1 && std::ranges::any_of(all, is_decoy)) return true;
    // Once keys come from names, one that came from a position looks like the leftover of any of its owners.
    if (machines.size() > 1 && !world.setup.array_tells() && keys_edition(world, observer).hashed)
        return true;
    const auto gave_it_to_another = [&](const Edition& seen) {
        return machine_with(seen, sight.key).value_or(sight.holder) != sight.holder;
    };
    return machines.empty() ? has_seen(world, observer, gave_it_to_another)
                            : !machines.contains(sight.holder);
}

bool sees_disguise(const World& world, const Machine& observer, const std::vector<Sight>& all) {
    return std::ranges::any_of(
        all, [&](const Sight& sight) { return is_in_disguise(world, observer, sight, all); });
}

/// How many ways there are to hand the keys to suspects, no two to one machine.
int readings(const std::vector<std::set<int>>& suspects_by_key, const std::set<int>& taken = {}) {
    if (taken.size() == suspects_by_key.size()) return 1;
    int count = 0;
    for (const int machine : suspects_by_key[taken.size()])
        if (std::set<int> more = taken; more.insert(machine).second) count += readings(suspects_by_key, more);
    return count;
}

/// Whether the listed keys would look the same if some node had yet to move to its new one.
bool has_two_readings(const World& world, const Machine& observer, const std::vector<Sight>& listed) {
    std::map<Key, std::set<int>> by_key;
    for (const Sight& sight : listed) {
        const bool is_known =
            sight.holder == observer.number || observer.experience.adapters.contains(sight.adapter);
        by_key[sight.key].merge(is_known ? std::set{sight.holder} : suspects(world, observer, sight.key));
        // Where the array cannot tell, a key that the observer has left may be its own dead session's.
        if (!world.setup.array_tells() && !is_known && by_key[sight.key].contains(observer.number))
            by_key[sight.key].insert(machine_count + sight.holder);
    }
    std::vector<std::set<int>> all;
    all.reserve(by_key.size());
    for (const auto& [key, machines] : by_key) all.push_back(machines);
    return readings(all) > 1;
}

/// A machine need not read a LUN that its files, or Pacemaker, have retired.
std::vector<Sight> surely_read(const World& world, const Machine& machine, std::vector<Sight> all) {
    const bool by_cib = uses_pacemaker(world.setup.stack);
    std::erase_if(all, [&](const Sight& sight) {
        return !world.editions[by_cib ? machine.cib : machine.files].luns.contains(sight.lun) ||
               (by_cib && !world.latest().luns.contains(sight.lun));
    });
    return all;
}

/// Keys that an edit has taken from a machine lapse when they are seen to be gone. So do a removed node's,
/// when the keys are just those of the files.
void update_keys(const World& world, Machine& machine, const std::vector<Sight>& all) {
    const Edition& edition = keys_edition(world, machine);
    const std::vector<Sight> visible = surely_read(world, machine, all);
    KeySet anywhere, on_its_luns, given;
    for (const Sight& sight : all) anywhere.insert(sight.key);
    for (const Sight& sight : visible) on_its_luns.insert(sight.key);
    for (const Member& member : edition.members) given.insert(edition.key_of(member));
    std::erase_if(machine.experience.keys, [&](const std::pair<Key, int>& claim) {
        const auto holds = [&](const Sight& sight) {
            return sight.key == claim.first && sight.holder == claim.second;
        };
        const auto may_hold = [&](const Sight& sight) {
            return sight.key == claim.first &&
                   (holds(sight) || !machine.experience.adapters.contains(sight.adapter));
        };
        const auto lacks_it = [&](const Edition& seen) {
            const Member *then = seen.member_on(claim.second), *now = edition.member_on(claim.second);
            return !then || !now || !share_name_or_id(*then, *now);
        };
        return std::ranges::none_of(visible, may_hold) ||
               ((anywhere == given || on_its_luns == given) && has_seen(world, machine, lacks_it));
    });
    if (has_old_key_value(world, machine)) return;
    for (const Member& member : edition.members)
        if (can_read_key_of(world, machine, member.machine))
            machine.experience.keys.insert({edition.key_of(member), member.machine});
}

/// Whether the observer has seen a member whose name or id, by `same`, is another machine's in its files now.
bool has_changed_hands(const World& world, const Machine& observer,
                       bool (*same)(const Member&, const Member&)) {
    return has_seen(world, observer, [&](const Edition& earlier) {
        for (const Member& then : earlier.members)
            for (const Member& now : world.editions[observer.files].members)
                if (same(then, now) && then.machine != now.machine) return true;
        return false;
    });
}

/// The files do not have the victim under the name that it is called by, but have that name or its machine.
bool is_misnamed(const World& world, const Machine& fencer, const Machine& victim) {
    const Member& name = called(world, victim);
    const auto answers = [&](const Member& member) {
        return world.setup.stack == Stack::dlm ? member.id == name.id : member.name == name.name;
    };
    const Member* listed = world.editions[name.remote ? fencer.cib : fencer.files].member_on(victim.number);
    if (listed && answers(*listed)) return false;
    const bool knew_another = has_seen(world, fencer, [&](const Edition& edition) {
        return std::ranges::any_of(edition.members, [&](const Member& member) {
            return answers(member) && member.machine != victim.number;
        });
    });
    const bool saw_it_gone =
        has_seen(world, fencer, [&](const Edition& edition) { return !edition.member_on(victim.number); });
    // An old cib.xml shows a former name only while the node list gives it to another.
    const bool knew_it_from_files = std::ranges::any_of(fencer.experience.node_lists, [&](std::size_t seen) {
        const Member* then = world.editions[seen].member_on(victim.number);
        return then && answers(*then);
    });
    return (name.remote || saw_it_gone || !knew_it_from_files) && (listed || knew_another);
}

/// The machine runs under a name that the fencer's files have given to `owner`, or to any other machine.
bool goes_by_anothers_name(const World& world, const Machine& fencer, const Machine& machine,
                           const Machine* owner = nullptr) {
    return machine.is_up && has_seen(world, fencer, [&](const Edition& edition) {
               return std::ranges::any_of(edition.members, [&](const Member& member) {
                   return member.machine != machine.number && (!owner || member.machine == owner->number) &&
                          member.name == machine.booted_as->name;
               });
           });
}

/// A node has kept neither its name nor its id, and has taken another's or left its own to one: so the wrong
/// machine looks like the renamed one.
bool has_lost_its_trail(const World& world, const Machine& fencer) {
    const auto another_has_had = [&](const Member& one) {
        return has_seen(world, fencer, [&](const Edition& edition) {
            return std::ranges::any_of(edition.members, [&](const Member& other) {
                return other.machine != one.machine && share_name_or_id(other, one);
            });
        });
    };
    return has_seen(world, fencer, [&](const Edition& earlier) {
        return std::ranges::any_of(world.editions[fencer.files].members, [&](const Member& now) {
            const Member* then = earlier.member_on(now.machine);
            const auto has_left = [&](const Member& other) {
                return share_name_or_id(other, now) && !world.editions[fencer.files].member_on(other.machine);
            };
            if (then && then->name != now.name && std::ranges::any_of(earlier.members, has_left)) return true;
            return then && !share_name_or_id(*then, now) && (another_has_had(*then) || another_has_had(now));
        });
    });
}

/// Whether the observer has seen a present member leave its files, or keep neither its name nor its id.
bool has_seen_a_member_leave(const World& world, const Machine& observer) {
    return std::ranges::any_of(world.latest().members, [&](const Member& now) {
        bool was_listed = false;
        for (const std::size_t seen : observer.experience.editions) {
            const Member* then = world.editions[seen].member_on(now.machine);
            if (then ? !share_name_or_id(*then, now) || then->remote != now.remote : was_listed) return true;
            was_listed |= then != nullptr;
        }
        return false;
    });
}

}  // namespace

void witness(World& world, Machine& machine, const Luns& luns) {
    Experience& experience = machine.experience;
    experience.editions.insert({machine.files, machine.cib});
    experience.node_lists.insert(machine.files);
    experience.recorded = {machine.files, machine.cib};
    const std::vector<Sight> all = sights(world, luns);
    const auto is_as_filed = [&](const Sight& sight) {
        return machine_with(keys_edition(world, machine), sight.key) == sight.holder;
    };
    update_keys(world, machine, all);
    // A machine that leaves the list may come back as any node.
    std::erase_if(experience.adapters, [&](int adapter) {
        return std::ranges::any_of(all, [&](const Sight& sight) {
            return sight.adapter == adapter && !keys_edition(world, machine).member_on(sight.holder);
        });
    });
    experience.misled |= sees_disguise(world, machine, all);
    if (!world.setup.array_tells() || experience.misled || has_old_key_value(world, machine) ||
        !std::ranges::all_of(all, is_as_filed) || has_two_readings(world, machine, all))
        return;
    // A machine under two keys may as well be two machines.
    std::map<int, Key> keys;
    for (const Sight& sight : all)
        if (keys.emplace(sight.holder, sight.key).first->second != sight.key) return;
    for (const Sight& sight : surely_read(world, machine, sights(world, {luns.front()})))
        experience.adapters.insert(sight.adapter);
}

std::string excuse_for_error(const World& world, const Machine& fencer, const Machine* victim,
                             const Luns& luns) {
    if (fencer.experience.misled || sees_disguise(world, fencer, sights(world, luns)))
        return "a key in disguise";
    // The caller's word for the victim's key is all that there is, if the files give that key to nobody.
    for (const Sight& sight : sights(world, luns))
        if (victim && world.latest().has_written_key(*world.member(*victim)) &&
            sight.holder != victim->number && sight.key == world.member(*victim)->written_key &&
            !fencer.experience.adapters.contains(sight.adapter) && suspects(world, fencer, sight.key).empty())
            return "a key in disguise";
    // The victim seems to be another node, renamed: it has the key that the files give to that one.
    if (const Edition& filed = keys_edition(world, fencer);
        victim && passes_keys(world.setup.stack) && !filed.member_on(victim->number) &&
        machine_with(filed, world.member(*victim)->written_key))
        return "a name in disguise";
    // An edit has parted the victim's name from its id, and it has the key of the node that got the other.
    for (const Sight& sight : sights(world, luns)) {
        const auto named = machine_with(keys_edition(world, fencer), sight.key);
        if (!victim || sight.holder != victim->number || !named || named == sight.holder) continue;
        const Member& heir = *keys_edition(world, fencer).member_on(*named);
        if (has_seen(world, fencer, [&](const Edition& earlier) {
                return earlier.member_on(sight.holder) &&
                       share_name_or_id(*earlier.member_on(sight.holder), heir);
            }))
            return "a name in disguise";
    }
    // It follows that name's edits, and so takes the victim's key.
    const auto stands_in_for_victim = [&](const Machine& machine) {
        const auto is_victims_key = [&](const Sight& sight) {
            return sight.holder == machine.number &&
                   machine_with(world.latest(), sight.key) == victim->number;
        };
        return victim && goes_by_anothers_name(world, fencer, machine, victim) &&
               std::ranges::any_of(sights(world, luns), is_victims_key);
    };
    // It is whichever node it was told to unfence.
    const auto has_its_name = [&](const Edition& seen) {
        return std::ranges::count(seen.members, fencer.booted_as->name, &Member::name) > 0;
    };
    if (!has_seen(world, fencer, has_its_name)) return "a name in disguise";
    const auto whole_identity = [](const Member& a, const Member& b) {
        return a.name == b.name && a.id == b.id;
    };
    if (has_changed_hands(world, fencer, whole_identity) || has_lost_its_trail(world, fencer) ||
        fencer.clone_of || has_namesake(world, fencer) || goes_by_anothers_name(world, fencer, fencer) ||
        std::ranges::any_of(world.machines, stands_in_for_victim) ||
        (victim && is_misnamed(world, fencer, *victim)))
        return "a name in disguise";
    return {};
}

std::string excuse_for_refusal(const World& world, const Machine& fencer, const Machine* victim) {
    if (fencer.experience.misled) return "a key that was in disguise";
    const Edition& cib = world.editions[fencer.cib];
    if (victim && called(world, *victim).remote &&
        !(cib.member_on(victim->number) && *cib.member_on(victim->number) == called(world, *victim)))
        return "a key that cib.xml does not have yet";
    for (const Sight& sight : sights(world, world.luns)) {
        const bool is_present = std::ranges::count(fencer.nexuses, sight.adapter, sim::adapter_of) > 0;
        if (sight.holder == fencer.number && !is_present && !fencer.experience.has_vouched)
            return "old hardware that nobody has vouched for";
        const Member *now = world.latest().member_on(sight.holder), *then = cib.member_on(sight.holder);
        const bool cib_gives_key = now && (now->remote || world.setup.stack == Stack::pacemaker_mpath);
        if (cib_gives_key && !(then && then->remote == now->remote && cib.key_of(*then) == sight.key &&
                               (then->name == now->name || then->id == now->id)))
            return "a key that cib.xml does not have yet";
    }
    for (const Member& then : cib.members)
        for (const Member& now : world.editions[fencer.files].members)
            if (uses_pacemaker(world.setup.stack) && share_name_or_id(then, now) &&
                then.machine != now.machine)
                return "a name or id that has changed hands";
    if (has_two_readings(world, fencer, sights(world, world.luns)))
        return "a shift of keys that has two readings";
    return has_seen_a_member_leave(world, fencer) || has_changed_hands(world, fencer, share_name_or_id)
               ? "a name or id that has changed hands"
               : "";
}

std::string excuse_for_return(const World& world, const Machine& machine) {
    const auto is_lookalike = [&](const Sight& sight) {
        return sight.holder != machine.number && machine.fenced_keys.contains(sight.key);
    };
    return !world.setup.array_tells() && std::ranges::any_of(sights(world, world.luns), is_lookalike)
               ? "a key that has passed to another host"
               : "";
}

}  // namespace sharedroot::lifecycle
