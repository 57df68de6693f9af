#include "policy/readers/digest.h"

#include "support/format.h"
#include "support/md5.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

/// Pacemaker's own escapes, which differ from libxml2's and enter the digest.
std::string escaped(std::string_view value) {
    constexpr std::pair<char, std::string_view> escapes[] = {
        {'<', "&lt;"},  {'>', "&gt;"},  {'"', "&quot;"}, {'\'', "&apos;"},
        {'&', "&amp;"}, {'\t', "    "}, {'\n', "\\n"},   {'\r', "\\r"}};
    std::string text;
    for (const char letter : value) {
        const auto* escape = std::ranges::find(escapes, letter, &std::pair<char, std::string_view>::first);
        text += escape == std::end(escapes) ? std::string_view(&letter, 1) : escape->second;
    }
    return text;
}

/// The cluster's own bookkeeping, which it leaves out even if an administrator sets it.
bool is_bookkeeping(std::string_view name) {
    constexpr std::string_view names[] = {"id",      "crm_feature_set", "op-digest",
                                          "on_node", "on_node_uuid",    "pcmk_external_ip"};
    return std::ranges::count(names, name) > 0 || equal_ignoring_case(name.substr(0, 8), "CRM_meta");
}

Attributes filtered(Attributes parameters, std::string_view list, bool listed) {
    const auto names = split(list);
    std::erase_if(parameters,
                  [&](const auto& pair) { return (std::ranges::count(names, pair.first) > 0) != listed; });
    return parameters;
}

}  // namespace

std::string digest_of(const Attributes& parameters) {
    std::string element = " <parameters";
    for (const auto& [name, value] : parameters)
        if (!is_bookkeeping(name)) element += formatted(" {}=\"{}\"", name, escaped(value));
    return md5_hex(element + "/>\n");
}

Attributes without_private(Attributes parameters, std::string_view names) {
    return filtered(std::move(parameters), names.empty() ? "passwd password user" : names, false);
}

DefinitionChange compare_digests(const Attributes& parameters, const Digests& recorded) {
    using enum DefinitionChange;
    if (recorded.all.empty() || recorded.all == digest_of(parameters)) return none_found;
    Attributes open = without_private(parameters, recorded.secure_names);
    if (recorded.secure == digest_of(open)) return private_only;
    // Before version 2.1, what is meant for the fencer rather than for the agent was left out as well.
    std::erase_if(open, [](const auto& pair) {
        return pair.first.starts_with("pcmk_") || pair.first == "provides" || pair.first == "stonith-timeout";
    });
    if (recorded.secure == digest_of(open)) return private_only;
    return recorded.restart == digest_of(filtered(parameters, recorded.restart_names, true)) ? reload
                                                                                             : restart;
}

}  // namespace sharedroot::policy
