#include "program.h"

#include <algorithm>

#include "cli/locations.h"
#include "cli/seconds.h"
#include "cli/table.h"
#include "commands.h"
#include "devices/entry.h"
#include "support/error.h"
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
         "start: undo a fence, unless a LUN is in use or SCSI_RESERVATION_REJOIN is manual. validate: for "
         "an initrd"},
        {"take-over", 0, "", "start: another host that holds this node's key is gone; remove its entries"},
        {"trust-files", 0, "",
         "reload: every node has the name, id and key that the files give it; forget what this boot has "
         "seen"},
        {"wait", 0, "SECONDS",
         "start: keep trying while a LUN or this node's identity is missing, or its key is not free. drill: "
         "wait this long for the other node (60)"},
        {"peer", 0, "", "drill: with a second node, in place of two of this node's paths"},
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
           cli::table(rows) + '\n' + describe_flags(flags());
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

membership::Settings settings_of(const CommandLine& line) {
    membership::Settings settings{.locations = cli::locations_of(line), .dry_run = line.has("dry-run")};
    if (const std::string* node = line.find("node")) settings.local_node = *node;
    if (const std::string* key = line.find("key")) settings.own_key = parse_key(*key);
    if (const std::string* timeout = line.find("timeout"))
        settings.timeout = cli::parse_seconds(*timeout, "--timeout");
    if (const std::string* list = line.find("devices")) {
        // An empty variable in a script must not widen "clear" to every configured LUN.
        if (devices::parse_entries({*list, "--devices"}).empty()) fail("--devices names no device");
        settings.devices = *list;
    }
    return settings;
}

membership::Log log_of(const CommandLine& line, const Sysroot& sysroot, cli::Machine& machine) {
    membership::Log log;
    log.warn = [&machine](const std::string& text) {
        machine.err("scsi_reserve: warning: " + printable(text) + '\n');
    };
    log.change = [&machine, sysroot](const std::string& text) { machine.log(sysroot, text); };
    if (line.has("verbose"))
        log.trace = [&machine](const std::string& text) { machine.err(printable(text) + '\n'); };
    return log;
}

Report run_command(const CommandLine& line, cli::Machine& machine) {
    const Command& command = command_of(line);
    const membership::Settings settings = settings_of(line);
    // These are the ways out of a failed fence, so the root may be frozen.
    if (command.name == "evict" || command.name == "forget") machine.never_block(settings.locations.guard);
    return command.run({line, settings, log_of(line, settings.locations.sysroot, machine), machine});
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
            report = run_command(line, machine);
        machine.out(report.text);
        return report.status;
    } catch (const std::exception& error) {
        machine.err("scsi_reserve: " + printable(error.what()) + '\n');
        return 1;
    }
}

}  // namespace sharedroot::reserve
