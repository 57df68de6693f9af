#pragma once

#include <string_view>

#include "reservation/table.h"

namespace sharedroot::scsi {

/// From INQUIRY page 0x83. The first WWID is the one that today's Linux shows in device/wwid.
reservation::Identity decode_identity(std::string_view page);

/// One word for what sysfs shows. Kernels differ in how they write the blanks and NULs that pad it.
std::string tidy_wwid(std::string_view identifier);

}  // namespace sharedroot::scsi
