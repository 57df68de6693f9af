#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/key.h"

namespace sharedroot::lifecycle {

/// Who calls the agent, and where keys and devices come from.
enum class Stack {
    cman,             ///< fenced; keys from ids.
    cman_with_keys,   ///< fenced; key= in cluster.conf.
    cman_with_lvm,    ///< fenced; the LUNs are those of the clustered volume groups.
    dlm,              ///< dlm_controld, which gives an id; devices in sysconfig.
    dlm_with_keys,    ///< The same with keys that only dlm.conf has.
    pacemaker,        ///< fence_scsi.
    pacemaker_mpath,  ///< fence_mpath, with keys in pcmk_host_map.
};

inline constexpr int stack_count = 7;

bool uses_cman(Stack stack);
bool uses_pacemaker(Stack stack);
bool passes_keys(Stack stack);

struct Member {
    int machine = 0;
    std::string name;
    int id = 0;
    Key written_key{};  ///< For the stacks in which an administrator writes keys.
    bool remote = false;
    std::optional<int> own_lun;  ///< In cluster.conf, on its <device> alone.

    bool operator==(const Member&) const = default;
};

/// One version of the cluster's files, and what the administrator means by it.
struct Edition {
    Stack stack{};
    bool hashed = false;  ///< key_value=hash
    std::vector<Member> members;
    std::set<int> luns;

    const Member* member_on(int machine) const;

    /// Whether an administrator writes its key. A remote node has no position to make one from.
    bool has_written_key(const Member& member) const {
        return passes_keys(stack) || (member.remote && !hashed);
    }

    /// The key that the member is meant to have.
    Key key_of(const Member& member) const;
    std::set<int> luns_of(const Member& member) const;

    std::string device_list() const;

    /// cluster.conf or corosync.conf.
    std::string node_file() const;
    std::string sysconfig() const;
    std::string cib() const;
    std::string summary() const;

    bool operator==(const Edition&) const = default;
};

}  // namespace sharedroot::lifecycle
