#pragma once

#include <map>
#include <set>
#include <string>

#include "cluster/configuration.h"

namespace sharedroot::state {

/// Raise it, and convert the older ones in decode_record(), whenever a reader would misread the new form.
inline constexpr int record_format = 1;

/// What this node has done and seen since it booted.
struct Record {
    std::string boot_id;

    /// Set from a verified registration until a complete stop. While it is, a missing key means "fenced".
    std::optional<Key> key;
    bool aptpl = true;

    std::map<std::string, std::string> luns;               ///< WWID to device name.
    std::map<std::string, std::set<std::string>> matches;  ///< Entry to WWIDs.
    std::vector<std::string> device_lists;                 ///< As callers gave them.
    std::set<std::string> stopped_luns;  ///< Left by `stop`, so that udev does not take them for new.
    KeySet seen_keys;
    std::optional<cluster::Configuration> configuration;

    /// Earlier node lists that gave a node other keys, which it has until it reboots.
    std::vector<cluster::Cluster> former_clusters;

    void replace_configuration(const cluster::Configuration& current);
    void drop_lun(const std::string& wwid);
};

std::string encode(const Record& record);
std::string encode(const cluster::Configuration& configuration);

/// Throw Error, naming `file`, on damage or on a format from a later release.
Record decode_record(std::string_view text, const std::string& file);
cluster::Configuration decode_configuration(std::string_view text, const std::string& file);

}  // namespace sharedroot::state
