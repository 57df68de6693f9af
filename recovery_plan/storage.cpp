#include <filesystem>

#include "cli/locations.h"
#include "membership/status.h"
#include "request.h"

namespace sharedroot::policy::program {
namespace {

membership::Settings settings_for(const Request& request, const Cluster& cluster) {
    membership::Settings settings{.locations = cli::locations_of(request.line),
                                  .devices = request.line.given("devices")};
    auto& cluster_conf = settings.locations.files.cluster_conf;
    std::error_code ignored;
    if (!cluster_conf && cluster.configuration->dialect.name == rgmanager.name && request.file() != "-" &&
        std::filesystem::is_regular_file(request.file(), ignored))
        cluster_conf = request.file();
    return settings;
}

}  // namespace

StorageFindings check_storage(const Request& request, const Cluster& cluster) {
    membership::Context context(
        settings_for(request, cluster), request.machine,
        {.warn = [&request](const std::string& warning) { request.warn({warning}); }});
    std::vector<std::string> names;
    names.reserve(cluster.nodes.size());
    for (const auto& node : cluster.nodes) names.push_back(node.name);
    const auto access =
        at_place("--check-storage", [&] { return membership::access_of_nodes(context, names); });
    StorageFindings findings;
    for (int node = 0; node < std::ssize(access); ++node) findings.push_back({node, access[node]});
    return findings;
}

}  // namespace sharedroot::policy::program
