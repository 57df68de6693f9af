#pragma once

#include "fencing/fence.h"
#include "membership/scope.h"

namespace sharedroot::membership {

/// The one definition of "fenced", for `off`, `status`, `check`, `monitor`, dry runs and --check-storage.
/// Pure.
///
/// The victim is cut off if every LUN of the scope is reserved against unregistered paths, and every key that
/// it lists is accounted for as somebody else's. `states` are the scope's own, or the same LUNs read later.
fencing::Verdict verdict_on(const Scope& scope, const fencing::Survey& states);

/// What would stop a fence of any node now. Pure.
fencing::Problems obstacles_to_fencing(const Facts& facts, const fencing::Survey& states);

/// Whether fences are going to come with keys that the files do not know.
bool callers_give_keys(const Facts& facts, const fencing::Survey& states);

/// What to say while this node is under its old key on some paths and its new one on others.
fencing::Problem interrupted_change();

}  // namespace sharedroot::membership
