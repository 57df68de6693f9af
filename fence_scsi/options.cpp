#include "options.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::agent {
namespace {

std::string with_underscores(std::string_view name) {
    std::string key(name);
    std::ranges::replace(key, '-', '_');
    return key;
}

/// What the callers add to the administrator's settings.
bool is_callers_own(const std::string& key) {
    return key == "fail_time" || key == "name" || key == "nodeid" || key.starts_with("pcmk_") ||
           key.starts_with("crm_") || key == "provides";
}

std::string checked_value(const Option& option, std::string_view value, int line) {
    if (value.size() >= 2 && value.front() == '"' && value.back() == '"')
        value = value.substr(1, value.size() - 2);
    if (option.type != Option::Type::boolean) return std::string(value);
    const auto yes = parse_boolean(value);
    if (!yes && !value.empty())
        fail("standard input:{}: {}='{}' is neither yes nor no", line, option.key(), value);
    return !yes ? "" : *yes ? "1" : "0";
}

}  // namespace

std::string Option::key() const {
    return with_underscores(flag.name);
}

std::vector<Flag> flags() {
    std::vector<Flag> list;
    for (const Option& option : options()) list.push_back(option.flag);
    return list;
}

CommandLine read_arguments(const std::vector<std::string>& arguments) {
    CommandLine line = parse_command_line(arguments, flags());
    if (!line.words.empty()) fail("unexpected argument '{}'; see --help", line.words.front());
    return line;
}

CommandLine read_stdin(std::string_view text, std::vector<std::string>& warnings) {
    if (text.find('\0') != std::string_view::npos)
        fail("standard input: holds NUL bytes; send plain UTF-8 text");
    CommandLine current, older;
    int number = 0;
    for (const std::string_view raw : lines_of(without_bom(text))) {
        const std::string_view line = trimmed(raw);
        ++number;
        if (line.empty() || line.starts_with('#')) continue;
        const auto equals = std::min(line.find('='), line.size());
        const std::string key = with_underscores(lower_case(trimmed(line.substr(0, equals))));
        const std::string_view value = equals < line.size() ? trimmed(line.substr(equals + 1)) : "";
        const auto option = std::ranges::find_if(options(), [&](const Option& row) {
            return key == row.key() || (!key.empty() && key == row.old_key);
        });
        if (option != options().end())
            (key == option->key() ? current : older)
                .flags.emplace_back(option->flag.name, checked_value(*option, value, number));
        else if (key == "agent")
            current.flags.emplace_back(key, value);
        else if (equals == line.size())
            fail("standard input:{}: expected name=value", number);
        else if (!is_callers_own(key))
            warnings.push_back(formatted("standard input:{}: ignoring unknown option '{}'", number, key));
    }
    // Pacemaker adds the node's name as port, or since 3.0.1 as plug. What is configured under the other
    // wins.
    if (older.given("plug") && current.given("plug") == current.given("nodename"))
        std::erase_if(current.flags, [](const auto& flag) { return flag.first == "plug"; });
    current.flags.insert(current.flags.begin(), older.flags.begin(), older.flags.end());
    return current;
}

}  // namespace sharedroot::agent
