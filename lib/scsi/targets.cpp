#include "scsi/targets.h"

namespace sharedroot::scsi {

std::string known_defect(const Sysroot& sysroot, const std::string& unit) {
    if (sysroot.attribute(unit + "/vendor") == "FreeBSD" &&
        sysroot.attribute(unit + "/model") == "iSCSI DISK")
        return "the target is istgt, which pairs keys with the wrong initiators, so a fence can miss its "
               "victim "
               "and lock out another node";
    return {};
}

}  // namespace sharedroot::scsi
