#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/table.h"
#include "membership/attribution.h"
#include "membership/reading.h"
#include "report.h"
#include "scsi/wire.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::reserve {
namespace {

using fencing::LunState;

constexpr int exit_not_started = 3;

/// A node, or a key that belongs to none.
struct Column {
    std::string title;
    KeySet keys;
    bool is_node = true;

    std::size_t paths(const LunState& state) const {
        std::size_t count = 0;
        for (const Key key : keys) count += state.count(key);
        return count;
    }

    bool holds(const LunState& state) const {
        if (!state.reservation) return false;
        return held_by_all(state.reservation->type) ? paths(state) > 0
                                                    : keys.contains(state.reservation->holder);
    }
};

/// A key that may be several nodes' gets a column of its own.
std::vector<Column> columns_of(const membership::Facts& facts, const fencing::Survey& states,
                               const membership::Self& self) {
    const membership::Roster roster = roster_of(facts, facts.known_nodes, self);
    const membership::Attribution attribution = attribute(roster, membership::entries_in(states));
    std::vector<Column> columns;
    if (facts.cluster)
        for (const cluster::Node& node : facts.cluster->nodes) columns.push_back({node.name});
    const std::size_t members = columns.size();
    for (const Key key : fencing::keys_in(states)) {
        const membership::Parties owners = attribution.owners_of(key);
        if (owners.size() == 1 && *owners.begin() < members)
            columns[*owners.begin()].keys.insert(key);
        else
            columns.push_back({hex(key), {key}, false});
    }
    return columns;
}

struct Standing {
    std::string state, explanation;
    int status = 0;
};

std::size_t own_entries(const LunState& state, const membership::Self& self) {
    if (state.holders.empty()) return state.count(*self.key);
    return static_cast<std::size_t>(
        std::ranges::count_if(state.holders, [&](const reservation::Registration& entry) {
            return entry.key == self.key && self.initiators.contains(entry.initiator);
        }));
}

Standing standing_of(const membership::Facts& facts, const fencing::Survey& states,
                     const membership::Self& self) {
    if (!facts.has_started() || !self.key)
        return {"not started", "has not started in this boot", exit_not_started};
    fencing::Problems problems;
    bool anywhere = false, all_read = true;
    for (const LunState& state : states) {
        anywhere |= self.holds(state, *self.key);
        all_read &= state.unreadable.empty();
        if (!state.unreadable.empty())
            problems.add(*state.lun, state.unreadable);
        else if (state.discord)
            problems.add(*state.lun, state.discord->cause);
        else if (own_entries(state, self) < state.entries_needed())
            problems.add(*state.lun, formatted("registered on {} of {}", own_entries(state, self),
                                               counted(state.live_paths.size(), "live path")));
        else if (!state.fences())
            problems.add(*state.lun, reservation_fault(state));
    }
    if (problems.empty()) return {"registered", "is registered on every LUN"};
    if (!anywhere && all_read) return {"fenced", "has been fenced: no LUN lists its key", 1};
    return {"partial", "is only partly protected: " + problems.text(), 1};
}

std::vector<std::string> row_of(const LunState& state, const std::vector<Column>& columns) {
    const bool read = state.unreadable.empty();
    std::vector<std::string> row = {state.lun->wwid, state.lun->name,
                                    formatted("{}/{}", state.live_paths.size(), state.lun->paths.size()),
                                    !read ? "?"
                                    : state.reservation
                                        ? std::to_string(scsi::number_of(state.reservation->type))
                                        : "none"};
    for (const Column& column : columns) {
        const std::size_t paths = column.paths(state);
        row.push_back(!read        ? "?"
                      : paths == 0 ? "-"
                                   : std::to_string(paths) + (column.holds(state) ? "*" : ""));
    }
    return row;
}

nlohmann::json json_of(const LunState& state, const std::vector<Column>& columns) {
    nlohmann::json lun = {{"wwid", state.lun->wwid},
                          {"name", state.lun->name},
                          {"live_paths", state.live_paths.size()},
                          {"dead_paths", state.dead_paths}};
    if (!state.unreadable.empty()) {
        lun["error"] = state.unreadable;
        return lun;
    }
    lun["reservation_type"] = nullptr;
    if (state.reservation) lun["reservation_type"] = scsi::number_of(state.reservation->type);
    auto& registrants = lun["registrants"] = nlohmann::json::array();
    for (const Column& column : columns)
        for (const Key key : state.listed(column.keys))
            registrants.push_back({{"node", column.is_node ? nlohmann::json(column.title) : nlohmann::json()},
                                   {"key", hex(key)},
                                   {"paths", state.count(key)},
                                   {"holder", Column{{}, {key}}.holds(state)}});
    return lun;
}

}  // namespace

Report show_status(membership::Context& context, bool json) {
    const membership::Facts facts = read_facts(context, membership::Root::usable, membership::Luns::own);
    facts.record_fault.throw_if_any();
    require_configuration(facts, facts.has_started() || facts.settings.own_key);
    facts.disks.own.fault.throw_if_any();
    const fencing::Survey states = survey_holders(context, facts, facts.disks.list(facts.disks.own.selection),
                                                  fencing::Reach::every_path);
    const membership::Self self = identify(facts, states);
    const std::optional<Key> key = self.key;
    const std::vector<Column> columns = columns_of(facts, states, self);
    const Standing standing = standing_of(facts, states, self);

    if (json) {
        auto luns = nlohmann::json::array();
        for (const LunState& state : states) luns.push_back(json_of(state, columns));
        return as_json({{"state", standing.state},
                        {"key", key ? nlohmann::json(hex(*key)) : nlohmann::json()},
                        {"luns", luns}},
                       standing.status);
    }
    std::vector<std::vector<std::string>> rows = {{"LUN", "DEVICE", "PATHS", "TYPE"}};
    for (const Column& column : columns) rows.front().push_back(column.title);
    for (const LunState& state : states) rows.push_back(row_of(state, columns));
    const std::string subject = key ? "This node, " + facts.describe(*key) + "," : "This node";
    return {formatted("{}\nUnder each node: its registered paths; * holds the reservation.\n{}.\n",
                      cli::table(rows), printable(subject + ' ' + standing.explanation)),
            standing.status};
}

}  // namespace sharedroot::reserve
