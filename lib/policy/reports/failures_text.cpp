#include "policy/reports/answers.h"
#include "policy/reports/table.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

std::string consequence(const Cluster& cluster, const Sites& before, const Stage& stage) {
    if (stage.sites.empty()) return "stops";
    const bool moves =
        before.size() == 1 && stage.sites.size() == 1 && before.front().node != stage.sites.front().node;
    return (moves ? "moves to " : "runs on ") + joined(site_names(cluster, stage.sites));
}

std::string conclusion(const Cluster& cluster, const FailureBudget& budget, std::int64_t total) {
    using enum FailureBudget::End;
    switch (budget.end) {
        case stops:
            return formatted("After {} it can run nowhere: {}.", counted(total, "more failure"),
                             budget.reason);
        case stays:
            return formatted("It stays on {} however often it fails there.",
                             cluster.nodes[budget.stages.back().node].name);
        case unnoticed:
            return "No enabled monitor watches it in that role, so a failure goes unnoticed and nothing "
                   "moves.";
        case circles:
            return "From there it goes round again, and never stops for good: a move clears its count.";
        default:
            return formatted("It still runs after {} moves; the rest is left out.", budget.stages.size());
    }
}

}  // namespace

std::string as_text(const Cluster& cluster, const FailureBudget& budget) {
    const Resource& resource = cluster.configuration->resources[budget.resource];
    std::string text;
    if (budget.sites.empty()) {
        add_paragraph(text, formatted("{} can run nowhere already: {}.", resource.id, budget.reason));
        return text;
    }
    Rows rows;
    std::int64_t total = 0;
    const Sites* before = &budget.sites;
    for (const Stage& stage : budget.stages) {
        if (stage.failures == 0) break;
        if (rows.empty())
            rows.push_back({"on", "more failures", "fail count", "then it", "scores at that failure"});
        std::vector<std::string> scores;
        scores.reserve(stage.scores.size());
        for (const auto& [node, score] : stage.scores)
            scores.push_back(cluster.nodes[node].name + " " + score_text(score));
        rows.push_back({cluster.nodes[stage.node].name, std::to_string(stage.failures),
                        std::to_string(stage.count), consequence(cluster, *before, stage), joined(scores)});
        total += stage.failures;
        before = &stage.sites;
    }
    const std::string title =
        formatted("{} runs on {}", resource.id, joined(site_names(cluster, budget.sites)));
    if (rows.empty()) add_paragraph(text, title + ".");
    add_section(text, title, rows);
    add_paragraph(text, conclusion(cluster, budget, total));
    if (any_promoted(budget.sites)) add_paragraph(text, promotion_scores_note);
    if (resource.failure_timeout > 0)
        add_paragraph(text, formatted("That is if the failures come quickly: they lapse after {} s.",
                                      resource.failure_timeout));
    return text;
}

}  // namespace sharedroot::policy
