#include "reservation/late_trial.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace sharedroot::reservation {
namespace {

using namespace std::chrono_literals;

// Longer than the kernel tries to recover a path.
constexpr auto longest_wait = 10min;
constexpr auto retry_interval = 50ms;

Reply send_patiently(const Driver& driver, const Path& path, const Command& command) {
    for (const auto until = std::chrono::steady_clock::now() + longest_wait;;
         std::this_thread::sleep_for(retry_interval))
        if (Reply reply = driver.decode(command, driver.send(path, command));
            !reply.is_transient() || std::chrono::steady_clock::now() >= until)
            return reply;
}

}  // namespace

void finish_trial(const Driver& driver, const Path& path, const Command& start) {
    const Key trial = start.action_key, real = trial_key(trial);
    const auto change_to = [&](Key key) {
        return send_patiently(
            driver, path, {.op = Op::register_key, .key = trial, .action_key = key, .aptpl = start.aptpl});
    };
    // The keys count only if they are read after the trial key is known to be there.
    if (!change_to(trial).good()) return;
    const Reply listed = send_patiently(driver, path, {Op::read_keys});
    change_to(listed.good() && std::ranges::binary_search(listed.as<KeyList>().keys, real) ? real : Key{});
}

}  // namespace sharedroot::reservation
