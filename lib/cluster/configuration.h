#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/key.h"

namespace sharedroot::cluster {

inline constexpr std::size_t max_file_size = std::size_t{4} << 20;
inline constexpr std::size_t max_nodes = 1024;

/// A list of device entries, or the name of a volume group, as the user wrote it.
struct DeviceList {
    std::string text;
    std::string origin;  ///< FILE:LINE, or the option.
    bool volume_group = false;
};

struct Node {
    std::string name;
    std::string origin;
    std::optional<std::uint32_t> id;
    std::vector<std::string> aliases;  ///< altnames and ring addresses.
    std::vector<std::string> macs, addresses;

    /// Its explicit key, or one for each cluster id that may be in use, the likeliest first.
    std::vector<Key> keys;

    std::vector<DeviceList> devices;
    bool has_fence_method = true;  ///< False if cluster.conf gives it none that calls us.
};

struct Cluster {
    std::string file;
    std::string name;
    std::vector<Node> nodes;
    std::vector<DeviceList> devices;
    std::optional<bool> aptpl;

    /// The id is a hash of the name, and nothing says which generation of cman made it.
    bool ambiguous_id = false;
};

/// How keys follow from corosync.conf: the Python agent's key_value.
enum class KeyValue { id, hash };
KeyValue parse_key_value(const std::string& word);

/// Our variables of /etc/sysconfig/cluster.
struct Sysconfig {
    std::string file;  ///< Empty if there is none.
    std::optional<DeviceList> devices;
    std::vector<std::string> volume_groups;
    KeySet foreign_keys;
    std::optional<bool> aptpl;
    std::optional<KeyValue> key_value;
    bool rejoin_needs_operator = false;
    std::vector<std::string> warnings;
};

/// All that fencing needs from the files. It holds no password, so it may be recorded.
struct Configuration {
    std::optional<Cluster> cluster;
    Sysconfig sysconfig;
    std::string why_no_sysconfig;  ///< Set if that could not be read, and so may name devices.
    std::string local_node;        ///< Its name, or empty with the reason in `why_no_local_node`.
    std::string why_no_local_node;

    const Node* find_local() const;

    /// Throws NotYet, since a network card or the node id may still be on its way.
    const Node& local() const;
};

/// By name, short name, alias or id, in any letter case. Null if unknown; throws Error if ambiguous.
const Node* find_node(const Cluster& cluster, std::string_view name);

/// As find_node(), but an unknown name throws too.
const Node& node_named(const Cluster& cluster, std::string_view name);

/// The node that may register `key` or use it as a trial key, or null.
const Node* owner_of(const Cluster& cluster, Key key);

/// Throws Error if there are no nodes or too many, or if two share a name, an id or a key.
void check_nodes(const Cluster& cluster);

/// Throws Error, naming `origin`, for a lone CR or a no-break space. They look like a line end and a blank,
/// but the shell and corosync take them for letters.
void refuse_invisible_characters(std::string_view text, const std::string& origin);

/// Throws Error, naming `origin`, unless it is a number from 1 to 2^32 - 1.
std::uint32_t parse_node_id(std::string_view text, const std::string& origin);

}  // namespace sharedroot::cluster
