#pragma once

#include "membership/verdict.h"

/// Questions about fences. They change nothing, and may be asked while one is pending.
namespace sharedroot::membership {

/// The facts that a fence of these victims, or a question about them, rests on. Throws Error if the files or
/// the device lists are wrong.
Facts read_facts_about(Context& context, const std::vector<Victim>& victims);

void say_if_key_alone(const Context& context, const Scope& scope);

/// The agent's `status`: whether all the victims are cut off, or no LUN has keys. Throws if one cannot be
/// read.
bool are_off(Context& context, const std::vector<Victim>& victims);

/// For each node, why it may still be able to write; empty if it is proven that it cannot.
std::vector<std::string> access_of_nodes(Context& context, const std::vector<std::string>& names);

/// Throws Error for a bad configuration, a LUN that no path reaches, or a node that has joined and could not
/// fence. Lesser trouble is a warning.
void monitor(Context& context, bool victims_come_as_keys);

/// For the watchdog. Throws Error unless every LUN that this boot has joined lists our key.
void require_still_registered(Context& context);

}  // namespace sharedroot::membership
