#pragma once

#include <map>
#include <set>
#include <string>

#include "cluster/configuration.h"

namespace sharedroot::state {

using Names = std::set<std::string>;

/// A node as this boot has known it. Files get edited while nodes run, and a node keeps the key that it
/// registered until it reloads.
struct KnownNode {
    enum class Standing {
        member,
        removed,
        split,  ///< An edit gave its name to one member and its id to another, so it may be either.
    };

    std::string name;
    std::optional<std::uint32_t> id;
    Standing standing = Standing::member;
    Names aliases;
    Names former_names;  ///< And ids. The running cluster goes on using them until the node restarts.
    KeySet keys;         ///< Those that the files have given it, and that it may still have.
    Names initiators;    ///< Those that were seen to hold its key.

    /// Counted in edits that removed a node. One that came as another went may be the same machine.
    unsigned added_at = 0, removed_at = 0;

    bool operator==(const KnownNode&) const = default;
};

/// The key_value that a caller passed. It holds until the files, which may lag behind, say something new.
struct CallersKeyValue {
    cluster::KeyValue given{};
    std::optional<cluster::KeyValue> in_files;

    bool operator==(const CallersKeyValue&) const = default;
};

/// What this node has done and seen since it booted. record_format.cpp says how it is stored.
struct Record {
    std::string boot_id;
    bool follows_earlier_boot =
        false;  ///< That boot left a record, so the stock agents' files are stale too.

    /// Set from a verified registration until a complete stop. While it is, a missing key means "fenced".
    std::optional<Key> key;
    std::optional<Key> key_being_left;  ///< Some paths may still have it: a change of key was cut short.
    KeySet earlier_keys;
    std::optional<Key> key_by_hand;  ///< Given although the files say otherwise.
    bool agent_gave_key = false;     ///< So the cluster manager is likely to give the victims' keys too.
    std::optional<CallersKeyValue> key_value;
    bool aptpl = true;

    std::string node_name;  ///< Which node this is; empty if unknown.
    std::optional<std::uint32_t> node_id;
    Names initiators;  ///< Those that our key is on by right, old hardware included.

    std::map<std::string, std::string> luns;  ///< WWID to device name.
    std::map<std::string, Names> matches;     ///< Entry to WWIDs.
    std::vector<std::string> device_lists;    ///< As callers gave them.
    Names entries_from_files;                 ///< Taking one out of its file retires its LUNs.
    Names stopped_luns;                       ///< Left by `stop`, so that udev does not take them for new.
    Names forgotten_luns;
    Names luns_without_reservations;
    Names luns_without_abort;

    KeySet seen_keys;
    std::vector<KnownNode> known_nodes;
    std::optional<cluster::Configuration> configuration;

    void drop_lun(const std::string& wwid);
    bool operator==(const Record&) const = default;
};

}  // namespace sharedroot::state
