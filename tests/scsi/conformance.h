#pragma once

#include <memory>

#include "reservation/command.h"

namespace sharedroot::test {

/// One LUN, seen through two paths of node A and two of node B.
struct Target {
    virtual ~Target() = default;
    virtual reservation::Reply send(int path, const reservation::Command& command) = 0;
    virtual bool can_write(int path) = 0;

    /// As this host's sysfs has it.
    virtual std::string initiator(int path) = 0;
};

/// Defined once for the simulated array and once for the real target.
std::unique_ptr<Target> make_target();

}  // namespace sharedroot::test
