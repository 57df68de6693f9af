// fence_scsi_test: can these disks, and this cluster.conf, be used for fencing?
#include <algorithm>

#include "agent.h"
#include "cli/locations.h"
#include "cluster/cluster_conf.h"
#include "devices/reservation_devices.h"
#include "fencing/registration.h"
#include "membership/reading.h"
#include "scsi/targets.h"
#include "support/text.h"

namespace sharedroot::agent {
namespace {

constexpr Key test_key{0xdeadbeef};

std::vector<Flag> test_flags() {
    std::vector<Flag> flags = {
        {"clustered", 'c', "", "Test the physical volumes of clustered volume groups"},
        {"scsi", 's', "", "Test every SCSI disk"},
        {"test", 't', "fence|nodes", "Check that cluster.conf uses this agent, or that every node has an id"},
        {"debug", 'd', "", "No effect"},
        {"verbose", 'v', "", "No effect"},
        {"help", 'h', "", "Show this help and exit"}};
    for (const Flag& flag : cli::location_flags()) flags.push_back(flag);
    return flags;
}

void test_configuration(const std::string& what, const membership::Settings& settings) {
    const std::string file = settings.locations.files.cluster_conf.value_or(cluster::default_cluster_conf);
    if (what != "fence" && what != "nodes") fail("-t takes 'fence' or 'nodes', not '{}'", what);
    const std::string text = read_file(file, cluster::max_file_size);
    if (what == "fence") {
        if (!cluster::configures_our_agent(text, file)) fail("{}: no <fencedevice> uses fence_scsi", file);
        return;
    }
    for (const cluster::Node& node : cluster::parse_cluster_conf(text, file).nodes)
        if (!node.id) fail("{}: node '{}' has no nodeid", node.origin, node.name);
}

/// Each as a LUN of its own, since each path is to be tested.
reservation::Luns disks_to_test(membership::Context& context, bool only_clustered) {
    devices::Inventory inventory(context.settings.locations.sysroot, context.io);
    std::vector<const devices::BlockDevice*> disks = inventory.tree().scsi_disks();
    if (only_clustered) {
        const auto facts = read_facts(context, membership::Root::usable, membership::Luns::none);
        facts.configuration_fault.throw_if_any();
        const auto chosen =
            select(devices::clustered_groups(facts.configuration.sysconfig), {}, inventory, context.io)
                .chosen;
        std::erase_if(disks, [&](auto* disk) { return !chosen.contains(inventory.wwid_of(*disk)); });
    }
    reservation::Luns luns;
    for (const auto* disk : disks)
        luns.push_back({inventory.wwid_of(*disk),
                        disk->node(),
                        {inventory.tree().path_to(*disk)},
                        scsi::known_defect(inventory.tree().sysroot(), disk->sysfs + "/device")});
    return luns;
}

/// Whether each disk takes a registration. One that has keys has shown that already, and is left alone:
/// on a fenced node, even a test key would let writes through.
std::vector<bool> test_disks(reservation::Dispatcher& io, const reservation::Luns& luns) {
    fencing::Survey states =
        fencing::survey(io, fencing::pointers_to(luns), fencing::Reach::every_path, io.halfway());
    std::vector<bool> passed;
    for (const fencing::LunState& state : states)
        passed.push_back(state.unreadable.empty() && state.lun->defect.empty());
    std::erase_if(states, [](const auto& state) { return !state.unreadable.empty() || !state.keys.empty(); });

    const fencing::Registrant tester{test_key};
    const auto registered = on_live_paths(io, states, tester.change({}, test_key));
    const auto listed = fencing::survey(io, luns_of(states));
    const auto unregistered = on_live_paths(io, states, tester.change(test_key, {}));
    for (std::size_t i = 0; i < states.size(); ++i)
        passed[static_cast<std::size_t>(states[i].lun - luns.data())] =
            registered[i].good() && listed[i].lists(test_key) && unregistered[i].good();
    return passed;
}

}  // namespace

int run_device_test(const cli::Invocation& invocation, cli::Machine& machine) {
    const CommandLine line = parse_command_line(invocation.arguments, test_flags());
    if (line.has("help")) {
        machine.out("Usage: fence_scsi_test -c | -s | -t fence|nodes\n\n" + describe_flags(test_flags()));
        return 0;
    }
    const membership::Settings settings{.locations = cli::locations_of(line)};
    if (line.has("test")) {
        test_configuration(*line.find("test"), settings);
        return 0;
    }
    if (!line.has("clustered") && !line.has("scsi")) fail("choose -c, -s or -t; see --help");

    membership::Context context(settings, machine, {});
    const reservation::Luns luns = disks_to_test(context, line.has("clustered"));
    if (luns.empty()) fail("No devices found");
    const std::vector<bool> passed = test_disks(context.io, luns);
    const std::string rule(37, '-');
    std::string text = "Attempted to register with devices:\n" + rule + '\n';
    for (std::size_t i = 0; i < luns.size(); ++i)
        text += formatted("\t{}\t{}\n", luns[i].name, passed[i] ? "Success" : "Failure");
    const auto failures = static_cast<std::size_t>(std::count(passed.begin(), passed.end(), false));
    machine.out(
        formatted("{}{}\nNumber of devices tested: {}\nNumber of devices passed: {}\n"
                  "Number of devices failed: {}\n",
                  text, rule, luns.size(), luns.size() - failures, failures));
    return failures == 0 ? 0 : 1;
}

}  // namespace sharedroot::agent
