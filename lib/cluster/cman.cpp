#include "cluster/cman.h"

#include <unistd.h>

#include <cstdlib>
#include <map>

#include "support/process.h"
#include "support/text.h"

namespace sharedroot::cluster {

std::optional<CmanStatus> parse_cman_status(std::string_view output) {
    std::map<std::string, std::string> fields;
    for (const auto line : lines_of(output))
        if (const auto colon = line.find(':'); colon != std::string_view::npos)
            fields[lower_case(trimmed(line.substr(0, colon)))] = trimmed(line.substr(colon + 1));
    const auto cluster_id = parse_integer<std::uint32_t>(fields["cluster id"]);
    const auto node_id = parse_integer<std::uint32_t>(fields["node id"]);
    if (!cluster_id || !node_id || *node_id == 0) return {};
    return CmanStatus{*cluster_id, *node_id, fields["cluster name"], fields["node name"]};
}

std::string ask_cman(const FreezeGuard& guard) {
    const char* inherited = std::getenv("PATH");
    const std::string search = std::string(inherited ? inherited : "") + ":/usr/sbin:/sbin";
    for (const auto directory : split(search, ":")) {
        const std::string program = std::string(directory) + "/cman_tool";
        if (!guard.may_touch(program) || access(program.c_str(), X_OK) != 0) continue;
        return output_of({program, "status"}, std::chrono::seconds(2)).value_or("");
    }
    return {};
}

}  // namespace sharedroot::cluster
