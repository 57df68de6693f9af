#include <algorithm>

#include "cli/locations.h"
#include "options.h"

namespace sharedroot::agent {
namespace {

using enum Option::Type;

Option unused(const char* name, const char* value, Option::Type type, char letter = 0,
              const char* old_key = "") {
    return {
        {name, letter, value, "Accepted for the stock agents' sake; it has no effect"}, type, "", old_key};
}

Option hidden(Option option) {
    option.advertised = false;
    return option;
}

std::vector<Option> make_table() {
    std::vector<Option> table = {
        {{"action", 'o', "ACTION", "on, off, status, monitor, metadata, manpage or validate-all"},
         string,
         "off",
         "",
         true},
        {{"plug", 'n', "NODE",
          "The node to act on, by name, short name, altname or id; for fence_mpath, its key"},
         string,
         "",
         "port",
         true},
        hidden({{"nodename", 0, "NODE", "The node to act on; it overrides plug"}, string, "", "node"}),
        {{"key", 'k', "HEX", "The key to act on; beside a node's name, that node's other keys go too"}},
        {{"devices", 'd', "LIST", "Paths, patterns or LVM filters, separated by commas or blanks"}},
        {{"aptpl", 'a', "", "Keep registrations through the array's power cycles; aptpl=0 turns it off"},
         boolean,
         "1"},
        {{"key-value", 0, "id|hash", "Derive keys from a node's position in corosync.conf, or from its name"},
         string,
         "id"},
        {{"local-node", 0, "NODE", "Which node this is, where that cannot be found out"}},
        // dlm_controld names no victim if "node=" occurs anywhere in its arguments.
        hidden({{"local-name", 0, "NODE", "The same as local-node, for dlm.conf"}}),
        {{"delay", 'H', "SECONDS", "Wait before off, so that the other of two nodes wins a race"},
         second,
         "0"},
        {{"power-timeout", 0, "SECONDS", "Answer within this time, whatever hangs"}, second, "20"},
        {{"power-wait", 0, "SECONDS", "Wait after on or off"}, second, "0"},
        {{"drain-wait", 0, "SECONDS",
          "Where the array cannot abort the victim's last writes, wait this long for them"},
         second,
         "2"},
        {{"plug-separator", 0, "CHARACTERS", "What separates several nodes in plug"}, string, ","},
        hidden({{"dry-run", 'S', "", "Say what on or off would do, and change nothing"},
                boolean,
                "",
                "simulate"}),
        hidden({{"unfence", 'u', "", "The same as action on"}, boolean}),
        {{"logfile", 'f', "FILE", "Write all output to this file instead, replacing it"}},
        {{"debug-file", 'D', "FILE", "Append each SCSI command and its result to this file"},
         string,
         "",
         "debug"},
        {{"verbose", 'v', "", "Show each SCSI command and its result"}, boolean},
        {{"verbose-level", 0, "LEVEL", "Above 0, the same as verbose"}, integer},
        {{"quiet", 'q', "", "Write no warnings or errors to standard error"}, boolean},
        {{"suppress-errors", 0, "", "The same as quiet"}, boolean, "", "suppress-errors"},
        {{"version", 'V', "", "Show the version and exit"}, boolean},
        {{"help", 'h', "", "Show this help and exit"}, boolean},
        {{"store-path", 0, "DIR", "Where fence_mpath keeps mpath.devices"}, string, "/var/run/cluster"},
    };
    for (const Flag& flag : cli::location_flags()) table.push_back({flag});
    Option& cluster_conf = *std::ranges::find(table, "cluster_conf", &Option::key);
    cluster_conf.flag.letter = 'c';
    cluster_conf.old_key = "clusterconf";
    table.insert(table.end(), {
                                  unused("readonly", "", boolean),
                                  unused("disable-timeout", "BOOLEAN", string),
                                  unused("shell-timeout", "SECONDS", second),
                                  unused("login-timeout", "SECONDS", second),
                                  unused("stonith-status-sleep", "SECONDS", second),
                                  unused("retry-on", "COUNT", integer),
                                  unused("mpath-register-method", "METHOD", string),
                                  unused("corosync-cmap-path", "PATH", string, 'Z'),
                                  unused("sg_persist-path", "PATH", string, 'X'),
                                  unused("sg_turs-path", "PATH", string, 'I'),
                                  unused("vgs-path", "PATH", string, 'J'),
                                  unused("mpathpersist-path", "PATH", string),
                                  unused("use-sudo", "", boolean, 0, "sudo"),
                                  unused("sudo-path", "PATH", string),
                              });
    return table;
}

}  // namespace

const std::vector<Option>& options() {
    static const std::vector<Option> table = make_table();
    return table;
}

}  // namespace sharedroot::agent
