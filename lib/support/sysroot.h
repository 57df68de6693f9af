#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace sharedroot {

struct Mount {
    std::string device_number;  ///< MAJOR:MINOR
    std::string point, type;
};

/// Where /sys, /dev and /proc are read. All paths given and returned are as seen from inside.
class Sysroot {
public:
    Sysroot() = default;
    explicit Sysroot(std::string directory);

    std::string outside(const std::string& path) const { return directory_ + path; }

    /// A short kernel file, trimmed; empty if it is missing or unreadable.
    std::string attribute(const std::string& path) const;

    /// Empty unless `path` is a symbolic link.
    std::string link_target(const std::string& path) const;

    bool exists(const std::string& path) const;
    std::vector<std::string> list(const std::string& path) const;
    std::vector<Mount> mounts() const;

    /// Follows links without leaving the root. `may_touch` is asked before each step; a refusal or a
    /// loop gives nothing. The result need not exist.
    std::optional<std::string> resolve(const std::string& path,
                                       const std::function<bool(const std::string&)>& may_touch = {}) const;

private:
    std::string directory_;
};

}  // namespace sharedroot
