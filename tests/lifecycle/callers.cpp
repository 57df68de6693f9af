#include "callers.h"

#include <algorithm>

#include "support/text.h"

namespace sharedroot::lifecycle {
namespace {

using reservation::Op;

/// Pacemaker's values are always the latest; the others read this machine's files.
const Edition& callers_edition(const World& world, const Machine& machine) {
    return uses_pacemaker(world.setup.stack) ? world.latest() : world.editions[machine.files];
}

test::Ran call(World& world, Machine& machine, const Machine& subject, const std::string& name,
               const std::string& more) {
    const Edition& edition = callers_edition(world, machine);
    const Member* listed = edition.member_on(subject.number);
    const std::string key = hex((listed ? *listed : *world.member(subject)).written_key);
    const std::string devices = " devices=" + edition.device_list();
    const std::string id = std::to_string(called(world, subject).id);
    switch (world.setup.stack) {
        case Stack::cman:
            return world.run(machine, "agent=fence_scsi nodename=" + name + devices + more, "fence_scsi");
        case Stack::cman_with_lvm:
            return world.run(machine, "agent=fence_scsi nodename=" + name + more, "fence_scsi");
        case Stack::cman_with_keys:
            return world.run(machine, "agent=fence_scsi nodename=" + name + " key=" + key + devices + more,
                             "fence_scsi");
        case Stack::dlm: return world.run(machine, "node=" + id + more, "fence_scsi");
        case Stack::dlm_with_keys: return world.run(machine, "key=" + key + more, "fence_scsi");
        case Stack::pacemaker:
            return world.run(machine,
                             formatted("nodename={0} port={0}{1} key_value={2}{3}{4}", name, devices,
                                       edition.hashed ? "hash" : "id",
                                       listed && edition.has_written_key(*listed) ? " key=" + key : "", more),
                             "fence_scsi");
        case Stack::pacemaker_mpath:
            return world.run(machine, "nodename=" + name + " port=" + key + devices + more, "fence_mpath");
    }
    fail("unknown stack");
}

}  // namespace

const Member& called(const World& world, const Machine& victim) {
    return victim.booted_as ? *victim.booted_as : *world.member(victim);
}

bool has_namesake(const World& world, const Machine& machine) {
    const Member& own = called(world, machine);
    return std::ranges::any_of(world.machines, [&](const Machine& other) {
        return &other != &machine && other.is_up &&
               (other.booted_as->name == own.name || other.booted_as->id == own.id);
    });
}

bool can_act(const World& world, const Machine& machine) {
    return machine.is_up && world.member(machine) && !world.member(machine)->remote;
}

test::Ran join(World& world, Machine& machine) {
    const Stack stack = world.setup.stack;
    const bool has_unfencing = uses_pacemaker(stack) || passes_keys(stack);
    if (!has_unfencing) return world.run(machine, "scsi_reserve start --boot");
    const Machine& believed = machine.clone_of ? world.machines[*machine.clone_of] : machine;
    const Machine& subject = world.member(believed) ? believed : machine;
    return call(world, machine, subject, called(world, subject).name, " action=on");
}

void join_by_stock_agent(World& world, Machine& machine) {
    const Edition& edition = callers_edition(world, machine);
    const Member* member = edition.member_on(machine.number);
    if (!member) return;
    const Key key = edition.key_of(*member);
    std::string devices, mpath_devices;
    for (const int number :
         world.setup.stack == Stack::cman_with_lvm ? world.latest().luns : edition.luns_of(*member)) {
        sim::Lun& lun = world.lun(number);
        machine.experience.luns.insert(number);
        for (const sim::Nexus nexus : machine.nexuses)
            lun.execute(nexus, {.op = Op::register_ignoring, .action_key = key, .aptpl = true});
        lun.execute(
            machine.nexuses.front(),
            {.op = Op::reserve, .key = key, .type = reservation::Type::write_exclusive_registrants_only});
        devices += test::Node::device(number) + '\n';
        mpath_devices += test::Node::device(number) + '\t' + hex(key) + '\n';
    }
    const sim::Sysfs& files = machine.node().files;
    if (world.setup.stack == Stack::pacemaker_mpath) {
        files.write("state/cluster/mpath.devices", mpath_devices);
    } else {
        files.write("state/cluster.key", hex(key) + '\n');
        files.write("state/cluster.dev", devices);
    }
    machine.has_joined = true;
    machine.experience.reloaded_at = machine.files;
    machine.experience.cib_at_reload = world.latest_edition();
    world.tell("m{}: the stock agent registers key {}", machine.number, hex(key));
}

test::Ran call_off(World& world, Machine& fencer, const Machine& victim, const std::string& more) {
    return call(world, fencer, victim, called(world, victim).name, " action=off" + more);
}

}  // namespace sharedroot::lifecycle
