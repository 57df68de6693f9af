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

    bool operator==(const DeviceList&) const = default;
};

enum class KeySource {
    derived,
    cluster_conf,
    cib,
    missing_from_cib,  ///< The CIB gives the other members their keys, and none to this one.
};

struct Node {
    std::string name;
    std::string origin;
    std::optional<std::uint32_t> id;
    std::vector<std::string> aliases;  ///< altnames and ring addresses.
    std::vector<std::string> macs, addresses;

    /// Its explicit key, or one for each cluster id that may be in use, the likeliest first. A remote node
    /// may have none.
    std::vector<Key> keys;
    KeySource key_source = KeySource::derived;

    /// What it has if it goes by another scheme or an older CIB. They are fenced, but never registered.
    KeySet other_keys;

    std::vector<DeviceList> devices;
    bool has_fence_method = true;  ///< False if cluster.conf gives it none that calls us.

    bool has_key(Key key) const;
    bool operator==(const Node&) const = default;
};

struct Cluster {
    std::string file;
    std::string name;
    std::vector<Node> nodes;
    std::vector<DeviceList> devices;
    std::optional<bool> aptpl;

    /// The id is a hash of the name, and nothing says which generation of cman made it.
    bool ambiguous_id = false;
    bool from_corosync = false;

    bool operator==(const Cluster&) const = default;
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

    bool operator==(const Sysconfig&) const = default;
};

/// A name that the CIB knows.
struct CibNode {
    std::string name, origin;
    std::optional<std::uint32_t> id;
    bool can_be_fenced = false;  ///< It is remote, or one of our devices lists it.
    std::vector<Key> keys;
    bool is_remote = false;
    std::string port;  ///< The name that a host map passes to the agent for it.

    bool operator==(const CibNode&) const = default;
};

/// What Pacemaker's CIB says through our fence devices. Without one, it says nothing.
struct Cib {
    std::string file;
    std::string stamp;  ///< Changes with the file, so that a large one is read only once.
    bool has_device = false;
    bool derives_keys = false;  ///< Some device is given no key, and so makes one from the node's name.
    std::vector<DeviceList> devices;
    std::vector<DeviceList> stopped_devices;  ///< Their LUNs may be in use still, or long gone.
    std::optional<KeyValue> key_value;
    std::vector<CibNode> nodes;
    std::vector<std::string> warnings;

    bool operator==(const Cib&) const = default;
};

/// All that fencing needs from the files. It holds no password, so it may be recorded.
struct Configuration {
    std::optional<Cluster> node_list;  ///< As cluster.conf or corosync.conf has it; see cluster_of().
    Sysconfig sysconfig;
    std::string why_no_sysconfig;  ///< Set if that could not be read, and so may name devices.
    Cib cib;

    bool operator==(const Configuration&) const = default;
};

/// What the files have that was not understood.
std::vector<std::string> warnings_of(const Configuration& configuration);

/// By the base name that a fence device gives for it.
bool is_our_agent(std::string_view name);

/// An IP address, as opposed to a host name.
bool is_address(std::string_view name);

/// The first of its names that is no address; null if it has none.
const std::string* host_name_of(const Node& node);

/// By name, short name, alias or id, in any letter case. Null if unknown; throws Error if ambiguous.
const Node* find_node(const Cluster& cluster, std::string_view name);

/// As find_node(), but an unknown name throws too.
const Node& node_named(const Cluster& cluster, std::string_view name);

/// The node that may register `key` or use it as a trial key, or null.
const Node* owner_of(const Cluster& cluster, Key key);

/// Throws Error if there are no nodes or too many, or if two share a name, an id or a key.
void check_nodes(const Cluster& cluster);

/// Throws Error, naming `origin`, unless it is a number from 1 to 2^32 - 1.
std::uint32_t parse_node_id(std::string_view text, const std::string& origin);

}  // namespace sharedroot::cluster
