#include "boot_arguments.h"

#include <map>

#include "cli/seconds.h"
#include "devices/entry.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

namespace sharedroot::reserve {
namespace {

constexpr std::string_view prefix = "rd.scsi_reserve";

std::vector<std::string> files_of_arguments(const Sysroot& sysroot) {
    std::vector<std::string> files;
    for (const std::string& name : sysroot.list("/etc/cmdline.d"))
        if (name.ends_with(".conf")) files.push_back("/etc/cmdline.d/" + name);
    files.insert(files.end(), {"/etc/cmdline", "/proc/cmdline"});
    return files;
}

/// As the kernel splits them: double quotes protect blanks, and nothing else is special.
std::vector<std::string> words_of(std::string_view text) {
    std::vector<std::string> words(1);
    bool quoted = false;
    for (const char c : text) {
        if (c == '"')
            quoted = !quoted;
        else if (quoted || blanks.find(c) == std::string_view::npos)
            words.back() += c;
        else
            words.emplace_back();
    }
    return words;
}

/// By what follows the prefix.
std::map<std::string, std::string> our_arguments(const Sysroot& sysroot) {
    std::map<std::string, std::string> values;
    for (const std::string& file : files_of_arguments(sysroot))
        for (const std::string& word :
             words_of(read_file_if_present(sysroot.outside(file), mebibyte).value_or(""))) {
            if (!word.starts_with(prefix)) continue;
            const auto equals = std::min(word.find('='), word.size());
            values[word.substr(prefix.size(), equals - prefix.size())] =
                word.substr(std::min(equals + 1, word.size()));
        }
    return values;
}

}  // namespace

BootArguments read_boot_arguments(const Sysroot& sysroot) {
    BootArguments arguments;
    for (const auto& [suffix, value] : our_arguments(sysroot)) {
        const std::string name = std::string(prefix) + suffix;
        if (suffix.empty()) {
            const auto enabled = value.empty() ? true : parse_boolean(value);
            if (!enabled) fail("{} must be 0 or 1, not '{}'", name, value);
            if (!*enabled) return {.enabled = false};
        } else if (suffix == ".node") {
            if (value.empty()) fail("{} names no node", name);
            arguments.node = value;
        } else if (suffix == ".devices") {
            if (devices::parse_entries({value, name}).empty()) fail("{} names no device", name);
            arguments.devices = value;
        } else if (suffix == ".wait") {
            arguments.wait = cli::parse_seconds(value, name);
        } else {
            arguments.warnings.push_back("unknown kernel argument " + name);
        }
    }
    return arguments;
}

}  // namespace sharedroot::reserve
