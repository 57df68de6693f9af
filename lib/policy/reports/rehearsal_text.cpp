#include <span>

#include "policy/reports/answers.h"
#include "policy/reports/table.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

using Kind = Effect::Kind;

constexpr std::size_t columns_per_table = 6;

bool may_hand_over_sooner(const Scenario& failure) {
    return failure.promoted && failure.monitored && failure.failures != 1;
}

class RehearsalText {
public:
    RehearsalText(const Cluster& cluster, const Rehearsal& rehearsal)
        : cluster_(cluster), rehearsal_(rehearsal) {}

    std::string write() {
        const std::span losses(rehearsal_.losses);
        for (std::size_t first = 0; first < losses.size(); first += columns_per_table)
            add_matrix(losses.subspan(first, std::min(columns_per_table, losses.size() - first)));
        add_failures();

        Rows unfenceable, stranded, traps;
        for (const Fault& fault : faults_of(cluster_, rehearsal_))
            if (fault.kind == Fault::Kind::stranded)
                stranded.push_back({fault.when, fault.subject, fault.reason});
            else
                unfenceable.push_back({fault.subject, fault.reason});
        for (const Trap& trap : rehearsal_.traps) traps.push_back({trap.text});
        if (std::ranges::any_of(rehearsal_.failures, may_hand_over_sooner))
            traps.push_back({std::string(promotion_scores_note)});
        add_section(text_, "Beware", traps);
        add_section(text_, "Cannot be fenced", unfenceable);
        add_section(text_, "Stranded", stranded);
        if (rehearsal_.passes()) add_paragraph(text_, "Nothing is stranded.");
        return text_;
    }

private:
    const std::string& id(int resource) const { return cluster_.configuration->resources[resource].id; }

    std::string brief(const Sites& sites) const {
        return sites.size() > 2 ? counted(sites.size(), "node") : joined(site_names(cluster_, sites));
    }

    std::string outcome(const Effect& effect) const {
        if (effect.kind == Kind::stranded) return "STRANDED";
        if (effect.kind == Kind::idle) return "stops";
        if (effect.kind == Kind::reduced) return "runs on fewer";
        if (effect.kind == Kind::moved) return "to " + brief(effect.arrivals);
        if (effect.arrivals.empty()) return "cut back";
        const bool in_place = std::ranges::all_of(effect.arrivals, [&](const Presence& site) {
            return std::ranges::any_of(rehearsal_.baseline[effect.resource], [&](const Presence& old) {
                return old.node == site.node && old.promoted == site.promoted;
            });
        });
        return in_place ? "restarted" : "dragged to " + brief(effect.arrivals);
    }

    void add_matrix(std::span<const Scenario> losses) {
        Row heading{"", "runs on"}, quorum{"quorum", rehearsal_.present.quorum ? "held" : "LOST"};
        std::map<int, Row> affected;
        for (const Scenario& loss : losses) {
            for (const Effect& effect : loss.effects) {
                Row& row = affected[effect.resource];
                if (row.empty()) row = {id(effect.resource), brief(rehearsal_.baseline[effect.resource])};
                row.resize(2 + losses.size(), ".");
                row[heading.size()] = outcome(effect);
            }
            heading.push_back("lose " + nodes_of(cluster_, loss));
            quorum.emplace_back(loss.quorum ? "kept" : "LOST");
        }
        Rows rows{heading, quorum};
        for (auto& [resource, row] : affected) rows.push_back(std::move(row));
        add_section(text_, "Node losses", rows);
    }

    void add_failures() {
        Rows rows;
        for (const Scenario& failure : rehearsal_.failures) {
            std::vector<std::string> effects;
            for (const Effect& effect : failure.effects)
                if (effect.resource == failure.resource)
                    effects.insert(effects.begin(), outcome(effect));
                else
                    effects.push_back(id(effect.resource) + " " + outcome(effect));
            rows.push_back({id(failure.resource), "on " + nodes_of(cluster_, failure),
                            !failure.monitored ? "UNNOTICED: no enabled monitor watches it"
                            : failure.failures == 0
                                ? "stays, however often it fails"
                                : formatted("after {}: {}", counted(failure.failures, "failure"),
                                            joined(effects, "; "))});
            if (may_hand_over_sooner(failure)) rows.back().back() += " (unless its agent hands over sooner)";
        }
        add_section(text_, "Resource failures", rows);
    }

    const Cluster& cluster_;
    const Rehearsal& rehearsal_;
    std::string text_;
};

}  // namespace

std::string as_text(const Cluster& cluster, const Rehearsal& rehearsal) {
    return RehearsalText(cluster, rehearsal).write();
}

}  // namespace sharedroot::policy
