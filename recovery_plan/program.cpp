#include "program.h"

#include "cli/locations.h"
#include "request.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::policy::program {
namespace {

struct Command {
    std::string_view name, operands, summary;
    int (*run)(const Request&);
    std::vector<std::string_view> formats;
    std::vector<Flag> flags;
};

std::vector<Flag> common_flags() {
    return {
        {"lose", 0, "NODE", "what if this node dropped out?"},
        {"join", 0, "NODE", "what if this node came back, or out of standby?"},
        {"standby", 0, "NODE", "what if this node were on standby?"},
        {"fail", 0, "RESOURCE@NODE[:TIMES]", "what if this resource failed there?"},
        {"fail-start", 0, "RESOURCE@NODE", "what if its start failed there?"},
        {"fail-stop", 0, "RESOURCE@NODE", "what if its stop failed there?"},
        {"attr", 0, "NODE:NAME=VALUE", "what if this node had this attribute?"},
        {"option", 0, "NAME=VALUE", "what if a CIB had this cluster option or resource default?"},
        {"grant", 0, "TICKET", "what if this site held the ticket?"},
        {"revoke", 0, "TICKET", "what if it lost the ticket?"},
        {"quorum", 0, "yes|no", "what if it had quorum, or not, whatever the votes?"},
        {"corosync-conf", 0, "FILE", "count the votes of a CIB's nodes from this file"},
        {"format", 0, "FORMAT",
         "text (the default) or json; for plan also dot or commands, for tune also cib"},
        {"status", 0, "FILE", "the output of clustat -x, for a cluster.conf"},
        {"now", 0, "ISO-DATE", "the time for date rules and failure timeouts"},
        {"native", 0, "", "predict what the input's own resource manager would do"},
        {"best", 0, "", "use our own search; the default except for rehearse, diff and history"},
        {"help", 'h', "", "show this help"},
        {"version", 'V', "", "show the version"},
    };
}

std::vector<Flag> plan_flags() {
    std::vector<Flag> flags{{"check-storage", 0, "", "read the LUNs to see which nodes are fenced"},
                            {"devices", 0, "LIST", "read these LUNs, not the configured ones"}};
    for (Flag& flag : cli::location_flags())
        if (flag.name != "corosync-conf") flags.push_back(std::move(flag));
    return flags;
}

/// Both generations of crm_failcount.
std::vector<Flag> failcount_flags() {
    return {
        {"resource", 'r', "ID", "the resource, group or clone"},
        {"node", 'N', "NODE", "the node; by default, this host"},
        {"query", 'G', "", "print the count (the default)"},
        {"delete", 'D', "", "reset the count"},
        {"attr-value", 'v', "COUNT", "set the count"},
        {"quiet", 'q', "", "print only the value"},
        {"operation", 'n', "NAME", "only the failures of this operation"},
        {"interval", 'I', "TIME", "and of this interval; seconds if bare"},
        {"resource-id", 0, "ID", "the same as --resource"},
        {"node-uname", 'U', "NODE", "the same as --node"},
        {"uname", 0, "NODE", "the same as --node"},
        {"get-value", 0, "", "the same as --query"},
        {"delete-attr", 0, "", "the same as --delete"},
        {"silent", 'Q', "", "the same as --quiet"},
    };
}

std::vector<Command> list_commands() {
    const std::vector<std::string_view> usual{"text", "json"};
    const std::vector<Flag> rehearsal_flags{
        {"depth", 0, "1|2", "with 2, lose each pair of nodes too"},
        {"only", 0, "nodes|resources", "leave out the other kind of failure"}};
    return {
        {"plan",
         "FILE",
         "where does everything go, and in which order of actions?",
         run_plan,
         {"text", "json", "dot", "commands"},
         plan_flags()},
        {"explain", "FILE RESOURCE", "why here, why stopped, and what would run it?", run_explain, usual},
        {"rehearse", "FILE", "what does each node loss and resource failure move or strand?", run_rehearse,
         usual, rehearsal_flags},
        {"diff", "OLD NEW", "what will this change restart, and which failover does it break?", run_diff,
         usual, rehearsal_flags},
        {"history", "FOLDER [RESOURCE]", "from the scheduler's saved inputs: what moved, when, and why?",
         run_history, usual},
        {"failures", "FILE RESOURCE", "after how many failures does it move, and stop for good?",
         run_failures, usual},
        {"tune",
         "FILE GROUP",
         "which rules make it fail over on the Nth failure and follow pingd?",
         run_tune,
         {"text", "json", "cib"},
         {{"prefer", 0, "NODE", "the preferred node (required)"},
          {"failures", 0, "N", "fail over on the Nth failure (3)"},
          {"per-member", 0, "", "count each member's failures apart"},
          {"ping", 0, "ATTRIBUTE", "the node attribute that says it has ping (pingd)"}}},
        {"failcount", "FILE", "query, set or reset a fail count in a CIB file", run_failcount, usual,
         failcount_flags()},
    };
}

std::string help(const std::vector<Command>& commands) {
    std::string text =
        "Usage: recovery_plan COMMAND FILE [OPTION]...\n"
        "Works out where a cluster's resources go, and why. Only failcount changes anything.\n"
        "FILE is a Heartbeat 2 CIB, a Pacemaker CIB or a cluster.conf, plain or compressed, or a cluster\n"
        "report's folder or tarball; - is standard input.\n\n";
    for (const Command& command : commands)
        text +=
            formatted("  {:<27}{}\n", formatted("{} {}", command.name, command.operands), command.summary);
    text += "\n" + describe_flags(common_flags());
    for (const Command& command : commands)
        if (const std::string flags = describe_flags(command.flags); !command.flags.empty())
            text += formatted("\nOptions of {}{}", command.name, flags.substr(flags.find(':')));
    return text;
}

void check_usage(const Command& command, const Request& request) {
    const std::size_t given = request.line.words.size() - 1, most = split(command.operands).size();
    if (request.line.has("native") && request.line.has("best")) fail("give only one of --native and --best");
    if (given > most || given + command.operands.ends_with(']') < most)
        fail("usage: recovery_plan {} {} [OPTION]...; see --help", command.name, command.operands);
    if (std::ranges::count(command.formats, request.format()) == 0)
        fail("--format is '{}'; {} takes {}", request.format(), command.name, joined(command.formats));
    const std::vector<Flag> common = common_flags();
    for (const auto& [name, value] : request.line.flags)
        if (std::ranges::count(common, name, &Flag::name) +
                std::ranges::count(command.flags, name, &Flag::name) ==
            0)
            fail("--{} is not an option of {}; see --help", name, command.name);
}

int dispatch(const Request& request, const std::vector<Command>& commands) {
    const CommandLine& line = request.line;
    if (line.has("help") || line.has("version")) {
        request.machine.out(line.has("help") ? help(commands) : "recovery_plan " SHAREDROOT_VERSION "\n");
        return 0;
    }
    if (line.words.empty()) fail("which command? See --help");
    const auto command = std::ranges::find(commands, line.words.front(), &Command::name);
    if (command == commands.end()) fail("there is no command '{}'; see --help", line.words.front());
    check_usage(*command, request);
    return command->run(request);
}

}  // namespace

int run(const cli::Invocation& invocation, cli::Machine& machine) {
    CommandLine line;
    const Request request{line, machine};
    try {
        const std::vector<Command> commands = list_commands();
        std::vector<Flag> flags = common_flags();
        for (const Command& command : commands)
            for (const Flag& flag : command.flags)
                if (std::ranges::count(flags, flag.name, &Flag::name) == 0) flags.push_back(flag);
        line = parse_command_line(invocation.arguments, flags);
        return dispatch(request, commands);
    } catch (const std::exception& error) {
        request.complain(error.what());
        return 1;
    }
}

}  // namespace sharedroot::policy::program
