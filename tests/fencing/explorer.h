#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "fencing/survey.h"
#include "sim/array.h"

/// Runs real protocol code on the simulated array under every order of its commands.
///
/// The code is deterministic given its replies, so a process is a point in the tree of replies that it
/// can get; it is run once for each point, by replaying them. Changes interleave one by one. A read has
/// no effect, so it is enough to let it return each value that its LUN had while it was outstanding.
namespace sharedroot::test {

struct Process {
    int node = 0;
    std::function<void(reservation::Dispatcher&, const fencing::LunList&)>
        body;       ///< Fails by throwing Error.
    int kills = 0;  ///< How often it may be killed and run again. What it has sent may still arrive.
};

enum class Outcome : char { running, succeeded, failed, timed_out };

struct World {
    std::vector<sim::Lun> luns;
    std::vector<Outcome> outcomes;  ///< By process.

    bool finished() const;
};

struct Scenario {
    std::vector<sim::Lun> luns;
    int paths = 1;
    std::vector<Process> processes;

    /// Called in every reachable state. Returns the promise that it breaks, if any.
    std::function<std::string(const World&)> check;
};

constexpr sim::Nexus nexus_of(int node, int path) {
    return 10 * node + path;
}

struct Exploration {
    std::size_t states = 0;
    std::set<std::vector<Outcome>> endings;
    std::string violation;  ///< With the commands that led to it.
};

Exploration explore_all(const Scenario& scenario);

/// One random schedule, on which commands also meet unit attentions, get lost, or arrive late.
Exploration explore_one(const Scenario& scenario, std::mt19937& random, double fault_rate);

}  // namespace sharedroot::test
