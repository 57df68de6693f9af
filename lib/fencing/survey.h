#pragma once

#include "fencing/lun_state.h"

namespace sharedroot::fencing {

enum class Reach {
    any_path,

    /// Each path that answers must lead to the LUN, and all must say the same of it.
    every_path,

    /// The same, and a port in transition is waited for although another path works.
    every_path_patiently,
};

/// Reads the keys and the reservation of all LUNs in one round. A LUN is read again while none of its paths
/// works and one may recover, and while its paths disagree and it is still changing. Failures are in the
/// result.
Survey survey(reservation::Dispatcher& io, const LunList& luns, Reach reach = Reach::any_path,
              Time until = Time::max());

/// As survey(), and in the same round asks who holds each key, on the LUNs where we know our own initiators.
Survey survey_holders(reservation::Dispatcher& io, const LunList& luns, Reach reach,
                      Time until = Time::max());

/// The same LUNs again, through every path. Holders are asked for anew where more has happened than keys
/// going away; and on the first LUN, since an array that muddles its table shows that in no key list.
Survey survey_again(reservation::Dispatcher& io, const Survey& earlier);

}  // namespace sharedroot::fencing
