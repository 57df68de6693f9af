#include "world.h"

#include <unistd.h>

#include <algorithm>

#include "sim/lvm_image.h"
#include "support/text.h"

namespace sharedroot::lifecycle {
namespace {

using namespace std::chrono_literals;
using test::Node;

const std::string& clustered_volume(int lun) {
    static const std::vector<std::string> images = [] {
        std::vector<std::string> all;
        for (char pv = 'a'; pv < 'a' + lun_count; ++pv) {
            const sim::Group group{std::string("group_") + pv, {pv}};
            all.push_back(pv_image(pv, &group));
        }
        return all;
    }();
    return images.at(lun - 1);
}

}  // namespace

Hardware::Hardware(int number) : node(number, etc.root()) {
    node.reads_files_in_a_child = false;
}

void Hardware::prepare(const Setup& setup) {
    node.locations[0] = {uses_cman(setup.stack) ? "cluster-conf" : "corosync-conf", etc.path("nodes")};
    if (std::exchange(prepared_for, std::pair(setup.fabric, setup.paths)) ==
        std::pair(setup.fabric, setup.paths))
        return;
    for (const char* folder : {"sys", "dev"}) std::filesystem::remove_all(node.files.path(folder));
    node.array.wires.clear();
    sim::Lun any{.fabric = setup.fabric};
    for (int lun = 1; lun <= lun_count; ++lun)
        for (int path = 0; path < setup.paths; ++path) node.plug(any, lun, path);
}

World::World(const Setup& chosen, std::deque<Hardware>& hardware, bool narrated)
    : setup(chosen), is_narrated(narrated) {
    luns.resize(
        lun_count,
        {.raises_attentions = false, .supports_full_status = setup.full_status, .fabric = setup.fabric});
    for (int number = 0; number < machine_count; ++number) {
        Machine& machine = machines.emplace_back(Machine{number, &hardware[number]});
        for (int path = 0; path < setup.paths; ++path) {
            adapter_owners[next_adapter_] = number;
            machine.nexuses.push_back(next_adapter_++);
        }
    }
    Edition first{setup.stack, setup.hashed, {}, {1}};
    for (int number = 0; number < setup.nodes; ++number)
        first.members.push_back({number, formatted("n{}", number + 1), number + 1, Key(number + 1)});
    publish(std::move(first));
}

test::Ran World::run(Machine& machine, const std::string& words, const std::string& agent) {
    Node& node = machine.node();
    node.array.sent.clear();
    node.logged.clear();
    for (int number = 1; number <= lun_count; ++number)
        for (int path = 0; path < setup.paths; ++path) {
            const bool is_volume = setup.stack == Stack::cman_with_lvm && latest().luns.contains(number);
            node.wire(number, path).contents = is_volume ? &clustered_volume(number) : nullptr;
        }
    machine.experience.has_forgotten_a_lun |= words.starts_with("scsi_reserve forget");
    test::Ran ran = agent.empty() ? node.run(words) : node.call(words, agent);
    tell("m{}# {}{} -> {} {}", machine.number, agent.empty() ? "" : agent + " <<< ", words, ran.status,
         is_narrated ? joined(split(ran.err + ran.out), " ") : "");
    return ran;
}

void World::publish(Edition edition) {
    editions.push_back(std::move(edition));
    if (is_narrated) tell("files, edition {}: {}", latest_edition(), latest().summary());
}

void World::copy_files(Machine& machine) {
    machine.files = latest_edition();
    machine.hardware->etc.write("nodes", latest().node_file());
    machine.hardware->etc.write("sysconfig", latest().sysconfig());
}

void World::copy_cib(Machine& machine) {
    machine.cib = latest_edition();
    // As Pacemaker does, and so that the file's stamp changes however coarse the clock is.
    const test::Scratch& etc = machine.hardware->etc;
    std::filesystem::rename(etc.write("cib.new", latest().cib()), etc.path("cib.xml"));
}

void World::connect(Machine& machine) {
    for (int path = 0; path < setup.paths; ++path) {
        machine.node().files.name_adapter(path, setup.fabric, sim::adapter_of(machine.nexuses[path]));
        for (int number = 1; number <= lun_count; ++number) {
            sim::Wire& wire = machine.node().wire(number, path);
            wire.lun = &lun(number);
            wire.nexus = machine.nexuses[path];
        }
    }
}

void World::power_on(Machine& machine, bool new_sessions) {
    Node& node = machine.node();
    if (!machine.booted_as) {
        machine.hardware->prepare(setup);
        repair_disks(machine);
        copy_files(machine);
        copy_cib(machine);
    }
    for (const char* file : {"record", "cluster.key", "cluster.dev", "cluster/fence_scsi.key",
                             "cluster/fence_scsi.dev", "cluster/mpath.devices"})
        unlink(node.files.path(std::string("state/") + file).c_str());
    if (new_sessions && setup.fabric == sim::Fabric::iscsi)
        for (sim::Nexus& nexus : machine.nexuses) nexus += sim::next_session;
    connect(machine);
    machine.booted_as = *member(machine);
    const Member* original = machine.clone_of ? latest().member_on(*machine.clone_of) : nullptr;
    if (!original) machine.clone_of.reset();
    node.set_host_name(original ? original->name : machine.booted_as->name);
    machine.is_up = true;
    machine.has_joined = false;
    machine.fenced_keys.clear();
    set_frozen(machine, false);
    machine.experience = {};
    tell("m{} boots as {}{}, on nexus {}", machine.number, machine.booted_as->name,
         original ? ", cloned from " + original->name : "", machine.nexuses.front());
}

void World::replace_adapter(Machine& machine, int path) {
    adapter_owners[next_adapter_] = machine.number;
    machine.nexuses[path] = next_adapter_++;
    tell("m{} gets a new adapter for path {}", machine.number, path);
}

void World::set_frozen(Machine& machine, bool frozen) {
    machine.is_frozen = frozen;
    const std::string file = "proc/self/mountinfo";
    if (frozen)
        machine.node().files.write(file,
                                   "2 1 8:2 / " + machine.hardware->etc.root() + " rw - gfs2 root rw\n");
    else
        unlink(machine.node().files.path(file).c_str());
}

void World::set_fault(Machine& machine, int number, int path, sim::Wire::Fault fault) {
    machine.node().wire(number, path).fault = fault;
}

bool World::has_disk_trouble(const Machine& machine) const {
    return std::ranges::any_of(machine.node().array.wires,
                               [](const auto& wire) { return wire.second.fault != sim::Wire::Fault::none; });
}

void World::repair_disks(Machine& machine) {
    sim::Transport& array = machine.node().array;
    array.latency = array.change_latency = 1ms;
    for (auto& [device, wire] : array.wires) wire.fault = sim::Wire::Fault::none;
}

KeySet World::keys_of(const Machine& machine) const {
    KeySet keys;
    for (const int number : latest().luns)
        for (const sim::Nexus nexus : machine.nexuses)
            if (const auto found = lun(number).registrations.find(nexus);
                found != lun(number).registrations.end())
                keys.insert(found->second);
    return keys;
}

}  // namespace sharedroot::lifecycle
