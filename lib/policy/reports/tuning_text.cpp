#include "policy/reports/answers.h"
#include "policy/reports/table.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {

std::string as_text(const Cluster& cluster, const Goal& goal, const Tuning& tuning) {
    const std::string& id = cluster.configuration->resources[goal.resource].id;
    std::string text;
    add_section(
        text, formatted("In falling order of importance, {} will run", id),
        {{"1.", formatted("never where {} {}",
                          goal.per_member ? "one of its members has had" : "its members together have had",
                          counted(goal.failures, "failure"))},
         {"2.", formatted("where {} is above 0", goal.ping)},
         {"3.", formatted("where it is, if {} is above 0 there", goal.ping)},
         {"4.", "on " + cluster.nodes[goal.preferred].name}});
    Rows edits;
    for (const std::string& edit : tuning.edits) edits.push_back({edit});
    add_section(text, "Change what is there", edits);
    if (!tuning.options.empty()) {
        add_paragraph(text, formatted("Paste this at the top of {}:", id));
        text += tuning.options;
    }
    add_paragraph(text, "Paste this into <constraints>:");
    text += tuning.constraints;
    add_paragraph(text, formatted("Checked against the four criteria in {} states of {}, with {} of the "
                                  "failures among the members.",
                                  tuning.verdict.states, joined(tuning.verdict.nodes),
                                  tuning.verdict.every_split ? "every split" : "sampled splits"));
    return text;
}

}  // namespace sharedroot::policy
