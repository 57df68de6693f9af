#include "metadata.h"

#include "options.h"
#include "support/format.h"

namespace sharedroot::agent {
namespace {

constexpr const char* summary = "Fence agent for SCSI-3 persistent reservations";
constexpr const char* description =
    "Cuts a node off from shared disks by removing its reservation key.\n"
    "Success means that every LUN was read back afterwards: it is reserved, and\n"
    "lists this node's key and none of the victim's. The victim keeps running.";

std::string escaped(std::string_view text) {
    std::string result;
    for (const char c : text)
        result += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '"' ? "&quot;" : std::string(1, c);
    return result;
}

const char* type_name(Option::Type type) {
    switch (type) {
        case Option::Type::boolean: return "boolean";
        case Option::Type::second: return "second";
        case Option::Type::integer: return "integer";
        default: return "string";
    }
}

std::string parameter(const Option& option, const std::string& name, const std::string& lineage) {
    const Flag& flag = option.flag;
    const std::string usage = (flag.letter ? formatted("-{}, --", flag.letter) : "--") + flag.name +
                              (flag.value.empty() ? "" : "=[" + flag.value + "]");
    return formatted(
        "\t<parameter name=\"{}\" unique=\"0\" required=\"{:d}\"{}>\n"
        "\t\t<getopt mixed=\"{}\" />\n"
        "\t\t<content type=\"{}\"{} />\n"
        "\t\t<shortdesc lang=\"en\">{}</shortdesc>\n"
        "\t</parameter>\n",
        name, option.required, lineage, escaped(usage), type_name(option.type),
        option.default_value.empty() ? "" : " default=\"" + escaped(option.default_value) + '"',
        escaped(flag.help));
}

}  // namespace

std::string metadata(const std::string& name) {
    std::string text = formatted(
        "<?xml version=\"1.0\" ?>\n<resource-agent name=\"{}\" shortdesc=\"{}\" >\n"
        "<longdesc>{}</longdesc>\n<vendor-url></vendor-url>\n<parameters>\n",
        escaped(name), summary, description);
    for (const Option& option : options()) {
        if (!option.advertised) continue;
        const bool renamed = !option.old_key.empty();
        text += parameter(option, option.key(), renamed ? " obsoletes=\"" + option.old_key + '"' : "");
        if (renamed) text += parameter(option, option.old_key, " deprecated=\"1\"");
    }
    // With "list" here Pacemaker would ask us for its targets, and with "reboot" it would not send off.
    text += "</parameters>\n<actions>\n\t<action name=\"on\" on_target=\"1\" automatic=\"1\"/>\n";
    for (const char* action : {"off", "status", "monitor", "metadata", "manpage", "validate-all"})
        text += formatted("\t<action name=\"{}\" />\n", action);
    return text + "</actions>\n</resource-agent>\n";
}

std::string help(const std::string& name) {
    return formatted(
        "Usage: {} [options]\n\n{}\n\n"
        "Without arguments, options are read from standard input as name=value lines.\n\n{}",
        name, description, describe_flags(flags()));
}

}  // namespace sharedroot::agent
