#include "policy/reports/answers.h"
#include "policy/reports/table.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

Rows rows_of(const std::vector<Movement>& movements) {
    Rows rows;
    for (const Movement& movement : movements)
        rows.push_back({movement.subject, movement.summary, movement.reason});
    return rows;
}

Rows rows_of(const std::vector<Fault>& faults, bool present) {
    // By kind: when it is broken, and when it is mended.
    constexpr std::string_view verdicts[][2] = {{"cannot be fenced", "can be fenced"},
                                                {"is stranded", "is no longer stranded"},
                                                {"is no longer recovered", "is recovered"},
                                                {"no longer fails over", "fails over"}};
    Rows rows;
    for (const Fault& fault : faults) {
        const std::string_view verdict = verdicts[static_cast<int>(fault.kind)][present ? 0 : 1];
        rows.push_back({fault.when, formatted("{} {}", fault.subject, verdict), present ? fault.reason : ""});
    }
    return rows;
}

}  // namespace

std::string as_text(const Comparison& comparison) {
    std::string text;
    if (comparison.movements.empty()) add_paragraph(text, "Nothing restarts or moves.");
    add_section(text, "When it is applied", rows_of(comparison.movements));
    add_section(text, "Mended", rows_of(comparison.mended, false));
    add_section(text, "Broken", rows_of(comparison.broken, true));
    if (comparison.broken.empty()) add_paragraph(text, "It breaks no failover.");
    return text;
}

std::string as_text(const History& history) {
    std::string text;
    for (const Episode& episode : history.episodes) {
        std::string title =
            formatted("{}  {}", episode.when ? time_text(*episode.when) : "undated", base_name(episode.file));
        if (episode.reconfigured)
            title += ", after a change of the configuration" +
                     (episode.revision.client.empty() ? "" : " by " + episode.revision.client);
        add_section(text, title, rows_of(episode.movements));
    }
    if (history.episodes.empty())
        add_paragraph(text, formatted("Nothing moves in {}.", counted(history.inputs, "input")));
    return text;
}

}  // namespace sharedroot::policy
