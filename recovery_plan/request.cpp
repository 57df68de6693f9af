#include "request.h"

#include <unistd.h>

#include "policy/model/limits.h"
#include "policy/readers/read.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

namespace sharedroot::policy::program {
namespace {

ReadOptions read_options(const Request& request) {
    ReadOptions options{.status_file = request.value("status")};
    if (request.line.has("now")) {
        options.now = parse_time(request.value("now"));
        if (!options.now)
            fail("--now is '{}'; expected a date such as 2024-05-01T09:30:00Z", request.value("now"));
    }
    return options;
}

Cluster supposing(Cluster cluster, const WhatIfs& what_ifs) {
    suppose(cluster, what_ifs);
    return cluster;
}

std::string name_of_input(const std::string& file) {
    return file == "-" ? "<stdin>" : file;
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

WhatIfs Request::what_ifs() const {
    const auto all = [&](std::string_view name) {
        std::vector<std::string> values;
        for (const auto& [flag, text] : line.flags)
            if (flag == name) values.push_back(text);
        return values;
    };
    return {all("lose"), all("standby"), all("attr"), all("fail")};
}

Cluster Request::read() const {
    return supposing(read_cluster(file(), read_options(*this)), what_ifs());
}

Cluster Request::read(std::string_view bytes) const {
    return supposing(read_cluster_text(bytes, name_of_input(file()), read_options(*this)), what_ifs());
}

std::string Request::read_bytes() const {
    constexpr std::size_t limit = limits::file_mebibytes * mebibyte;
    return file() == "-" ? read_all(STDIN_FILENO, name_of_input(file()), limit) : read_file(file(), limit);
}

void Request::complain(std::string_view text) const {
    machine.err(formatted("recovery_plan: {}\n", printable(text)));
}

void Request::warn(const std::vector<std::string>& warnings) const {
    for (const std::string& warning : warnings) complain("warning: " + warning);
}

}  // namespace sharedroot::policy::program
