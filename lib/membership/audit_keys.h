#pragma once

#include "membership/audit.h"
#include "membership/facts.h"

namespace sharedroot::membership {

/// What is wrong with the keys beyond what stops a fence today: one that this node has yet to change, one
/// that a removed node still has, and the like. Pure. All of `states` must be readable.
Findings audit_keys(const Facts& facts, const fencing::Survey& states);

}  // namespace sharedroot::membership
