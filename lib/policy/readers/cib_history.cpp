#include <tuple>

#include "policy/readers/cib.h"

namespace sharedroot::policy {
namespace {

using Status = Operation::Status;

bool is_named(std::string_view name, std::string_view dashed_name) {
    return std::ranges::equal(name, dashed_name,
                              [](char a, char b) { return a == b || (a == '_' && b == '-'); });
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

Verb verb_named(std::string_view name) {
    using enum Verb;
    constexpr std::pair<std::string_view, Verb> verbs[] = {
        {"monitor", monitor}, {"start", start},           {"stop", stop},
        {"promote", promote}, {"migrate_to", migrate_to}, {"migrate_from", migrate_from},
        {"demote", demote},   {"status", monitor}};
    for (const auto& [word, verb] : verbs)
        if (word == name) return verb;
    return other;
}

int HistoryReader::intern(std::string_view name) {
    const auto [entry, added] = name_ids_.try_emplace(std::string(name), static_cast<int>(names_.size()));
    if (added) names_.push_back(entry->first);
    return entry->second;
}

Operation HistoryReader::read_operation(const xml::Tag& tag, const std::string& file) {
    Operation operation{.subject = {resource_}, .line = tag.line};
    std::string_view source, target;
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
        } else if (field.name == "migrate_source") {
            source = field.value;
        } else if (field.name == "migrate_target") {
            target = field.value;
        }
    }
    if (!has_code && operation.status == Status::done)
        fail("{}:{}: <lrm_rsc_op> has no rc-code", file, tag.line);
    const std::string_view peer = operation.verb == Verb::migrate_to ? target : source;
    if (!peer.empty()) operation.peer = intern(peer);
    return operation;
}

void HistoryReader::read(const xml::Tag& tag, const std::string& file) {
    if (tag.name == "lrm_resource") {
        const auto id = tag.find("id");
        if (!id) fail("{}:{}: <lrm_resource> has no id", file, tag.line);
        resource_ = intern(*id);
        if (const Time since =
                parse_integer<std::uint32_t>(tag.find("shutdown-lock").value_or("")).value_or(0))
            locks_[state_].push_back({resource_, since, tag.line});
    } else if (tag.name == "lrm_rsc_op") {
        if (resource_ == none) fail("{}:{}: <lrm_rsc_op> is outside any <lrm_resource>", file, tag.line);
        const Operation operation = read_operation(tag, file);
        if (operation.verb != Verb::other || tag.find("operation") != "notify")
            operations_[state_].push_back(operation);
    }
}

void HistoryReader::deliver(Reading& reading, int state, Node& node, const Resource& orphan) {
    Configuration& configuration = reading.configuration;
    node.history = std::move(operations_[state]);
    for (ShutdownLock lock : locks_[state]) {
        lock.resource = configuration.find(names_[lock.resource]).resource;
        if (lock.resource != none) node.locks.push_back(lock);
    }
    resolved_.resize(names_.size());
    for (Operation& operation : node.history) {
        const std::string_view name = names_[operation.subject.resource];
        Reference& subject = resolved_[operation.subject.resource];
        if (subject.resource == none) subject = subject_named(configuration, name);
        if (subject.resource == none) {
            Resource added = orphan;
            added.id = name;
            added.line = operation.line;
            subject = {configuration.add(std::move(added))};
        }
        operation.subject = subject;
        if (operation.peer != none) operation.peer = find_node(reading.cluster.nodes, names_[operation.peer]);
    }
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
