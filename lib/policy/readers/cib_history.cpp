#include <tuple>

#include "policy/readers/cib.h"

namespace sharedroot::policy {
namespace {

using Status = Operation::Status;

/// Called for every attribute of every entry, so the common mismatch of lengths is tested in line.
[[gnu::always_inline]] inline bool is_named(std::string_view name, std::string_view dashed_name) {
    return name.size() == dashed_name.size() && name.front() == dashed_name.front() &&
           (name == dashed_name || dashed(name) == dashed_name);
}

Status status_numbered(std::int64_t number) {
    switch (number) {
        case -1: return Status::pending;
        case 0:
        case 4: return Status::done;  // "Error" only repeats what the code says, and old probes misuse it.
        case 1: return Status::cancelled;
        case 3: return Status::unsupported;
        case 7: return Status::not_installed;
        default: return Status::failed;
    }
}

/// The key is ACTION:TRANSITION:EXPECTED:UUID; older ones lack EXPECTED, and the oldest ACTION too.
void read_key(std::string_view key, Operation& operation) {
    std::string_view fields[3];
    int count = 0;
    for (std::size_t colon = 0; count < 3 && (colon = key.find(':')) != std::string_view::npos; ++count) {
        fields[count] = key.substr(0, colon);
        key.remove_prefix(colon + 1);
    }
    operation.transition = parse_integer<int>(fields[count > 1 ? 1 : 0]).value_or(0);
    operation.expected = parse_integer<int>(fields[2]).value_or(none);
}

/// Early Heartbeat wrote a member's id after those of its parents, as in "clone:member:0".
Reference subject_named(const Configuration& configuration, std::string_view name) {
    for (;;) {
        const Reference found = configuration.find(name);
        const std::size_t colon = name.find(':');
        if (found.resource != none || colon == std::string_view::npos ||
            !configuration.resource_ids.contains(name.substr(0, colon)))
            return found;
        name.remove_prefix(colon + 1);
    }
}

/// The tools that write reports put asterisks for a password.
bool is_masked(const Attributes& parameters) {
    return std::ranges::any_of(parameters, [](const auto& pair) { return pair.second.starts_with("****"); });
}

/// A pending entry has no call id. It is the latest, unless a later transition has a result.
void sort_for_replay(std::span<Operation> entries) {
    int last_call = 0;
    for (const Operation& entry : entries) last_call = std::max(last_call, entry.call);
    for (Operation& pending : entries) {
        if (pending.call >= 0) continue;
        pending.call = last_call;
        for (const Operation& other : entries)
            if (other.status != Status::pending && other.transition > pending.transition && other.call > 0)
                pending.call = std::min(pending.call, other.call - 1);
    }
    std::ranges::stable_sort(entries, {}, [](const Operation& entry) {
        return std::tuple(entry.call, entry.status == Status::pending, entry.when);
    });
}

}  // namespace

std::string agent_name(std::string_view agent_class, std::string_view provider, std::string_view type) {
    // Only OCF agents have providers, whatever an old file says.
    return formatted("{}:{}:{}", agent_class, agent_class == "ocf" ? provider : "", type);
}

int HistoryReader::intern(std::string_view name) {
    const auto [entry, added] = name_ids_.try_emplace(std::string(name), static_cast<int>(names_.size()));
    if (added) names_.push_back({entry->first});
    return entry->second;
}

/// Most of a real file goes through here, so the parsing of its numbers is inlined.
[[gnu::flatten]] Operation read_operation(const xml::Tag& tag, const std::string& file) {
    Operation operation{.line = tag.line};
    bool has_code = false;
    for (const xml::Attribute& field : tag.attributes) {
        const auto number = [&]<class Integer>(Integer& value) {
            const auto parsed = parse_integer<Integer>(field.value);
            if (!parsed)
                fail("{}:{}: {} is '{}'; expected a number", file, tag.line, field.name, field.value);
            value = *parsed;
        };
        if (field.name == "operation") {
            operation.verb = verb_named(field.value);
        } else if (field.name == "interval") {
            number(operation.interval);
        } else if (is_named(field.name, "call-id")) {
            number(operation.call);
        } else if (is_named(field.name, "rc-code")) {
            number(operation.code);
            has_code = true;
        } else if (is_named(field.name, "op-status")) {
            int status = 0;
            number(status);
            operation.status = status_numbered(status);
        } else if (is_named(field.name, "transition-key")) {
            read_key(field.value, operation);
        } else if (is_named(field.name, "last-rc-change")) {
            operation.when = parse_integer<std::uint32_t>(field.value).value_or(0);
        }
    }
    if (!has_code && operation.status == Status::done)
        fail("{}:{}: <lrm_rsc_op> has no rc-code", file, tag.line);

    return operation;
}

void HistoryReader::begin_resource(const xml::Tag& tag, const std::string& file) {
    const auto id = tag.find("id");
    if (!id) fail("{}:{}: <lrm_resource> has no id", file, tag.line);
    resource_ = intern(*id);
    agent_ = {};
    std::string_view lock;
    for (const xml::Attribute& field : tag.attributes) {
        if (field.name == "class") agent_.agent_class = field.value;
        if (field.name == "provider") agent_.provider = field.value;
        if (field.name == "type") agent_.type = field.value;
        if (field.name == "shutdown-lock") lock = field.value;
        if (field.name != "container") continue;
        const int container = intern(field.value);
        names_[resource_].container = container;
    }
    names_[resource_].connection |=
        agent_.type == std::string_view("remote") && agent_.provider == "pacemaker";
    if (const Time since = parse_integer<std::uint32_t>(lock).value_or(0))
        histories_[state_].locks.push_back({resource_, since, tag.line});
}

void HistoryReader::read(const xml::Tag& tag, const std::string& file) {
    if (tag.name == "lrm_resource") return begin_resource(tag, file);
    if (tag.name != "lrm_rsc_op") return;
    if (resource_ == none) fail("{}:{}: <lrm_rsc_op> is outside any <lrm_resource>", file, tag.line);
    Operation operation = read_operation(tag, file);
    if (operation.verb == Verb::other && tag.find("operation") == "notify") return;
    operation.subject = {resource_};
    if (operation.verb == Verb::migrate_to || operation.verb == Verb::migrate_from)
        if (const auto peer =
                tag.find(operation.verb == Verb::migrate_to ? "migrate_target" : "migrate_source"))
            operation.peer = intern(*peer);

    NodeHistory& history = histories_[state_];
    if (operation.leaves_it_running()) {
        const auto text = [&](std::string_view name) {
            const auto found = std::ranges::find_if(
                tag.attributes, [&](const xml::Attribute& field) { return is_named(field.name, name); });
            return found == tag.attributes.end() ? std::string() : std::string(found->value);
        };
        history.definitions.push_back(
            {history.operations.size(),
             agent_.type.empty() ? none
                                 : intern(agent_name(agent_.agent_class, agent_.provider, agent_.type)),
             {text("op-digest"), text("op-restart-digest"), text("op-force-restart"),
              text("op-secure-digest"), text("op-secure-params")}});
    }
    history.operations.push_back(operation);
}

void HistoryReader::add_orphans(Reading& reading, const std::vector<int>& states) {
    Configuration& configuration = reading.configuration;
    for (const int state : states)
        for (const Operation& operation : histories_[state].operations) {
            Name& name = names_[operation.subject.resource];
            if (name.resolved.resource == none) name.resolved = subject_named(configuration, name.text);
            if (name.resolved.resource != none) continue;
            name.resolved = {configuration.add({.id = std::string(name.text),
                                                .line = operation.line,
                                                .managed = {configuration.options.stop_orphans},
                                                .orphan = true})};
            if (!name.connection) continue;
            const int node = add_remote_node(reading, name.text, operation.line,
                                             name.container == none ? Node::Kind::remote : Node::Kind::guest);
            reading.cluster.nodes[node].connection = name.resolved.resource;
            configuration.resources[name.resolved.resource].remote_node = node;
        }
    for (const Name& name : names_)
        if (name.container != none && name.resolved.resource != none &&
            configuration.resources[name.resolved.resource].orphan)
            configuration.resources[name.resolved.resource].container =
                configuration.find(names_[name.container].text).resource;
}

void HistoryReader::mark_outdated(Reading& reading, NodeHistory& history, int node) const {
    for (const Recorded& recorded : history.definitions) {
        Operation& operation = history.operations[recorded.entry];
        Resource& resource = reading.configuration.resources[operation.subject.resource];
        Definition& definition = resource.definition;
        if (!recorded.digests.restart.empty()) definition.restart_parameters = recorded.digests.restart_names;
        if (definition.agent.empty()) continue;  // Its definition is not known, as with an orphan.
        if (operation.verb == Verb::promote && !reading.configuration.dialect.promotions_record_definition)
            continue;
        const DefinitionChange change = compare_digests(definition.parameters_on(node), recorded.digests);
        operation.outdated = change == DefinitionChange::restart ||
                             (change == DefinitionChange::reload && !definition.reloadable) ||
                             (recorded.agent != none && names_[recorded.agent].text != definition.agent);
        if (operation.outdated && resource.implicit && resource.bundle != none &&
            reading.configuration.dialect.bundles_differ)
            reading.warn(
                resource.line,
                formatted(
                    "Pacemaker 1 starts containers in another way, so only a later version may restart {}",
                    resource.id));
        if (change == DefinitionChange::private_only && !is_masked(definition.parameters))
            reading.warn(
                resource.line,
                formatted("a private parameter of {} is not the one that it was started with: unless "
                          "this file has been sanitised, the cluster will restart or reload it",
                          resource.id));
    }
}

void HistoryReader::deliver(Reading& reading, int state, int index) {
    const Configuration& configuration = reading.configuration;
    NodeHistory& history = histories_[state];
    Node& node = reading.cluster.nodes[index];
    for (ShutdownLock lock : history.locks) {
        lock.resource = configuration.find(names_[lock.resource].text).resource;
        if (lock.resource != none) node.locks.push_back(lock);
    }
    for (Operation& operation : history.operations) {
        operation.subject = names_[operation.subject.resource].resolved;
        if (operation.peer != none)
            operation.peer = find_node(reading.cluster.nodes, names_[operation.peer].text);
    }
    mark_outdated(reading, history, index);
    node.history = std::move(history.operations);
    // A group or clone has no agent: such entries are left from a primitive that once had its id.
    std::erase_if(node.history, [&](const Operation& operation) {
        return configuration.resources[operation.subject.resource].kind != Resource::Kind::primitive;
    });
    for (auto first = node.history.begin(); first != node.history.end();) {
        const auto last = std::find_if(first, node.history.end(), [&](const Operation& entry) {
            return entry.subject != first->subject;
        });
        if (last - first > 1) sort_for_replay({first, last});
        first = last;
    }
}

}  // namespace sharedroot::policy
