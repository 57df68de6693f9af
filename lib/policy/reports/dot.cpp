#include "policy/reports/reports.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

/// For the inside of a quoted label, where Graphviz also reads HTML entities.
std::string escaped(std::string_view text) {
    std::string safe;
    for (const char letter : printable(text)) {
        if (letter == '"' || letter == '\\') safe += '\\';
        safe += letter;
        if (letter == '&') safe += "amp;";
    }
    return safe;
}

}  // namespace

std::string plan_as_dot(const Plan& plan) {
    std::string text = "digraph plan {\n  node [shape=box];\n";
    const auto label = [&](const Step& step) {
        return escaped(describe(plan.situation, step)) + "\\n" + escaped(step.reason);
    };
    int id = 0;
    for (const Step& step : plan.transition.steps) {
        text += formatted("  step{} [label=\"{}\"];\n", id, label(step));
        for (const int before : step.after) text += formatted("  step{} -> step{};\n", before, id);
        ++id;
    }
    for (const Step& step : plan.transition.blocked)
        text += formatted("  step{} [label=\"blocked: {}\", style=dashed];\n", id++, label(step));
    return text + "}\n";
}

}  // namespace sharedroot::policy
