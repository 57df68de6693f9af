#include "oracle.h"

#include <algorithm>

#include "callers.h"
#include "support/file.h"
#include "twins.h"

namespace sharedroot::lifecycle {
namespace {

/// Linux's target also lets a new session write on an old one's entry. Where the array names initiators a
/// program can see that, so it counts.
bool can_write(const World& world, const Machine& machine, int number) {
    const sim::Lun& lun = world.lun(number);
    return std::ranges::any_of(machine.nexuses, [&](sim::Nexus nexus) {
        const auto on_adapter = [&](const auto& entry) {
            return sim::adapter_of(entry.first) == sim::adapter_of(nexus);
        };
        return lun.can_write(nexus) ||
               (world.setup.array_tells() && std::ranges::any_of(lun.registrations, on_adapter));
    });
}

constexpr const char* one_key_alone = "a proof about one key alone";

/// Keys that only the callers know, or a key of its own that is not the one in its files.
bool has_key_by_hand(const World& world, const Machine& machine) {
    if (world.setup.stack == Stack::dlm_with_keys) return true;
    const Edition& files = world.editions[machine.files];
    const Edition& keys = world.setup.stack == Stack::pacemaker_mpath ? world.editions[machine.cib] : files;
    const Member *named = files.member_on(machine.number), *filed = keys.member_on(machine.number);
    return !filed || !named || machine.clone_of || named->name != machine.booted_as->name ||
           filed->name != named->name || world.keys_of(machine) != KeySet{keys.key_of(*filed)};
}

/// The programs say so themselves, but may do that only where their files do not give the keys.
bool is_about_one_key(const World& world, const Machine& fencer, const test::Ran& ran) {
    return ran.out.find(" alone") != std::string::npos && has_key_by_hand(world, fencer);
}

bool is_as_configured(const World& world, const Machine& machine) {
    const Member& member = *world.member(machine);
    if (machine.booted_as && (machine.booted_as->name != member.name || machine.booted_as->id != member.id))
        return false;
    if (member.own_lun || machine.clone_of) return false;
    std::size_t registered = 0;
    for (const int number : world.latest().luns)
        for (const sim::Nexus nexus : machine.nexuses)
            registered += world.lun(number).registrations.contains(nexus);
    const bool everywhere = registered == world.latest().luns.size() * machine.nexuses.size();
    const auto is_listed = [&](int number) {
        return std::ranges::any_of(world.lun(number).registrations, [&](const auto& entry) {
            return world.owner_of(entry.first) == machine.number;
        });
    };
    if (!machine.is_up) return everywhere || std::ranges::none_of(world.latest().luns, is_listed);
    return everywhere && machine.has_joined && machine.files == world.latest_edition() &&
           !world.has_disk_trouble(machine);
}

/// Every node is as the latest files say or is down, and no other key is listed. Only cib.xml may be stale.
bool is_healthy(const World& world, const Machine& observer) {
    const Edition& latest = world.latest();
    for (const int number : latest.luns)
        for (const auto& [nexus, key] : world.lun(number).registrations) {
            const Member* member = latest.member_on(world.owner_of(nexus));
            if (!member || latest.key_of(*member) != key) return false;
        }
    if (!std::ranges::includes(latest.luns, observer.experience.luns)) return false;
    return observer.experience.reloaded_at == world.latest_edition() &&
           std::ranges::all_of(latest.members, [&](const Member& member) {
               return is_as_configured(world, world.machines[member.machine]);
           });
}

/// A path that was down while its node changed keys has to register anew in any case.
bool was_left_behind(const Machine& machine, const sim::Lun& lun, sim::Nexus nexus) {
    const auto has_other_key = [&](sim::Nexus other) {
        return lun.registrations.contains(other) &&
               lun.registrations.at(other) != lun.registrations.at(nexus);
    };
    return std::ranges::any_of(machine.nexuses, has_other_key) &&
           std::ranges::any_of(machine.node().array.wires, [&](const auto& wire) {
               return wire.second.nexus == nexus && wire.second.fault != sim::Wire::Fault::none;
           });
}

/// Takes back what is done to the array and to one machine's record while it lasts.
class Rollback {
public:
    Rollback(World& world, Machine& machine)
        : world_(world),
          luns_(world.luns),
          file_(machine.node().files.path("state/record")),
          record_(read_file_if_present(file_, mebibyte)) {}

    void restore() {
        std::ranges::copy(luns_, world_.luns.begin());
        if (!record_)
            std::remove(file_.c_str());
        else if (read_file(file_, mebibyte) != *record_)
            replace_file(file_, *record_, 0600);
    }

    bool array_is_unchanged() const { return world_.luns == luns_; }

private:
    World& world_;
    const std::vector<sim::Lun> luns_;
    const std::string file_;
    const std::optional<std::string> record_;
};

}  // namespace

void Oracle::excuse_or_throw(const std::string& exception, Violation violation) {
    if (exception.empty()) throw std::move(violation);
    ++tally_["excepted: " + violation.promise + ", by " + exception];
}

void Oracle::require_no_loss(const Machine& actor, const Machine* loser, const Luns& before,
                             const test::Ran* fence) {
    for (const Machine& machine : world_.machines) {
        if (&machine == loser || !machine.is_up || !machine.has_joined || !world_.member(machine)) continue;
        const bool is_remote = world_.member(machine)->remote;
        const Member* filed = world_.editions[is_remote ? actor.cib : actor.files].member_on(machine.number);
        const bool is_filed = filed && filed->remote == is_remote;
        const auto was_filed = [&](std::size_t seen) {
            return world_.editions[seen].member_on(machine.number) != nullptr;
        };
        const bool seems_removed = !is_filed && std::ranges::any_of(actor.experience.editions, was_filed);
        for (const int number : world_.latest().luns)
            for (const sim::Nexus nexus : machine.nexuses)
                if (before[number - 1].registrations.contains(nexus) &&
                    !world_.lun(number).registrations.contains(nexus) &&
                    !was_left_behind(machine, before[number - 1], nexus))
                    return excuse_or_throw(
                        fence && is_about_one_key(world_, actor, *fence) ? one_key_alone
                        : seems_removed                                  ? "a name in disguise"
                                        : excuse_for_error(world_, actor, loser, before),
                        {"a bystander lost a path", formatted("m{} on LUN {}", machine.number, number)});
    }
}

void Oracle::require_cut_off(const Machine& fencer, const Machine& victim, const Luns& before,
                             const test::Ran& ran) {
    ++tally_["fences proved"];
    const Edition& own = world_.editions[victim.booted_as ? victim.files : world_.latest_edition()];
    const bool by_lvm = world_.setup.stack == Stack::cman_with_lvm;
    const Edition& giving =
        by_lvm || uses_pacemaker(world_.setup.stack) || !own.member_on(victim.number) ? world_.latest() : own;
    for (const int number : giving.luns_of(*giving.member_on(victim.number))) {
        if (!can_write(world_, victim, number)) continue;
        const Edition& known = world_.editions[fencer.files];
        const Member* listed = known.member_on(victim.number);
        std::string excuse = excuse_for_error(world_, fencer, &victim, before);
        if (&giving == &own && !(listed ? known.luns_of(*listed) : known.luns).contains(number))
            excuse = "a LUN that only the victim's files have";
        if (fencer.experience.has_forgotten_a_lun &&
            fencer.node().wire(number).fault != sim::Wire::Fault::none)
            excuse = "a forgotten LUN that does not answer";
        if (is_about_one_key(world_, fencer, ran)) excuse = one_key_alone;
        return excuse_or_throw(
            excuse, {"a false fence", formatted("m{} can write to LUN {}", victim.number, number)});
    }
}

void Oracle::require_accepted(const Machine& observer, const Machine* victim, const test::Ran& ran) {
    ++tally_[victim ? "fences of a healthy cluster" : "checks of a healthy cluster"];
    if (ran.status != 0)
        excuse_or_throw(
            excuse_for_refusal(world_, observer, victim),
            {victim ? "a healthy cluster was refused a fence" : "check failed on a healthy cluster"});
}

test::Ran Oracle::watch(Machine& machine, const std::function<test::Ran()>& command, const Machine* loser) {
    const Luns before = world_.luns;
    test::Ran ran = command();
    require_no_loss(machine, loser, before);
    return ran;
}

test::Ran Oracle::join(Machine& machine, const std::function<test::Ran()>& command) {
    test::Ran ran = watch(machine, command);
    if (ran.status != 0 && ran.out.find("registered key") == std::string::npos) return ran;
    machine.has_joined = machine.experience.has_vouched = true;
    machine.fenced_keys.clear();
    machine.experience.reloaded_at = machine.files;
    machine.experience.cib_at_reload = machine.cib;
    for (const int number : world_.latest().luns)
        if (world_.setup.stack == Stack::cman_with_lvm ||
            (uses_pacemaker(world_.setup.stack) && !world_.editions[machine.cib].luns.contains(number)))
            machine.experience.luns.insert(number);
    witness(world_, machine, world_.luns);
    return ran;
}

test::Ran Oracle::judged_off(Machine& fencer, const Machine& victim, const std::string& more) {
    const Luns before = world_.luns;
    const bool healthy = more.empty() && fencer.has_joined && is_healthy(world_, fencer);
    test::Ran ran = call_off(world_, fencer, victim, more);
    if (ran.status == 0) require_cut_off(fencer, victim, before, ran);
    require_no_loss(fencer, &victim, before, &ran);
    if (healthy) require_accepted(fencer, &victim, ran);
    ++tally_["fences tried"];
    return ran;
}

test::Ran Oracle::fence(Machine& fencer, Machine& victim, const std::string& more) {
    const Luns before = world_.luns;
    const KeySet had = world_.keys_of(victim);
    test::Ran ran = judged_off(fencer, victim, more);
    if (ran.status != 0) return ran;
    witness(world_, fencer, before);
    if (victim.is_up && victim.has_joined && victim.experience.has_vouched && world_.keys_of(victim).empty())
        victim.fenced_keys = had;
    for (Machine& machine : world_.machines) machine.has_joined &= !world_.keys_of(machine).empty();
    return ran;
}

void Oracle::stay_fenced(Machine& machine, const std::string& command) {
    const std::size_t told = world_.story.size();
    const KeySet before = world_.keys_of(machine);
    Rollback rollback(world_, machine);
    world_.run(machine, command);
    ++tally_["returns of a fenced node tried"];
    if (world_.keys_of(machine) != before)
        excuse_or_throw(excuse_for_return(world_, machine), {"a fence was undone"});
    rollback.restore();
    world_.story.resize(told);
}

void Oracle::examine(Machine& observer, bool on_shared_root) {
    const std::size_t told = world_.story.size();
    Rollback rollback(world_, observer);
    world_.set_frozen(observer, on_shared_root);
    const test::Ran check = world_.run(observer, "scsi_reserve check");
    if (check.status != 0) world_.set_frozen(observer, false);
    if (!rollback.array_is_unchanged()) throw Violation{"check changed the array"};
    const bool sees_the_latest =
        observer.cib == world_.latest_edition() || !uses_pacemaker(world_.setup.stack);
    // Until it reloads, it keeps the LUNs of the cib.xml that it joined by.
    const bool has_retired_lun =
        uses_pacemaker(world_.setup.stack) &&
        !std::ranges::includes(world_.latest().luns, world_.editions[observer.experience.cib_at_reload].luns);
    const bool needs_reload =
        on_shared_root && observer.experience.recorded != std::pair(observer.files, observer.cib);
    if (observer.has_joined && sees_the_latest && !has_retired_lun && !needs_reload &&
        is_healthy(world_, observer))
        require_accepted(observer, nullptr, check);
    const bool expects_keys = world_.setup.stack != Stack::dlm_with_keys &&
                              has_key_by_hand(world_, observer) &&
                              check.out.find("do not give the keys") != std::string::npos;
    tally_["checks passed"] += check.status == 0;

    for (const Member& peer : world_.latest().members) {
        if (peer.machine == observer.number) continue;
        const Machine& victim = world_.machines[peer.machine];
        if (has_namesake(world_, victim)) continue;
        const test::Ran ran = judged_off(observer, victim, {});
        // `check` speaks of the peers and callers that its files have.
        const Member* listed = world_.editions[observer.files].member_on(peer.machine);
        const Member& name = called(world_, victim);
        const bool is_as_filed =
            listed && !observer.clone_of && listed->name == name.name && listed->id == name.id &&
            sees_the_latest &&
            (observer.files == world_.latest_edition() || !uses_pacemaker(world_.setup.stack));
        // Pacemaker unfences when key_value changes, and until then `check` goes by its last call.
        const bool awaits_unfencing =
            world_.setup.stack == Stack::pacemaker && has_key_by_hand(world_, observer);
        // Nothing that `check` reads has the keys of dlm.conf.
        const bool is_told_own_key =
            ran.err.find("yourself") != std::string::npos && world_.setup.stack == Stack::dlm_with_keys;
        rollback.restore();
        if (check.status == 0 && is_as_filed && !awaits_unfencing && !is_told_own_key && ran.status != 0)
            excuse_or_throw(
                expects_keys ? one_key_alone : excuse_for_error(world_, observer, &victim, world_.luns),
                {"check passed, and a fence failed"});
    }
    world_.set_frozen(observer, false);
    // What was taken back, and broke no promise, is no part of the story.
    world_.story.resize(told);
}

}  // namespace sharedroot::lifecycle
