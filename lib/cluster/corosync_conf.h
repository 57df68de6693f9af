#pragma once

#include <functional>

#include "cluster/configuration.h"

namespace sharedroot::cluster {

/// A setting of corosync.conf, or the opening of a section.
struct CorosyncLine {
    std::string section;  ///< With those around it, as in "nodelist.node".
    std::string_view name, value;
    std::string origin;  ///< "FILE:LINE"

    bool opens_section() const { return name.empty(); }
};

/// The file's syntax alone. Throws Error with the line.
void visit_corosync_conf(std::string_view text, const std::string& file,
                         const std::function<void(const CorosyncLine&)>& visit);

/// Reads the cluster's name and node list from corosync.conf. Throws Error with the line.
Cluster parse_corosync_conf(std::string_view text, const std::string& file, KeyValue scheme);

}  // namespace sharedroot::cluster
