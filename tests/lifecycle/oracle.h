#pragma once

#include <functional>

#include "world.h"

/// Holds the programs to their promises by asking the array, never the programs. Each function throws
/// Violation.
namespace sharedroot::lifecycle {

/// How often each thing was checked, and each exception was needed.
using Tally = std::map<std::string, std::uint64_t>;

class Oracle {
public:
    Oracle(World& world, Tally& tally) : world_(world), tally_(tally) {}

    /// Runs a command that joins or reloads. No other node may lose a path to it, nor this one.
    test::Ran join(Machine& machine, const std::function<test::Ran()>& command);

    /// Runs any other command that may write the record. Only `loser` may lose its paths.
    test::Ran watch(Machine& machine, const std::function<test::Ran()>& command,
                    const Machine* loser = nullptr);

    /// A real fence. `more` is added to the caller's input, and makes a refusal right.
    test::Ran fence(Machine& fencer, Machine& victim, const std::string& more = {});

    /// Runs a command that must not give a fenced machine any of its disks back.
    void stay_fenced(Machine& machine, const std::string& command);

    /// Runs `check` and a fence of each peer, and takes back what they did. On a shared root, the fences that
    /// `check` has promised cannot read the files.
    void examine(Machine& observer, bool on_shared_root);

private:
    using Luns = std::vector<sim::Lun>;

    test::Ran judged_off(Machine& fencer, const Machine& victim, const std::string& more);
    void require_cut_off(const Machine& fencer, const Machine& victim, const Luns& before,
                         const test::Ran& ran);
    void require_no_loss(const Machine& actor, const Machine* loser, const Luns& before,
                         const test::Ran* fence = nullptr);
    void require_accepted(const Machine& observer, const Machine* victim, const test::Ran& ran);
    void excuse_or_throw(const std::string& exception, Violation violation);

    World& world_;
    Tally& tally_;
};

}  // namespace sharedroot::lifecycle
