#include "request.h"

#include <map>

#include "cli/seconds.h"
#include "devices/entry.h"
#include "reporter.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::agent {
namespace {

Duration seconds(const CommandLine& line, std::string_view name) {
    const auto text = line.given(name);
    return text ? cli::parse_seconds(*text, name) : Duration{};
}

void check_devices(const std::string& list, Action action) {
    const auto entries = devices::parse_entries({list, "devices"});
    if (entries.empty()) fail("No devices found in '{}'", list);
    // The other actions compile an entry only if it is not the name of a device.
    if (action == Action::validate)
        for (const devices::Entry& entry : entries) compile(entry);
}

/// To fence_mpath the plug is a key, and the node's name comes beside it.
std::vector<membership::Victim> victims_of(const CommandLine& line, Action action, bool as_fence_mpath) {
    std::optional<Key> key;
    if (const std::string* text = line.find("key")) key = parse_key(*text);
    // The node that validate-all is given is a dummy.
    if (action == Action::validate || action == Action::monitor)
        return std::vector(key ? 1 : 0, membership::Victim{.key = key});
    const std::string name = line.given("nodename").value_or(""), plug = line.given("plug").value_or("");
    if (key) return {{name.empty() && !as_fence_mpath ? plug : name, key}};

    std::string list = as_fence_mpath || name.empty() ? plug : name;
    if (list.empty() && action == Action::on && !as_fence_mpath) list = line.given("local-node").value_or("");
    std::vector<membership::Victim> victims;
    const std::string separator = line.given("plug-separator").value_or(",");
    for (const auto subject : split(list, separator)) {
        if (as_fence_mpath) key = parse_key(subject);
        victims.push_back({as_fence_mpath ? name : std::string(trimmed(subject)), key});
    }
    if (victims.empty() && line.given("local-node"))
        fail(
            "nodename or key is required; dlm_controld leaves out the victim beside local_node, so write "
            "local_name there");
    if (victims.empty())
        fail("{} is required", as_fence_mpath ? "a key, as plug or key," : "nodename or key");
    if (action == Action::on && victims.size() > 1)
        fail("on registers this node alone, so it takes one node or key");
    return victims;
}

}  // namespace

Action action_of(const CommandLine& line) {
    const std::map<std::string, Action> actions = {{"on", Action::on},
                                                   {"enable", Action::on},
                                                   {"off", Action::off},
                                                   {"disable", Action::off},
                                                   {"status", Action::status},
                                                   {"monitor", Action::monitor},
                                                   {"metadata", Action::metadata},
                                                   {"meta-data", Action::metadata},
                                                   {"manpage", Action::metadata},
                                                   {"validate-all", Action::validate}};
    const bool unfence = is_set(line, "unfence");
    const std::string word = line.has("action") ? lower_case(trimmed(*line.find("action")))
                             : unfence          ? "on"
                                                : "off";
    if (!actions.contains(word)) fail("Unrecognised action '{}'", word);
    if (unfence && actions.at(word) != Action::on)
        fail("unfence and action '{}' ask for two different things", word);
    return actions.at(word);
}

Request parse_request(const CommandLine& line, const std::string& agent_name,
                      membership::Locations locations) {
    Request request{action_of(line),
                    {.locations = std::move(locations), .as_fence_mpath = agent_name == "fence_mpath"}};
    membership::Settings& settings = request.settings;
    settings.devices = line.given("devices");
    if (settings.devices) check_devices(*settings.devices, request.action);
    settings.caller = line.has("agent") ? membership::Caller::fenced : membership::Caller::cluster_manager;
    settings.local_node = line.given(line.given("local-name") ? "local-name" : "local-node");
    settings.dry_run = is_set(line, "dry-run");
    if (line.given("aptpl")) settings.aptpl = is_set(line, "aptpl");
    if (const auto scheme = line.given("key-value")) settings.key_value = cluster::parse_key_value(*scheme);
    // To the Python agent 0 means "never", but a cluster needs an answer.
    if (const auto timeout = seconds(line, "power-timeout"); timeout.count() > 0) settings.timeout = timeout;
    if (line.given("drain-wait")) settings.drain_wait = seconds(line, "drain-wait");
    request.delay = seconds(line, "delay");
    request.power_wait = seconds(line, "power-wait");
    request.victims = victims_of(line, request.action, settings.as_fence_mpath);
    if (request.action == Action::on) {
        const membership::Victim& us = request.victims.front();
        settings.own_key = us.key;
        if (!us.name.empty()) settings.unfenced_node = us.name;
    }
    return request;
}

}  // namespace sharedroot::agent
