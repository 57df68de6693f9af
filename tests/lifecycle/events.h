#pragma once

#include <random>

#include "oracle.h"

namespace sharedroot::lifecycle {

/// One step of a history. Its numbers pick among whatever exists by then, so any step can be left out, and a
/// step that cannot happen does nothing.
struct Event {
    std::size_t kind = 0;
    unsigned who = 0, whom = 0, how = 0;
    unsigned observer = 0;  ///< Who is examined afterwards.
};

struct History {
    Setup setup;
    unsigned boot_order = 0;
    std::vector<Event> events;
};

History random_history(std::uint64_t seed);

/// Forms the cluster, lives through the events, and has an operator mend what is left. Throws Violation.
void live(const History& history, World& world, Tally& tally);

}  // namespace sharedroot::lifecycle
