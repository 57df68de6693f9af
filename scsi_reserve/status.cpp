#include <algorithm>
#include <nlohmann/json.hpp>

#include "report.h"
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

std::vector<Column> columns_of(host::Host& host, const fencing::Survey& states, Key own) {
    std::vector<Column> columns;
    KeySet strangers = fencing::keys_in(states);
    const auto* configuration = host.configuration_if_usable();
    if (configuration && configuration->cluster)
        for (const cluster::Node& node : configuration->cluster->nodes) {
            Column& column = columns.emplace_back(Column{node.name, with_trial_keys(node.keys)});
            if (node.name == configuration->local_node && !owner_of(*configuration->cluster, own))
                column.keys.insert(own);
            for (const Key key : column.keys) strangers.erase(key);
        }
    for (const Key key : strangers) columns.push_back({hex(key), {key}, false});
    return columns;
}

struct Verdict {
    std::string state, explanation;
    int status = 0;
};

Verdict verdict_of(host::Host& host, const fencing::Survey& states, Key key) {
    if (!host.record().key && !host.stock_state())
        return {"not started", "has not started in this boot", exit_not_started};
    fencing::Problems problems;
    bool anywhere = false, all_read = true;
    for (const LunState& state : states) {
        anywhere |= state.lists(key);
        all_read &= state.unreadable.empty();
        if (!state.unreadable.empty())
            problems.add(*state.lun, state.unreadable);
        else if (state.count(key) < state.live_paths.size())
            problems.add(*state.lun, formatted("registered on {} of {}", state.count(key),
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
                                        ? std::to_string(static_cast<int>(state.reservation->type))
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
    if (state.reservation) lun["reservation_type"] = static_cast<int>(state.reservation->type);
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

Report show_status(host::Host& host, bool json) {
    const host::Targets targets = luns_in_scope(host);
    const fencing::Survey states = fencing::survey(host.io(), targets.list(), fencing::Reach::every_path);
    std::optional<Key> key;
    try {
        key = host.own_key(states);
    } catch (const NotYet&) {
        // A machine that is no node has not started, and can still show the table.
    }
    const std::vector<Column> columns = columns_of(host, states, key.value_or(Key{}));
    const Verdict verdict = verdict_of(host, states, key.value_or(Key{}));

    if (json) {
        auto luns = nlohmann::json::array();
        for (const LunState& state : states) luns.push_back(json_of(state, columns));
        return as_json({{"state", verdict.state},
                        {"key", key ? nlohmann::json(hex(*key)) : nlohmann::json()},
                        {"luns", luns}},
                       verdict.status);
    }
    std::vector<std::vector<std::string>> rows = {{"LUN", "DEVICE", "PATHS", "TYPE"}};
    for (const Column& column : columns) rows.front().push_back(column.title);
    for (const LunState& state : states) rows.push_back(row_of(state, columns));
    const std::string subject = key ? "This node, " + host.describe(*key) + "," : "This node";
    return {formatted("{}\nUnder each node: its registered paths; * holds the reservation.\n{}.\n",
                      table(rows), printable(subject + ' ' + verdict.explanation)),
            verdict.status};
}

}  // namespace sharedroot::reserve
