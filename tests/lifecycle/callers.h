#pragma once

#include "world.h"

/// What the cluster managers, the boot scripts and the stock agents do.
namespace sharedroot::lifecycle {

/// Unfences the machine as its stack does at boot.
test::Ran join(World& world, Machine& machine);

/// The stock agent's `on`: it registers whatever its files say, and records no more than its key and devices.
void join_by_stock_agent(World& world, Machine& machine);

/// The victim as the running cluster knows it, which for one that has never been up is as the files do.
const Member& called(const World& world, const Machine& victim);

/// Whether another running node has its name or id. No cluster would let both join, so neither can be called.
bool has_namesake(const World& world, const Machine& machine);

/// `more` is added to what the cluster manager sends.
test::Ran call_off(World& world, Machine& fencer, const Machine& victim, const std::string& more = {});

/// Whether our programs can be run on it. A remote node has neither corosync.conf nor a CIB.
bool can_act(const World& world, const Machine& machine);

}  // namespace sharedroot::lifecycle
