#include "operator.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "callers.h"
#include "support/text.h"

namespace sharedroot::lifecycle {
namespace {

constexpr int most_rounds = 24;

struct Finding {
    Machine* machine;
    std::string kind, problem, fix;

    /// The quoted command that has `word`.
    std::string command(std::string_view word) const {
        for (const auto quoted : split(fix, "'"))
            if (quoted.starts_with("scsi_reserve ") && quoted.find(word) != std::string_view::npos)
                return std::string(quoted);
        throw Violation{"a fix lacks its command", kind + ": " + fix};
    }

    Key key_to_evict() const { return parse_key(split(command("evict")).at(2)); }
};

class Operator {
public:
    Operator(World& world, Oracle& oracle, Tally& tally) : world_(world), oracle_(oracle), tally_(tally) {}

    void run() {
        for (int round = 0; round < most_rounds; ++round) {
            std::vector<Finding> findings = check_everywhere();
            if (findings.empty()) return;
            // What a fix offers first is tried everywhere before what it offers "if this stays".
            bool tried = false;
            for (const Finding& finding : findings)
                if (tried_.insert(id_of(finding)).second) tried |= first_resort(finding);
            findings.insert(findings.begin(), refusals_.begin(), refusals_.end());
            const std::size_t refused = refusals_.size();
            if (!tried && !last_resort(findings) && refusals_.size() <= refused) break;
        }
        throw Violation{"the fixes do not lead to a cluster that passes"};
    }

private:
    static std::string id_of(const Finding& finding) {
        return formatted("{} {}", finding.machine->number, finding.problem);
    }

    /// The errors; and where there are any, the warnings too, since a fix may send us to another node's.
    std::vector<Finding> check_everywhere() {
        std::vector<Finding> findings;
        bool passes = true;
        for (Machine& machine : world_.machines) {
            if (!can_act(world_, machine)) continue;
            const test::Ran ran = world_.run(machine, "scsi_reserve check --json");
            if (world_.is_narrated) world_.story.pop_back();
            passes &= ran.status == 0;
            if (ran.out.find("\"kind\"") == std::string::npos) continue;
            const auto report = nlohmann::json::parse(ran.out);
            for (const auto& finding : report.at("findings")) {
                findings.push_back({&machine, finding.at("kind"), finding.at("problem"), finding.at("fix")});
                if (!tried_.contains(id_of(findings.back())))
                    world_.tell("m{}'s check: {}: {}", machine.number, findings.back().kind,
                                findings.back().problem);
            }
        }
        return passes ? std::vector<Finding>{} : findings;
    }

    bool run(Machine& machine, const std::string& command, const Machine* loser = nullptr) {
        ++tally_["fixes followed"];
        const bool joins =
            command.find("evict") == std::string::npos && command.find("forget") == std::string::npos;
        if (!joins) return run_where_it_works(machine, command, loser);
        const test::Ran ran = oracle_.join(machine, [&] { return world_.run(machine, command); });
        return joined(machine, ran) || follow_refusal(machine, command, ran);
    }

    bool run_where_it_works(Machine& first, const std::string& command, const Machine* loser) {
        const auto run_on = [&](Machine& machine) {
            return oracle_.watch(
                machine, [&] { return world_.run(machine, command); }, loser);
        };
        const test::Ran ran = run_on(first);
        if (ran.err.find("run this on a node that has joined") == std::string::npos) return ran.status == 0;
        return std::ranges::any_of(world_.machines, [&](Machine& other) {
            return &other != &first && can_act(world_, other) && other.has_joined &&
                   run_on(other).out.find("is removed") != std::string::npos;
        });
    }

    /// `start`, which a stack that passes keys does through its own caller.
    bool start(Machine& machine) {
        if (world_.member(machine)->remote || !machine.is_up) return false;
        const bool by_caller = passes_keys(world_.setup.stack) && !machine.has_joined;
        const test::Ran ran = oracle_.join(machine, [&] {
            return by_caller ? join(world_, machine) : world_.run(machine, "scsi_reserve start");
        });
        return joined(machine, ran) || follow_refusal(machine, "scsi_reserve start", ran);
    }

    bool follow_refusal(Machine& machine, const std::string& command, const test::Ran& ran) {
        if (ran.err.find("has been fenced: reboot it") != std::string::npos) return reboot(machine), true;
        // A forgotten LUN is taken over only by the command that takes it back.
        if (command.ends_with("start --force") && ran.err.find("--take-over") != std::string::npos)
            refusals_.back().fix = "'" + command + " --take-over'";
        return ran.err.find("has been forgotten") != std::string::npos &&
               command.find("--force") == std::string::npos && run(machine, command + " --force");
    }

    /// `check` cannot know all that `start` finds out, but a refusal has a fix too.
    bool joined(Machine& machine, const test::Ran& ran) {
        std::erase_if(refusals_, [&](const Finding& old) { return old.machine == &machine; });
        if (ran.err.find("--take-over") != std::string::npos)
            refusals_.push_back({&machine, "shared-key", ran.err, ran.err});
        return ran.status == 0;
    }

    void reboot(Machine& machine) {
        machine.clone_of.reset();
        world_.power_on(machine, true);
        if (world_.member(machine)->remote)
            join_by_stock_agent(world_, machine);
        else
            joined(machine, oracle_.join(machine, [&] { return join(world_, machine); }));
    }

    /// The same files on all nodes, and each node under the name that they give it.
    bool finish_the_edit() {
        bool changed = false;
        for (Machine& machine : world_.machines) {
            if (!machine.booted_as || !world_.member(machine)) continue;
            changed |= machine.files != world_.latest_edition() || machine.cib != world_.latest_edition();
            world_.copy_files(machine);
            world_.copy_cib(machine);
        }
        if (changed) world_.tell("every machine gets edition {}", world_.latest_edition());
        for (Machine& machine : world_.machines) {
            const Member* member = world_.member(machine);
            if (!machine.is_up || !member) continue;
            const bool misnamed = machine.clone_of || machine.booted_as->name != member->name ||
                                  machine.booted_as->id != member->id;
            const bool is_behind = (member->remote || world_.setup.stack == Stack::dlm_with_keys ||
                                    uses_pacemaker(world_.setup.stack)) &&
                                   (world_.keys_of(machine) != KeySet{world_.latest().key_of(*member)} ||
                                    waiting_.contains(machine.number)) &&
                                   told_key_.insert(machine.number).second;
            if (misnamed || (is_behind && member->remote))
                reboot(machine);
            else if (is_behind)
                joined(machine, oracle_.join(machine, [&] { return join(world_, machine); }));
            changed |= misnamed || is_behind;
        }
        return changed;
    }

    bool has_on_a_path(const Machine& machine, Key key) const {
        for (const int number : world_.latest().luns)
            for (const auto& [nexus, registered] : world_.lun(number).registrations)
                if (registered == key && std::ranges::count(machine.nexuses, nexus) > 0) return true;
        return false;
    }

    bool is_listed(Key key) const {
        return std::ranges::any_of(world_.luns, [&](const sim::Lun& lun) {
            return std::ranges::any_of(lun.registrations,
                                       [&](const auto& entry) { return entry.second == key; });
        });
    }

    /// What 'scsi_reserve key' on each running node tells.
    Machine* user_of(Key key, const Machine* except = nullptr) {
        for (Machine& machine : world_.machines)
            if (&machine != except && machine.is_up && machine.has_joined && world_.member(machine) &&
                has_on_a_path(machine, key))
                return &machine;
        return nullptr;
    }

    bool complete_registration() {
        bool done = false;
        for (Machine& machine : world_.machines) {
            if (!world_.member(machine)) continue;
            if (machine.is_up && world_.member(machine)->remote) join_by_stock_agent(world_, machine);
            if (machine.is_up) done |= start(machine);
            if (!machine.is_up && machine.booted_as) machine.booted_as = *world_.member(machine);
            for (Machine& fencer : world_.machines)
                if (!machine.is_up && can_act(world_, fencer) && fencer.has_joined &&
                    oracle_.fence(fencer, machine).status == 0) {
                    done = true;
                    break;
                }
        }
        return done;
    }

    /// "add it to this node's devices", or "take it out of the device list"
    bool share_the_luns() {
        Edition edition = world_.latest();
        for (Member& member : edition.members)
            if (member.own_lun) edition.luns.insert(*std::exchange(member.own_lun, std::nullopt));
        if (edition != world_.latest()) world_.publish(std::move(edition));
        return finish_the_edit();
    }

    bool forget_retired_luns(const Finding& finding) {
        const std::string command = finding.command("forget");
        bool done = false;
        for (int number = 1; number <= lun_count; ++number) {
            const bool is_in_use = world_.latest().luns.contains(number) ||
                                   std::ranges::count(world_.latest().members, number, &Member::own_lun) > 0;
            if (is_in_use || finding.problem.find(test::wwid(number)) == std::string::npos) continue;
            finding.machine->experience.luns.erase(number);
            done |= run(*finding.machine, command.substr(0, command.rfind(' ') + 1) + test::wwid(number));
        }
        return done;
    }

    bool first_resort(const Finding& finding) {
        Machine& machine = *finding.machine;
        const std::string& kind = finding.kind;
        if (kind == "not-started" || kind == "not-registered" || kind == "unregistered-path" ||
            kind == "no-reservation")
            return start(machine);
        if (kind == "devices" || kind == "unreadable-lun" || kind == "unread-disk" || kind == "dead-path" ||
            finding.fix.starts_with("repair the path")) {
            world_.repair_disks(machine);
            told_key_.erase(machine.number);
            if (kind == "dead-path") start(machine);
            return true;
        }
        if ((kind == "fenced" || kind == "other-node") && finding.fix.find("reboot") != std::string::npos)
            return reboot(machine), true;
        if (kind == "retired-lun") return forget_retired_luns(finding);
        if (kind == "key-by-hand" && world_.setup.stack == Stack::dlm_with_keys) return finish_the_edit();
        if (kind == "key-by-hand" || kind == "forgotten-lun") return run(machine, finding.command("start"));
        if (kind == "old-key") return machine.has_joined && run(machine, finding.command("reload"));
        if (kind == "removed-node")
            return !user_of(finding.key_to_evict()) && run(machine, finding.command("evict"));
        if (kind == "key-sets-differ") return forget_retired_luns(finding) || complete_registration();
        if (kind == "devices-differ") return share_the_luns();
        if (kind == "unknown-key" || kind == "ambiguous-key" || kind == "ambiguous-name" ||
            kind == "local-node" || kind == "shared-key")
            return finish_the_edit();
        return false;
    }

    bool evict_if_unused(const Finding& finding) {
        const bool offers_it = finding.fix.find("evict") != std::string::npos;
        return offers_it && is_listed(finding.key_to_evict()) && !user_of(finding.key_to_evict()) &&
               run(*finding.machine, finding.command("evict"));
    }

    bool trust_files(const Finding& finding) {
        if (finding.fix.find("--trust-files") == std::string::npos || !trusted_.insert(id_of(finding)).second)
            return false;
        finding.machine->experience = {.luns = finding.machine->experience.luns};
        return run(*finding.machine, finding.command("--trust-files"));
    }

    bool take_over(const Finding& finding) {
        if (finding.kind != "shared-key") return false;
        const Key key = parse_key(split(finding.problem.substr(finding.problem.find("key "))).at(1));
        return !user_of(key, finding.machine) && run(*finding.machine, finding.command("--take-over"));
    }

    bool break_deadlock(const Finding& finding) {
        if (finding.fix.find("wait for each other") == std::string::npos) return false;
        Machine* loser = user_of(finding.key_to_evict());
        if (!loser || !waiting_.contains(loser->number)) return false;
        return fence_by_fix(finding, *loser) && run(*finding.machine, finding.command("reload"));
    }

    bool evict_anyway(const Finding& finding) {
        Machine* loser = finding.kind == "ambiguous-key" ? user_of(finding.key_to_evict()) : nullptr;
        if (!loser || loser == finding.machine || !fence_by_fix(finding, *loser)) return false;
        reboot(*loser);
        return true;
    }

    bool fence_by_fix(const Finding& finding, Machine& loser) {
        if (finding.fix.find("fence") == std::string::npos)
            throw Violation{"a fix fences a node without saying so", finding.fix};
        ++tally_["fixes that fence a node"];
        std::vector<Machine*> holders;
        for (Machine& machine : world_.machines)
            if (machine.has_joined && world_.keys_of(machine).contains(finding.key_to_evict()))
                holders.push_back(&machine);
        for (Machine* holder : holders) holder->has_joined = false;
        const bool done = run(*finding.machine, finding.command("evict"), &loser);
        for (Machine* holder : holders) holder->has_joined = !done;
        return done;
    }

    bool last_resort(const std::vector<Finding>& findings) {
        waiting_.clear();
        for (const Finding& finding : findings)
            if (finding.kind == "old-key" || finding.kind == "key-deadlock")
                waiting_.insert(finding.machine->number);
        const auto any = [&](bool (Operator::*fix)(const Finding&)) {
            return std::ranges::any_of(findings,
                                       [&](const Finding& finding) { return (this->*fix)(finding); });
        };
        const bool edited = finish_the_edit();
        const bool done = edited || any(&Operator::first_resort_again) || any(&Operator::evict_if_unused) ||
                          any(&Operator::take_over) || any(&Operator::break_deadlock) ||
                          any(&Operator::trust_files) || any(&Operator::evict_anyway);
        if (done) tried_.clear();
        if (done && !edited) told_key_.clear();
        return done;
    }

    /// A node that had to wait for another may be able to move by now.
    bool first_resort_again(const Finding& finding) {
        return (finding.kind == "old-key" || finding.kind == "not-started" ||
                finding.kind == "not-registered" || finding.kind == "key-by-hand") &&
               first_resort(finding);
    }

    World& world_;
    Oracle& oracle_;
    Tally& tally_;
    std::set<std::string> tried_, trusted_;
    std::set<int> told_key_, waiting_;
    std::vector<Finding> refusals_;
};

}  // namespace

void follow_the_fixes(World& world, Oracle& oracle, Tally& tally) {
    world.tell("an operator follows the fixes");
    Operator(world, oracle, tally).run();
}

}  // namespace sharedroot::lifecycle
