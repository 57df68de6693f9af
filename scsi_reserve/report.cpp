#include "report.h"

#include <nlohmann/json.hpp>

#include "cli/table.h"
#include "cluster/keys.h"
#include "membership/audit.h"
#include "membership/reading.h"
#include "membership/this_node.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::reserve {
namespace {

std::vector<std::string> path_names(const reservation::Lun& lun) {
    std::vector<std::string> names;
    names.reserve(lun.paths.size());
    for (const reservation::Path& path : lun.paths) names.push_back(path.device);
    return names;
}

Key key_of(const membership::Facts& facts, const std::optional<std::string>& name) {
    if (name || (!facts.has_started() && !facts.settings.own_key)) facts.configuration_fault.throw_if_any();
    if (name && !facts.cluster) fail("cannot derive the key of '{}': {}", *name, facts.why_no_local_node);
    const cluster::Node* node = name ? &node_named(*facts.cluster, *name) : facts.local();
    if (node == facts.local())
        if (const auto own = facts.settings.own_key ? facts.settings.own_key : identify(facts, {}).key)
            return *own;
    if (!node) throw Error(facts.why_no_local_node);
    return cluster::key_to_register(*facts.cluster, *node, facts.record.seen_keys);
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

Report list_devices(membership::Context& context, bool json) {
    const membership::Facts facts = read_facts(context, membership::Root::usable, membership::Luns::own);
    facts.record_fault.throw_if_any();
    facts.disks.own.fault.throw_if_any();
    const devices::Selection& selection = facts.disks.own.selection;
    for (const devices::UnreadDisk& disk : selection.unread) context.log.warn("cannot read " + disk.trouble);
    const std::string& source = selection.source;
    std::vector<std::vector<std::string>> rows;
    auto luns = nlohmann::json::array();
    for (const auto& [wwid, entry] : selection.chosen) {
        const reservation::Lun& lun = facts.disks.luns.at(wwid);
        const auto paths = path_names(lun);
        rows.push_back({lun.wwid, paths.empty() ? "(vanished)" : joined(paths, ","), source, entry.text});
        luns.push_back({{"wwid", lun.wwid},
                        {"paths", paths},
                        {"name", lun.name},
                        {"entry", entry.text},
                        {"origin", entry.origin}});
    }
    return json ? as_json({{"source", source}, {"luns", luns}}) : Report{cli::table(rows)};
}

Report show_key(membership::Context& context, const std::optional<std::string>& node, bool json) {
    const membership::Facts facts = read_facts(context, membership::Root::usable, membership::Luns::none);
    facts.record_fault.throw_if_any();
    for (const std::string& warning : facts.configuration.cib.warnings) context.log.warn(warning);
    const std::string key = hex(key_of(facts, node));
    return json ? as_json({{"key", key}}) : Report{key + '\n'};
}

Report show_findings(membership::Context& context, bool json) {
    const membership::Findings findings = audit(context);
    auto list = nlohmann::json::array();
    std::string text;
    for (const auto& [severity, problems] :
         {std::pair{"error", &findings.errors}, {"warning", &findings.warnings}})
        for (fencing::Problem problem : problems->list()) {
            const std::string fix = std::exchange(problem.fix, {});
            list.push_back(
                {{"severity", severity}, {"kind", problem.kind}, {"problem", problem.text()}, {"fix", fix}});
            text += formatted("{}: {}\n    fix: {}\n", severity, printable(problem.text()), printable(fix));
        }
    const bool works = findings.errors.empty();
    const int status = works ? 0 : 1;
    if (json) return as_json({{"fencing_works", works}, {"findings", list}}, status);
    return {text + formatted("Fencing {}: {}, {}.\n", works ? "would work now" : "cannot be relied on",
                             counted(findings.errors.list().size(), "error"),
                             counted(findings.warnings.list().size(), "warning")),
            status};
}

}  // namespace sharedroot::reserve
