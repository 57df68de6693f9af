#pragma once

#include <optional>
#include <string>

#include "support/freeze_guard.h"
#include "support/process.h"

namespace sharedroot::cluster {

inline constexpr const char* default_cluster_conf = "/etc/cluster/cluster.conf";
inline constexpr const char* default_corosync_conf = "/etc/corosync/corosync.conf";
inline constexpr const char* default_sysconfig = "/etc/sysconfig/cluster";
inline constexpr const char* default_cib = "/var/lib/pacemaker/cib/cib.xml";

/// The files that the caller named. Those must exist; the default ones need not.
struct NamedFiles {
    std::optional<std::string> cluster_conf, corosync_conf, sysconfig, cib;
};

struct File {
    enum class State : char {
        absent,  ///< And nobody named it.
        read,
        missing,      ///< Although the caller named it.
        unavailable,  ///< A pending fence may have frozen it, or it hangs.
        unreadable,
    };

    State state = State::absent;
    std::string path;
    std::string text;  ///< Its bytes if it was read; otherwise why not.
};

/// Everything that a hung file system could hold up, so that a child process can fetch it.
struct Files {
    File cluster_conf, corosync_conf, sysconfig;
    File cib;  ///< It can be huge, so `text` is only its Cib::stamp.
    std::string cman_status;
};

enum class Cman { ask, skip };

Files read_files(const NamedFiles& named, Cman cman, const FreezeGuard& guard);

/// What is left when reading them has timed out.
Files unavailable_files(const std::string& why);

Fields fields_of(Files files);
Files files_of(Fields fields);

}  // namespace sharedroot::cluster
