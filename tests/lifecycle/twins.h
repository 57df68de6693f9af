#pragma once

#include "world.h"

/// The histories that no program could tell from another, in which the opposite answer is right.
/// docs/promises.md lists them under the names that these functions return; an empty name means that there is
/// no excuse.
namespace sharedroot::lifecycle {

/// Notes what a command that may write the record has just been able to see in `luns`.
void witness(World& world, Machine& machine, const std::vector<sim::Lun>& luns);

/// For a fence that hit the wrong node, or missed the right one.
std::string excuse_for_error(const World& world, const Machine& fencer, const Machine* victim,
                             const std::vector<sim::Lun>& luns);

/// For a fence, or a `check`, that failed although all is well.
std::string excuse_for_refusal(const World& world, const Machine& fencer, const Machine* victim);

/// The same for a fenced machine that has registered again.
std::string excuse_for_return(const World& world, const Machine& machine);

}  // namespace sharedroot::lifecycle
