#include <algorithm>
#include <filesystem>

#include "host/targets.h"
#include "host/victim.h"
#include "request.h"
#include "support/text.h"

namespace sharedroot::policy::program {
namespace {

host::Settings settings_for(const Request& request, const Cluster& cluster) {
    host::Settings settings;
    host::apply_locations(request.line, settings);
    std::error_code ignored;
    if (!settings.inputs.cluster_conf && cluster.configuration->dialect.name == rgmanager.name &&
        request.file() != "-" && std::filesystem::is_regular_file(request.file(), ignored))
        settings.inputs.cluster_conf = request.file();
    if (request.line.has("devices")) settings.devices = request.value("devices");
    settings.warn = [&request](const std::string& warning) { request.warn({warning}); };
    return settings;
}

/// Holds a node to the proof that `fence_scsi -o off` gives. Empty if it passes.
std::string access_of_node(host::Host& host, const fencing::Survey& luns, const std::string& name) {
    const host::Victim victim = host::victim_named(host, name);
    const KeySet known = host::accounted_keys(host);
    const bool key_is_certain =
        std::ranges::any_of(victim.keys, [&](Key key) { return host.record().seen_keys.contains(key); });
    std::vector<std::string> registered, doubts;
    for (const fencing::LunState& lun : luns) {
        const auto stranger = std::ranges::find_if(lun.keys, [&](Key key) { return !known.contains(key); });
        if (!lun.unreadable.empty())
            doubts.push_back(formatted("{} cannot be read: {}", lun.lun->label(), lun.unreadable));
        else if (!lun.listed(victim.keys).empty())
            registered.push_back(lun.lun->label());
        else if (!lun.fences())
            doubts.push_back(formatted("{}: {}", lun.lun->label(), fencing::reservation_fault(lun)));
        else if (stranger != lun.keys.end() && !key_is_certain)
            doubts.push_back(
                formatted("{} lists {}, a key of no known node", lun.lun->label(), hex(*stranger)));
    }
    if (!registered.empty()) return "is still registered on " + joined(registered);
    return doubts.empty() ? "" : "may still write: " + joined(doubts, "; ");
}

}  // namespace

StorageFindings check_storage(const Request& request, const Cluster& cluster) {
    host::Host host(settings_for(request, cluster), request.machine.transport());
    host.tolerate_damaged_record();
    const host::Targets targets = at_place("--check-storage", [&] { return host::luns_in_scope(host); });
    if (targets.luns.empty()) fail("--check-storage: there are no LUNs to read");
    const fencing::Survey luns = fencing::survey(host.io(), targets.list());
    StorageFindings findings;
    for (int node = 0; node < std::ssize(cluster.nodes); ++node) {
        try {
            findings.push_back({node, access_of_node(host, luns, cluster.nodes[node].name)});
        } catch (const Error& error) {
            findings.push_back({node, formatted("may still write: {}", error.what())});
        }
    }
    return findings;
}

}  // namespace sharedroot::policy::program
