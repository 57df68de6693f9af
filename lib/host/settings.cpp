#include "host/settings.h"

#include "state/store.h"
#include "support/text.h"

namespace sharedroot::host {

void apply_locations(const CommandLine& line, Settings& settings) {
    const auto given = [&](std::string_view name) {
        const std::string* value = line.find(name);
        return value && !value->empty() ? std::optional(*value) : std::nullopt;
    };
    settings.inputs.cluster_conf = given("cluster-conf");
    settings.inputs.corosync_conf = given("corosync-conf");
    settings.inputs.sysconfig = given("sysconfig");
    settings.state_dir = given("state-dir");
    settings.sysroot = Sysroot(given("sysroot").value_or(""));
    settings.guard = cluster::FreezeGuard(settings.sysroot);
}

scsi::Duration parse_seconds(const std::string& text, std::string_view option) {
    constexpr double one_day = 86400;
    std::string_view number = trimmed(text);
    if (number.ends_with('s')) number.remove_suffix(1);  // As Pacemaker's users write it.
    double seconds = -1;
    const auto parsed = std::from_chars(number.begin(), number.end(), seconds, std::chars_format::fixed);
    if (parsed.ptr != number.end() || !(seconds >= 0 && seconds <= one_day))
        fail("{} must be a number of seconds from 0 to {}, not '{}'", option, one_day, text);
    return std::chrono::duration_cast<scsi::Duration>(std::chrono::duration<double>(seconds));
}

}  // namespace sharedroot::host
