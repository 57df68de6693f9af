#include "membership/context.h"

#include <unistd.h>

#include <algorithm>

namespace sharedroot::membership {
namespace {

/// Leaves time to say why, and to exit, before the caller's deadline.
Duration working_time(Duration timeout) {
    constexpr Duration longest_reserve = std::chrono::milliseconds(400);
    constexpr int reserved_share = 8;
    return timeout - std::min(timeout / reserved_share, longest_reserve);
}

}  // namespace

std::optional<Fields> System::isolated(const std::function<Fields()>& work, Duration patience) {
    return run_isolated(work, std::chrono::ceil<std::chrono::milliseconds>(patience));
}

bool System::multipathd(const std::vector<std::string>& words, Duration patience) {
    // Whatever the caller's PATH is.
    std::vector<std::string> command{"/sbin/multipathd"};
    command.insert(command.end(), words.begin(), words.end());
    return output_of(command, std::chrono::ceil<std::chrono::milliseconds>(patience))
        .value_or("")
        .starts_with("ok");
}

Context::Context(Settings asked, System& world, Log sinks)
    : settings(std::move(asked)),
      system(world),
      log(std::move(sinks)),
      io(system.transport(), working_time(settings.timeout), log.trace),
      store(settings.locations.state_dir.value_or(state::default_directory),
            settings.locations.sysroot.attribute("/proc/sys/kernel/random/boot_id"),
            settings.locations.guard) {}

state::StockFiles stock_files(const Locations& locations) {
    // Whoever moves our state does not expect us to write elsewhere.
    if (locations.state_dir && *locations.state_dir != state::default_directory)
        return {*locations.state_dir, locations.mpath_store};
    const bool has_var_run = !locations.guard.may_touch("/var/run") || access("/var/run", F_OK) == 0;
    return {has_var_run ? "/var/run" : "/run", locations.mpath_store};
}

}  // namespace sharedroot::membership
