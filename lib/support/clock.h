#pragma once

#include <chrono>

namespace sharedroot {

using Duration = std::chrono::steady_clock::duration;
using Time = std::chrono::steady_clock::time_point;

/// Tests supply one that moves only while the program waits.
struct Clock {
    virtual ~Clock() = default;
    virtual Time now() = 0;
    virtual void sleep(Duration duration) = 0;
};

}  // namespace sharedroot
