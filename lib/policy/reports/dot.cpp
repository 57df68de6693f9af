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

std::string_view colour_of(Step::Action action) {
    using enum Step::Action;
    switch (action) {
        case fence: return "#f4a6a6";
        case demote:
        case stop:
        case clean_up: return "#fbd9a5";
        case start: return "#b7e1b0";
        case promote: return "#d3c0ec";
        case migrate: return "#aed4f2";
        default: return "#e8e8e8";
    }
}

}  // namespace

std::string plan_as_dot(const Plan& plan) {
    const auto label = [&](const Step& step) {
        return escaped(describe(plan.state, step)) + "\\n" + escaped(step.reason);
    };
    std::map<int, std::string> boxes_by_node;
    std::string edges;
    int id = 0;
    for (const Step& step : plan.transition.steps) {
        boxes_by_node[step.node] += formatted("    step{} [label=\"{}\", fillcolor=\"{}\"];\n", id,
                                              label(step), colour_of(step.action));
        for (const int before : step.after) edges += formatted("  step{} -> step{};\n", before, id);
        ++id;
    }
    for (const Step& step : plan.transition.blocked)
        boxes_by_node[step.node] +=
            formatted("    step{} [label=\"blocked: {}\", style=dashed, color=red];\n", id++, label(step));

    std::string text =
        "digraph plan {\n  graph [fontname=Helvetica, labeljust=l];\n"
        "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=11];\n";
    for (const auto& [node, boxes] : boxes_by_node)
        text += formatted("  subgraph cluster_{} {{\n    label=\"{}\";\n{}  }}\n", node,
                          escaped(plan.state.cluster.nodes[node].name), boxes);
    return text + edges + "}\n";
}

}  // namespace sharedroot::policy
