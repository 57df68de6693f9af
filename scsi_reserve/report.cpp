#include "report.h"

#include <nlohmann/json.hpp>

#include "audit.h"
#include "cluster/keys.h"
#include "support/text.h"

namespace sharedroot::reserve {
namespace {

std::vector<std::string> path_names(const scsi::Lun& lun) {
    std::vector<std::string> names;
    names.reserve(lun.paths.size());
    for (const scsi::Path& path : lun.paths) names.push_back(path.device);
    return names;
}

Key key_of(host::Host& host, const std::optional<std::string>& name) {
    if (!name) return host.own_key({});
    const cluster::Configuration& configuration = host.configuration();
    if (!configuration.cluster)
        fail("cannot derive the key of '{}': {}", *name, configuration.why_no_local_node);
    const cluster::Node& node = node_named(*configuration.cluster, *name);
    if (&node == configuration.find_local()) return host.own_key({});
    return cluster::key_to_register(*configuration.cluster, node, host.record().seen_keys);
}

}  // namespace

Report as_json(const nlohmann::json& document, int status) {
    return {document.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n', status};
}

Report messages(const std::vector<std::string>& lines, bool json) {
    if (json) return as_json({{"messages", lines}});
    Report report;
    for (const std::string& line : lines) report.text += printable(line) + '\n';
    return report;
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i)
            widths[i] = std::max(widths[i], printable(row[i]).size());
    }
    std::string text;
    for (const auto& row : rows)
        for (std::size_t i = 0; i < row.size(); ++i)
            text += i + 1 < row.size() ? formatted("{:{}}  ", printable(row[i]), widths[i])
                                       : printable(row[i]) + '\n';
    return text;
}

Report list_devices(host::Host& host, bool json) {
    const host::Targets targets = chosen_luns(host);
    const std::string& source = targets.selection.source;
    std::vector<std::vector<std::string>> rows;
    auto luns = nlohmann::json::array();
    for (const scsi::Lun& lun : targets.luns) {
        const devices::Entry& entry = targets.selection.chosen.at(lun.wwid);
        const auto paths = path_names(lun);
        rows.push_back({lun.wwid, paths.empty() ? "(vanished)" : joined(paths, ","), source, entry.text});
        luns.push_back({{"wwid", lun.wwid},
                        {"paths", paths},
                        {"name", lun.name},
                        {"entry", entry.text},
                        {"origin", entry.origin}});
    }
    return json ? as_json({{"source", source}, {"luns", luns}}) : Report{table(rows)};
}

Report show_key(host::Host& host, const std::optional<std::string>& node, bool json) {
    const std::string key = hex(key_of(host, node));
    return json ? as_json({{"key", key}}) : Report{key + '\n'};
}

Report show_findings(host::Host& host, bool json) {
    const std::vector<Finding> findings = audit(host);
    const auto errors = static_cast<std::size_t>(std::ranges::count_if(findings, &Finding::fatal));
    const int status = errors == 0 ? 0 : 1;
    auto list = nlohmann::json::array();
    std::string text;
    for (const Finding& finding : findings) {
        const char* severity = finding.fatal ? "error" : "warning";
        list.push_back({{"severity", severity},
                        {"kind", finding.kind},
                        {"problem", finding.problem},
                        {"fix", finding.fix}});
        text +=
            formatted("{}: {}\n    fix: {}\n", severity, printable(finding.problem), printable(finding.fix));
    }
    if (json) return as_json({{"fencing_works", errors == 0}, {"findings", list}}, status);
    return {text + formatted("Fencing {}: {}, {}.\n", errors == 0 ? "would work now" : "cannot be relied on",
                             counted(errors, "error"), counted(findings.size() - errors, "warning")),
            status};
}

}  // namespace sharedroot::reserve
