#pragma once

#include <string>
#include <vector>

#include "support/sysroot.h"

namespace sharedroot {

/// Tells which files a pending fence may have frozen, without touching them.
class FreezeGuard {
public:
    /// Trusts every file: for when no fence is pending.
    FreezeGuard() = default;
    explicit FreezeGuard(const Sysroot& sysroot);

    /// False if `path`, or a link on the way to it, is on a cluster file system.
    bool may_touch(const std::string& path) const;

private:
    bool is_frozen(const std::string& resolved) const;

    std::vector<Mount> mounts_;  ///< Empty if none can freeze.
};

}  // namespace sharedroot
