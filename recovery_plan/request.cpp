#include "request.h"

#include "policy/readers/files.h"

#include "support/error.h"

#include "support/text.h"

namespace sharedroot::policy::program {
namespace {

Cluster supposing(Cluster cluster, const WhatIfs& what_ifs) {
    suppose(cluster, what_ifs);
    return cluster;
}

}  // namespace

std::string Request::value(std::string_view flag, const std::string& fallback) const {
    return line.has(flag) ? *line.find(flag) : fallback;
}

int Request::number(std::string_view flag, int fallback, int least, int most) const {
    const auto parsed = parse_integer<int>(value(flag, std::to_string(fallback)));
    if (!parsed || *parsed < least || *parsed > most)
        fail("--{} is '{}'; expected a number from {} to {}", flag, value(flag), least, most);
    return *parsed;
}

ReadOptions Request::read_options() const {
    // A script is never written from nodes that merely have not been seen.
    ReadOptions options{
        .status_file = value("status"),
        .corosync_file = value("corosync-conf"),
        .literal_status = line.has("native") && line.words.front() == "plan" && format() != "commands"};
    if (line.has("now")) {
        options.now = parse_time(value("now"));
        if (!options.now) fail("--now is '{}'; expected a date such as 2024-05-01T09:30:00Z", value("now"));
    }
    for (const auto& [flag, text] : line.flags) {
        if (flag != "option") continue;
        const std::size_t equals = text.find('=');
        if (equals == std::string::npos) fail("--option {}: expected NAME=VALUE", text);
        options.overrides[text.substr(0, equals)] = text.substr(equals + 1);
    }
    return options;
}

WhatIfs Request::what_ifs() const {
    WhatIfs given = line.flags;
    std::erase_if(given, [](const auto& flag) { return !is_what_if(flag.first); });
    return given;
}

Cluster Request::read() const {
    return supposing(read_cluster(file(), read_options()), what_ifs());
}

Cluster Request::read(std::string_view bytes) const {
    return supposing(read_cluster_text(bytes, name_of_input(file()), read_options()), what_ifs());
}

std::string Request::read_bytes() const {
    return read_cluster_source(file());
}

void Request::complain(std::string_view text) const {
    machine.err(formatted("recovery_plan: {}\n", printable(text)));
}

void Request::warn(const std::vector<std::string>& warnings) const {
    for (const std::string& warning : warnings) complain("warning: " + warning);
}

}  // namespace sharedroot::policy::program
