#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/frames.h"

namespace sharedroot {

/// Forks a child that has `output` as its standard output, and none of our other descriptors. It exits 0 if
/// `child_main` returns true. Negative if there can be no child.
pid_t start_child(int output, const std::function<bool()>& child_main);

/// Runs `work` in a child process that holds none of our descriptors. A thread stuck in the kernel would
/// keep us from exiting; a stuck child does not. Returns nothing if the child died, ran out of time or a
/// signal interrupted the wait.
std::optional<Fields> run_isolated(const std::function<Fields()>& work, std::chrono::milliseconds timeout);

/// The standard output of a program, run without a shell, if it exits 0 in time.
std::optional<std::string> output_of(const std::vector<std::string>& command,
                                     std::chrono::milliseconds timeout);

}  // namespace sharedroot
