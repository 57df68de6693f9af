#pragma once

#include <cstdint>
#include <vector>

#include "reservation/command.h"
#include "reservation/lun.h"
#include "support/clock.h"

namespace sharedroot::reservation {

using Ticket = std::uint64_t;

struct Completion {
    Ticket ticket = 0;
    Reply reply;
};

/// The one way to the hardware, and to the clock. No call blocks on a device.
struct Transport : Clock {
    virtual Ticket submit(const Path& path, const Command& command) = 0;

    /// Returns as soon as anything has completed, or with nothing at `until`.
    virtual std::vector<Completion> wait(Time until) = 0;

    /// Stops waiting for a command. One that has been sent may still reach the array.
    virtual void abandon(Ticket ticket) = 0;

    void sleep(Duration duration) final {
        for (const Time until = now() + duration; now() < until;) wait(until);
    }
};

}  // namespace sharedroot::reservation
