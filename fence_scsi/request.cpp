#include "request.h"

#include <map>

#include "devices/entry.h"
#include "reporter.h"
#include "support/text.h"

namespace sharedroot::agent {
namespace {

std::optional<std::string> given(const CommandLine& line, std::string_view name) {
    const std::string* value = line.find(name);
    return value && !trimmed(*value).empty() ? std::optional(std::string(trimmed(*value))) : std::nullopt;
}

scsi::Duration seconds(const CommandLine& line, std::string_view name) {
    const auto text = given(line, name);
    return text ? host::parse_seconds(*text, name) : scsi::Duration{};
}

void check_devices(const std::string& list, Action action) {
    const auto entries = devices::parse_entries({list, "devices"});
    if (entries.empty()) fail("No devices found in '{}'", list);
    // The other actions compile an entry only if it is not the name of a device.
    if (action == Action::validate)
        for (const devices::Entry& entry : entries) compile(entry);
}

void read_subjects(const CommandLine& line, bool as_fence_mpath, Request& request) {
    if (const std::string* key = line.find("key")) request.keys = {parse_key(*key)};
    // The node that validate-all is given is a dummy.
    if (request.action == Action::validate || request.action == Action::monitor) return;
    auto subjects = as_fence_mpath ? std::nullopt : given(line, "nodename");
    if (!subjects) subjects = given(line, "plug");
    if (!request.keys.empty()) {
        if (!as_fence_mpath) request.overridden_node = subjects.value_or("");
        return;
    }
    if (!subjects && request.action == Action::on && !as_fence_mpath) subjects = given(line, "local-node");
    const std::string list = subjects.value_or("");
    for (const auto subject : split(list, given(line, "plug-separator").value_or(","))) {
        if (as_fence_mpath)
            request.keys.push_back(parse_key(subject));
        else
            request.nodes.emplace_back(trimmed(subject));
    }
    if (request.keys.empty() && request.nodes.empty())
        fail("{} is required", as_fence_mpath ? "a key, as plug or key," : "nodename or key");
    if (request.action == Action::on && request.keys.size() + request.nodes.size() > 1)
        fail("on registers this node alone, so it takes one node or key");
}

}  // namespace

Action action_of(const CommandLine& line) {
    if (is_set(line, "unfence")) return Action::on;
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
    const std::string word = line.has("action") ? lower_case(trimmed(*line.find("action"))) : "off";
    if (!actions.contains(word)) fail("Unrecognised action '{}'", word);
    return actions.at(word);
}

Request parse_request(const CommandLine& line, host::Settings& settings) {
    Request request{.action = action_of(line)};
    settings.devices = given(line, "devices");
    if (settings.devices) check_devices(*settings.devices, request.action);
    settings.called_by_fenced = line.has("agent");
    settings.inputs.node = given(line, "local-node");
    settings.mpath_store = given(line, "store-path");
    settings.dry_run = is_set(line, "dry-run");
    if (given(line, "aptpl")) settings.aptpl = is_set(line, "aptpl");
    if (const auto scheme = given(line, "key-value"))
        settings.inputs.key_value = cluster::parse_key_value(*scheme);
    // To the Python agent 0 means "never", but a cluster needs an answer.
    if (const auto timeout = seconds(line, "power-timeout"); timeout.count() > 0) settings.timeout = timeout;
    request.delay = seconds(line, "delay");
    request.power_wait = seconds(line, "power-wait");
    read_subjects(line, settings.as_fence_mpath, request);
    return request;
}

}  // namespace sharedroot::agent
