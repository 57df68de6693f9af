#include "support/freeze_guard.h"

#include <algorithm>

namespace sharedroot {
namespace {

bool can_freeze(const Mount& mount) {
    return mount.type == "gfs" || mount.type == "gfs2" || mount.type == "ocfs2";
}

}  // namespace

FreezeGuard::FreezeGuard(const Sysroot& sysroot) : mounts_(sysroot.mounts()) {
    if (std::ranges::none_of(mounts_, can_freeze)) mounts_.clear();
}

bool FreezeGuard::is_frozen(const std::string& resolved) const {
    const Mount* innermost = nullptr;
    for (const Mount& mount : mounts_) {
        const bool covers = mount.point == "/" || (resolved + '/').starts_with(mount.point + '/');
        if (covers && (!innermost || mount.point.size() >= innermost->point.size())) innermost = &mount;
    }
    return innermost && can_freeze(*innermost);
}

bool FreezeGuard::may_touch(const std::string& path) const {
    if (mounts_.empty()) return true;
    const Sysroot root;
    const std::string absolute =
        path.starts_with('/') ? path : root.link_target("/proc/self/cwd") + '/' + path;
    return root.resolve(absolute, [&](const std::string& step) { return !is_frozen(step); }).has_value();
}

}  // namespace sharedroot
