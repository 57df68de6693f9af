#include "devices/initiators.h"

#include "support/format.h"
#include "support/text.h"

namespace sharedroot::devices {
namespace {

/// The last step of a sysfs path that is `kind` and a number, such as "host3".
std::string step_of(std::string_view path, std::string_view kind) {
    std::string_view found;
    for (const auto step : split(path, "/"))
        if (step.starts_with(kind) && parse_integer<unsigned>(step.substr(kind.size()))) found = step;
    return std::string(found);
}

}  // namespace

std::string Initiators::port_name(const std::string& host) const {
    const std::string text = sysroot_.attribute("/sys/class/fc_host/" + host + "/port_name");
    const auto number =
        text.starts_with("0x") ? parse_integer<std::uint64_t>(text.substr(2), 16) : std::nullopt;
    return number.value_or(0) == 0 ? "" : formatted("{:#018x}", *number);
}

std::string Initiators::name_of(const std::string& host, const std::string& session) const {
    if (session.empty()) return port_name(host);
    // Offloading adapters, and old kernels, keep the name with the host.
    for (const std::string& folder : {"iscsi_session/" + session, "iscsi_host/" + host}) {
        const std::string name = sysroot_.attribute("/sys/class/" + folder + "/initiatorname");
        if (!name.empty() && name != "(null)") return lower_case(name);
    }
    return {};
}

std::string Initiators::behind(const BlockDevice& disk) {
    if (const auto known = by_disk_.find(&disk); known != by_disk_.end()) return known->second;
    std::string path = sysroot_.link_target(disk.sysfs);
    // Before Linux 2.6.25, /sys/block held folders, whose `device` led to the adapter.
    if (path.empty()) path = sysroot_.link_target(disk.sysfs + "/device");
    const std::string host = step_of(path, "host"), session = step_of(path, "session");
    const auto [entry, is_new] = by_session_.try_emplace(host + session);
    if (is_new && !host.empty()) entry->second = name_of(host, session);
    return by_disk_[&disk] = entry->second;
}

std::set<std::string> Initiators::fibre_channel_ports() const {
    std::set<std::string> ports;
    for (const std::string& host : sysroot_.list("/sys/class/fc_host")) ports.insert(port_name(host));
    return ports;
}

}  // namespace sharedroot::devices
