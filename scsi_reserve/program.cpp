#include "program.h"

#include <algorithm>

#include "commands.h"
#include "support/text.h"

namespace sharedroot::reserve {
namespace {

std::vector<Flag> flags() {
    std::vector<Flag> list = {
        {"node", 0, "NAME|ID", "Which node this is, where that cannot be found out"},
        {"devices", 0, "LIST", "Paths, patterns or LVM filters, in place of the configured ones"},
        {"key", 0, "HEX", "This node's key, in place of the derived one"},
        {"force", 0, "", "start, boot: undo a fence. evict: even a node's key. clear: do not ask"},
        {"boot", 0, "",
         "start: undo a fence, unless a LUN is mounted or SCSI_RESERVATION_REJOIN is manual. validate: for "
         "an initrd"},
        {"wait", 0, "SECONDS", "start: keep trying while a LUN or this node's identity is missing"},
        {"timeout", 0, "SECONDS", "Give up on disks that hang after this long (20)"},
        {"dry-run", 0, "", "Say what would be done, and change nothing"},
        {"json", 0, "", "Print JSON"},
        {"verbose", 'v', "", "Show each SCSI command and its result"},
    };
    for (const Flag& flag : cli::location_flags()) list.push_back(flag);
    list.push_back({"version", 'V', "", "Show the version and exit"});
    list.push_back({"help", 'h', "", "Show this help and exit"});
    return list;
}

std::string help() {
    std::vector<std::vector<std::string>> rows;
    for (const Command& command : commands())
        rows.push_back({"  " + command.name + ' ' + command.operand, command.help});
    return "Usage: scsi_reserve COMMAND [options]\n\nRegisters this node on the cluster's shared disks, so "
           "that it can "
           "write to them and be fenced.\n\nCommands:\n" +
           table(rows) + '\n' + describe_flags(flags());
}

const Command& command_of(const CommandLine& line) {
    std::vector<std::string> names;
    for (const Command& command : commands()) {
        names.push_back(command.name);
        if (line.words.empty() || command.name != line.words.front()) continue;
        const std::size_t most = command.operand.empty() ? 1 : 2,
                          least = command.operand.starts_with('[') ? 1 : most;
        if (line.words.size() < least || line.words.size() > most)
            fail("Usage: scsi_reserve {}", trimmed(command.name + ' ' + command.operand));
        return command;
    }
    fail("{}Usage: scsi_reserve {{{}}}; see --help",
         line.words.empty() ? "" : "unknown command '" + line.words.front() + "'. ", joined(names, "|"));
}

host::Settings settings_of(const CommandLine& line, cli::Machine& machine) {
    host::Settings settings{.dry_run = line.has("dry-run")};
    apply_locations(line, settings);
    if (const std::string* node = line.find("node")) settings.inputs.node = *node;
    if (const std::string* key = line.find("key")) settings.own_key = parse_key(*key);
    if (const std::string* timeout = line.find("timeout"))
        settings.timeout = host::parse_seconds(*timeout, "--timeout");
    if (const std::string* list = line.find("devices")) {
        // An empty variable in a script must not widen "clear" to every configured LUN.
        if (devices::parse_entries({*list, "--devices"}).empty()) fail("--devices names no device");
        settings.devices = *list;
    }
    settings.warn = [&machine](const std::string& text) {
        machine.err("scsi_reserve: warning: " + printable(text) + '\n');
    };
    settings.log = [&machine, sysroot = settings.sysroot](const std::string& text) {
        machine.log(sysroot, text);
    };
    if (line.has("verbose"))
        settings.trace = [&machine](const std::string& text) { machine.err(printable(text) + '\n'); };
    return settings;
}

}  // namespace

int run(const cli::Invocation& invocation, cli::Machine& machine) {
    try {
        const CommandLine line = parse_command_line(invocation.arguments, flags());
        Report report;
        if (line.has("help"))
            report.text = help();
        else if (line.has("version"))
            report.text = SHAREDROOT_VERSION "\n";
        else
            report = command_of(line).run({line, settings_of(line, machine), machine});
        machine.out(report.text);
        return report.status;
    } catch (const std::exception& error) {
        machine.err("scsi_reserve: " + printable(error.what()) + '\n');
        return 1;
    }
}

}  // namespace sharedroot::reserve
