#include "cluster/sysconfig.h"

#include "support/error.h"
#include "support/shell_variables.h"
#include "support/text.h"

namespace sharedroot::cluster {
namespace {

/// False if the name is unknown.
bool apply(Sysconfig& settings, const std::string& name, const std::string& value,
           const std::string& origin) {
    if (name == "SCSI_RESERVATION_DEVICES") {
        settings.devices = {value, origin};
    } else if (name == "LVM_VGS") {
        for (const auto group : split(value)) settings.volume_groups.emplace_back(group);
    } else if (name == "SCSI_RESERVATION_FOREIGN_KEYS") {
        for (const auto key : split(value, ", \t\n")) settings.foreign_keys.insert(parse_listed_key(key));
    } else if (name == "SCSI_RESERVATION_KEY_VALUE") {
        settings.key_value = parse_key_value(value);
    } else if (name == "SCSI_RESERVATION_APTPL") {
        settings.aptpl = parse_boolean(value);
        if (!settings.aptpl) fail("'{}' is neither yes nor no", value);
    } else if (name == "SCSI_RESERVATION_REJOIN") {
        settings.rejoin_needs_operator = equal_ignoring_case(value, "manual");
        if (!settings.rejoin_needs_operator && !equal_ignoring_case(value, "auto"))
            fail("'{}' is neither auto nor manual", value);
    } else {
        return false;
    }
    return true;
}

}  // namespace

Sysconfig parse_sysconfig(std::string_view text, const std::string& file) {
    Sysconfig settings{.file = file};
    for (const auto& entry : parse_shell_variables(text, file)) {
        const std::string& name = entry.first;
        const ShellVariable& variable = entry.second;
        if (name == sourced_file)
            settings.warnings.push_back(
                formatted("{}:{}: the file sourced here is not read", file, variable.line));
        if (!name.starts_with("SCSI_RESERVATION_") && name != "LVM_VGS") continue;
        const std::string origin = formatted("{}:{}", file, variable.line), value(trimmed(variable.value));
        if (!variable.doubt.empty()) fail("{}: {}: {}", origin, name, variable.doubt);
        if (value.empty()) continue;
        if (!at_place(origin + ": " + name, [&] { return apply(settings, name, value, origin); }))
            settings.warnings.push_back(formatted("{}: unknown variable {}", origin, name));
    }
    return settings;
}

}  // namespace sharedroot::cluster
