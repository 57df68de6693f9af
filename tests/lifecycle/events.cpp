#include "events.h"

#include <algorithm>

#include "callers.h"
#include "operator.h"
#include "twins.h"

namespace sharedroot::lifecycle {
namespace {

using namespace std::chrono_literals;
using Fault = sim::Wire::Fault;

class Step {
public:
    Step(World& world, Oracle& oracle, const Event& event)
        : world_(world), oracle_(oracle), event_(event), how_(event.how) {}

    void boot(Machine& machine) {
        world_.power_on(machine, one_in(2));
        if (world_.member(machine)->remote || (!machine.clone_of && one_in(6)))
            return join_by_stock_agent(world_, machine);
        oracle_.join(machine, [&] { return join(world_, machine); });
    }

    void reboot() { boot(member(event_.who)); }

    void crash() {
        if (Machine& machine = member(event_.who); std::exchange(machine.is_up, false))
            world_.tell("m{} crashes", machine.number);
    }

    void fence() {
        Machine* fencer = acting(event_.who);
        Machine& victim = member(event_.whom);
        if (!fencer || fencer == &victim || has_namesake(world_, victim)) return;
        // Only a record can stand in for frozen files, and it must have seen them.
        if (one_in(3) && fencer->experience.recorded == std::pair(fencer->files, fencer->cib))
            world_.set_frozen(*fencer, true);
        if (oracle_.fence(*fencer, victim).status == 0 && one_in(2)) victim.is_up = false;
        world_.set_frozen(*fencer, false);
    }

    void reload() {
        if (Machine* machine = acting(event_.who)) reload(*machine);
    }

    void reload_everywhere() {
        for (unsigned i = 0; i < world_.latest().members.size(); ++i) {
            Machine& machine = member(event_.whom % 2 ? event_.who + i : event_.who + 60 - i);
            if (can_act(world_, machine)) reload(machine);
        }
    }

    /// A fenced machine runs on, with whatever files it has, and so do its udev and its administrator.
    void try_to_return() {
        for (Machine& machine : world_.machines)
            if (!machine.fenced_keys.empty())
                oracle_.stay_fenced(machine, one_in(2) ? "scsi_reserve reload"
                                                       : "scsi_reserve add-path " + test::Node::device(1));
    }

    void monitor() {
        Machine* machine = acting(event_.who);
        if (!machine || !machine->has_joined) return;
        if (oracle_.watch(*machine, [&] { return world_.run(*machine, "action=monitor", "fence_scsi"); })
                .status == 0)
            witness(world_, *machine, world_.luns);
        else
            doubt(*machine);
    }

    void stop() {
        if (Machine* machine = acting(event_.who)) {
            oracle_.watch(
                *machine, [&] { return world_.run(*machine, "scsi_reserve stop"); }, machine);
            machine->is_up = false;
        }
    }

    void catch_up() {
        for (Machine& machine : world_.machines)
            if (machine.booted_as) copy(machine);
        world_.tell("every machine gets edition {}", world_.latest_edition());
    }

    void add_node() {
        Edition edition = world_.latest();
        const auto free = std::ranges::find_if(world_.machines, [&](const Machine& machine) {
            return !world_.member(machine) && !machine.is_up;
        });
        if (free == world_.machines.end()) return;
        const Member added{free->number, unused_name(), unused_id(), unused_key(),
                           uses_pacemaker(edition.stack) && one_in(2)};
        const bool appended = !one_in(4);
        edition.members.insert(appended ? edition.members.end() : edition.members.begin(), added);
        free->booted_as.reset();
        free->clone_of.reset();
        if (!added.remote && one_in(5)) free->clone_of = member(event_.whom).number;
        edit(std::move(edition));
        if (!one_in(4)) boot(*free);
    }

    void remove_node() {
        Edition edition = world_.latest();
        Machine& leaving = member(event_.whom);
        if (std::ranges::count(edition.members, false, &Member::remote) <= 2 &&
            !world_.member(leaving)->remote)
            return;
        if (Machine* fencer = acting(event_.who);
            fencer && fencer != &leaving && !has_namesake(world_, leaving) && !one_in(4))
            oracle_.fence(*fencer, leaving);
        leaving.is_up = false;
        std::erase_if(edition.members, [&](const Member& each) { return each.machine == leaving.number; });
        edit(std::move(edition));
    }

    void rename_or_renumber() {
        Edition edition = world_.latest();
        Member &one = pick(edition.members, event_.who), &other = pick(edition.members, event_.whom);
        if (one.remote || other.remote) return;
        switch (choice(8)) {
            case 0:
            case 1: one.name = unused_name(); break;
            case 2:
            case 3: one.id = unused_id(); break;
            case 4: one.name = unused_name(), one.id = unused_id(); break;
            case 5: std::swap(one.id, other.id); break;
            case 6: std::swap(one.name, other.name); break;
            default: std::swap(one, other);
        }
        Machine& machine = world_.machines[one.machine];
        edit(std::move(edition));
        if (machine.is_up && one_in(2)) boot(machine);
    }

    void change_keys() {
        Edition edition = world_.latest();
        Member &one = pick(edition.members, event_.who), &other = pick(edition.members, event_.whom);
        if (passes_keys(edition.stack) && &one != &other && one_in(2))
            std::swap(one.written_key, other.written_key);
        else if (passes_keys(edition.stack))
            one.written_key = unused_key();
        else if (!uses_cman(edition.stack) && std::ranges::none_of(edition.members, &Member::remote))
            edition.hashed = !edition.hashed;
        edit(std::move(edition));
    }

    void add_or_retire_lun() {
        Edition edition = world_.latest();
        const int number = 1 + static_cast<int>(event_.whom % lun_count);
        const bool has_own_lists = edition.stack == Stack::cman || edition.stack == Stack::cman_with_keys;
        Member& one = pick(edition.members, event_.who);
        if (has_own_lists && !edition.luns.contains(number) && one_in(3))
            one.own_lun = number;
        else if (!edition.luns.insert(number).second && edition.luns.size() > 1)
            edition.luns.erase(number);
        edit(std::move(edition));
    }

    void swap_adapter() {
        Machine& machine = member(event_.who);
        if (!machine.booted_as) return;
        for (int path = 0; path < world_.setup.paths; ++path)
            if (path == 0 || one_in(2)) world_.replace_adapter(machine, path);
        boot(machine);
    }

    void disk_trouble() {
        Machine* machine = acting(event_.who);
        if (!machine) return;
        const int number = 1 + static_cast<int>(event_.whom % lun_count);
        const unsigned kind = choice(5);
        if (kind == 0) machine->node().array.latency = 800ms;
        if (kind == 1) world_.repair_disks(*machine);
        for (int path = 0; kind > 1 && path < (kind == 2 ? 1 : world_.setup.paths); ++path)
            world_.set_fault(*machine, number, path, kind == 4 ? Fault::hung : Fault::dead);
        constexpr std::array words{"gets slow disks", "has its disks repaired", "loses a path", "loses a LUN",
                                   "has a LUN hang"};
        world_.tell("m{} {} ({})", machine->number, words.at(kind), test::Node::device(number));
    }

    /// What people do by hand, and get wrong.
    void slip() {
        Machine* machine = acting(event_.who);
        Machine& other = member(event_.whom);
        if (!machine || machine == &other || has_namesake(world_, other)) return;
        const std::string others_key = hex(world_.latest().key_of(*world_.member(other)));
        const auto after_reboot = [&](const std::string& command) {
            world_.power_on(*machine, one_in(2));
            oracle_.join(*machine, [&] { return world_.run(*machine, command); });
        };
        switch (choice(5)) {
            case 0: return after_reboot("scsi_reserve start --key 77" + std::to_string(machine->number));
            case 1: return after_reboot("scsi_reserve start --key " + others_key);
            case 2: return after_reboot("fence_scsi -o on -n " + called(world_, other).name);
            case 3: oracle_.fence(*machine, other, " key=99"); break;
            default: oracle_.fence(*machine, other, " unfence=1 key=" + others_key);
        }
    }

    Machine* acting(unsigned number) {
        std::vector<Machine*> able;
        for (Machine& machine : world_.machines)
            if (can_act(world_, machine)) able.push_back(&machine);
        return able.empty() ? nullptr : pick(able, number);
    }

private:
    template <class List>
    static typename List::reference pick(List& list, unsigned number) {
        return list[number % list.size()];
    }

    unsigned choice(unsigned count) { return how_() % count; }
    bool one_in(unsigned count) { return choice(count) == 0; }

    Machine& member(unsigned number) {
        const auto& members = world_.latest().members;
        return world_.machines[members[number % members.size()].machine];
    }

    /// A failed command may have noted what it saw, but need not have.
    void doubt(Machine& machine) {
        const Experience before = machine.experience;
        witness(world_, machine, world_.luns);
        machine.experience.adapters = before.adapters;
        machine.experience.recorded = before.recorded;
    }

    /// Often one that a removed node had.
    int unused(const std::function<bool(const Member&, int)>& has) {
        for (int number = one_in(2) ? 1 : 6;; ++number)
            if (std::ranges::none_of(world_.latest().members,
                                     [&](const Member& each) { return has(each, number); }))
                return number;
    }

    int unused_id() {
        return unused([](const Member& each, int id) { return each.id == id; });
    }
    Key unused_key() {
        return Key(unused([](const Member& each, int key) { return each.written_key == Key(key); }));
    }
    std::string unused_name() {
        return formatted("n{}", unused([](const Member& each, int number) {
                             return each.name == formatted("n{}", number);
                         }));
    }

    void copy(Machine& machine) {
        world_.copy_files(machine);
        world_.copy_cib(machine);
    }

    void reload(Machine& machine) {
        if (!machine.has_joined) return;
        // Pacemaker and fenced pass keys of their own, and unfence again when those change.
        const bool unfences =
            (uses_pacemaker(world_.setup.stack) && one_in(2)) || world_.setup.stack == Stack::dlm_with_keys;
        const test::Ran ran = oracle_.join(machine, [&] {
            return unfences ? join(world_, machine) : world_.run(machine, "scsi_reserve reload");
        });
        if (ran.status != 0) return;
        for (int number = 1; number <= lun_count; ++number)
            if (!world_.latest().luns.contains(number) && machine.experience.luns.erase(number) > 0)
                world_.run(machine, "scsi_reserve forget " + test::Node::device(number));
    }

    void edit(Edition edition) {
        if (edition == world_.latest()) return;
        world_.publish(std::move(edition));
        const bool partly = one_in(4);
        for (Machine& machine : world_.machines) {
            if (!machine.booted_as || !world_.member(machine)) continue;
            const bool is_left_out = partly && one_in(2);
            if (!is_left_out) world_.copy_files(machine);
            if (is_left_out || (uses_pacemaker(world_.setup.stack) && one_in(8)))
                world_.tell("m{} keeps its old {}", machine.number, is_left_out ? "files" : "cib.xml");
            else
                world_.copy_cib(machine);
        }
        if (one_in(2)) reload_everywhere();
    }

    World& world_;
    Oracle& oracle_;
    const Event& event_;
    std::minstd_rand how_;
};

struct Kind {
    void (Step::*run)();
    int weight;
};

const std::vector<Kind> kinds = {
    {&Step::reboot, 14},
    {&Step::crash, 4},
    {&Step::fence, 10},
    {&Step::reload, 6},
    {&Step::reload_everywhere, 6},
    {&Step::monitor, 3},
    {&Step::stop, 2},
    {&Step::catch_up, 3},
    {&Step::add_node, 8},
    {&Step::remove_node, 10},
    {&Step::rename_or_renumber, 9},
    {&Step::change_keys, 5},
    {&Step::add_or_retire_lun, 7},
    {&Step::swap_adapter, 4},
    {&Step::disk_trouble, 5},
    {&Step::slip, 6},
};

}  // namespace

History random_history(std::uint64_t seed) {
    std::mt19937_64 random(seed);
    const auto below = [&](unsigned bound) { return static_cast<unsigned>(random() % bound); };
    // Neighbouring seeds share their hardware, which is slow to change.
    constexpr std::uint64_t run_of_seeds = 50;
    constexpr std::array fabrics{sim::Fabric::iscsi, sim::Fabric::fibre_channel, sim::Fabric::iscsi,
                                 sim::Fabric::sas, sim::Fabric::fibre_channel};
    History history{{.stack = static_cast<Stack>(below(stack_count)),
                     .hashed = below(3) == 0,
                     .fabric = fabrics.at(seed / run_of_seeds % fabrics.size()),
                     .full_status = below(8) != 0,
                     .nodes = 2 + static_cast<int>(below(3)),
                     .paths = seed / run_of_seeds % 3 == 0 ? most_paths : 1},
                    below(1000)};
    int total = 0;
    for (const Kind& kind : kinds) total += kind.weight;
    constexpr unsigned most_events = 8;
    for (unsigned count = 1 + below(most_events); count > 0; --count) {
        std::size_t kind = 0;
        for (int roll = static_cast<int>(below(total)); (roll -= kinds[kind].weight) >= 0;) ++kind;
        history.events.push_back({kind, below(60), below(60), static_cast<unsigned>(random()), below(60)});
    }
    return history;
}

void live(const History& history, World& world, Tally& tally) {
    Oracle oracle(world, tally);
    for (int i = 0; i < world.setup.nodes; ++i) {
        const Event event{.how = history.boot_order * 7919 + i};
        Step(world, oracle, event).boot(world.machines[(history.boot_order + i) % world.setup.nodes]);
    }
    for (const Event& event : history.events) {
        Step step(world, oracle, event);
        (step.*kinds[event.kind].run)();
        if (Machine* observer = step.acting(event.observer))
            oracle.examine(*observer, event.observer % 4 == 0);
        step.try_to_return();
        ++tally["steps"];
    }
    follow_the_fixes(world, oracle, tally);
}

}  // namespace sharedroot::lifecycle
