#include <span>

#include "policy/reports/answers.h"
#include "policy/reports/table.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

using Kind = Effect::Kind;

constexpr std::size_t columns_per_table = 6;

class RehearsalText {
public:
    RehearsalText(const Cluster& cluster, const Rehearsal& rehearsal)
        : cluster_(cluster), rehearsal_(rehearsal) {}

    std::string write() {
        const std::span losses(rehearsal_.losses);
        for (std::size_t first = 0; first < losses.size(); first += columns_per_table)
            add_matrix(losses.subspan(first, std::min(columns_per_table, losses.size() - first)));
        add_failures();

        note_stranded("as things stand", rehearsal_.present);
        for (const Scenario& loss : losses) note_stranded("without " + nodes_of(loss), loss);
        for (const Scenario& failure : rehearsal_.failures)
            note_stranded(formatted("when {} fails", id(failure.resource)), failure);
        add_section(text_, "Stranded", stranded_);
        if (stranded_.empty()) add_paragraph(text_, "Nothing is stranded.");
        return text_;
    }

private:
    const std::string& id(int resource) const { return cluster_.configuration->resources[resource].id; }

    std::string nodes_of(const Scenario& scenario) const {
        std::vector<std::string_view> names;
        names.reserve(scenario.nodes.size());
        for (const int node : scenario.nodes) names.push_back(cluster_.nodes[node].name);
        return joined(names, "+");
    }

    std::string brief(const Sites& sites) const {
        return sites.size() > 2 ? counted(sites.size(), "node") : joined(site_names(cluster_, sites));
    }

    std::string outcome(const Effect& effect) const {
        if (effect.kind == Kind::stranded) return "STRANDED";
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
            heading.push_back("lose " + nodes_of(loss));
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
            rows.push_back({id(failure.resource), "on " + nodes_of(failure),
                            failure.failures == 0
                                ? "stays, however often it fails"
                                : formatted("after {}: {}", counted(failure.failures, "failure"),
                                            joined(effects, "; "))});
        }
        add_section(text_, "Resource failures", rows);
    }

    void note_stranded(const std::string& when, const Scenario& scenario) {
        for (const Effect& effect : scenario.effects)
            if (effect.kind == Kind::stranded)
                stranded_.push_back({when, id(effect.resource), effect.reason});
    }

    const Cluster& cluster_;
    const Rehearsal& rehearsal_;
    std::string text_;
    Rows stranded_;
};

}  // namespace

std::string as_text(const Cluster& cluster, const Rehearsal& rehearsal) {
    return RehearsalText(cluster, rehearsal).write();
}

}  // namespace sharedroot::policy
