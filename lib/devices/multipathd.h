#pragma once

#include <map>
#include <optional>
#include <string>

#include "support/freeze_guard.h"
#include "support/key.h"
#include "support/sysroot.h"

namespace sharedroot::devices {

/// multipath puts the designator's type where the kernel has its name.
std::string multipath_wwid(const std::string& wwid);

/// What multipathd registers on a path that returns, if the LUN lists that key.
struct MultipathKey {
    Key key{};
    bool aptpl = false;
    std::string origin;
};

/// The `reservation_key` settings of a running multipathd; none if it is stopped.
class MultipathKeys {
public:
    /// Files that `guard` forbids count as empty.
    MultipathKeys(const Sysroot& sysroot, const FreezeGuard& guard);

    std::optional<MultipathKey> of(const std::string& wwid) const;

private:
    struct Setting {
        std::string value, origin;
    };

    void read_configuration(const std::string& file, const FreezeGuard& guard);

    std::map<std::string, Setting> configured_, stored_;  ///< By multipath's WWID; "" for the defaults.
    std::string key_file_ = "/etc/multipath/prkeys";
};

}  // namespace sharedroot::devices
