#pragma once

#include "devices/inventory.h"
#include "membership/key_choice.h"

/// What joining does to this boot's record.
namespace sharedroot::membership {

/// Drops the entries that a file gave and no longer does, unless the caller gives them, and the LUNs that
/// only they stood for.
state::Record without_retired_luns(const Facts& facts);

/// The record once `plan` has been registered and verified in `states`, which `selection` chose.
state::Record with_join(const Facts& facts, const KeyPlan& plan, const devices::Selection& selection,
                        const fencing::Survey& states, devices::BlockTree& tree);

}  // namespace sharedroot::membership
