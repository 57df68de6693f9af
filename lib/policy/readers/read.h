#pragma once

#include "policy/model/cluster.h"
#include "support/xml.h"

namespace sharedroot::policy {

struct ReadOptions {
    std::optional<Time> now;    ///< Otherwise the date that the file records, or the clock.
    std::string status_file;    ///< The output of `clustat -x`, for a cluster.conf.
    std::string corosync_file;  ///< For the votes of a CIB's nodes. Otherwise the report's own, if any.
    Attributes overrides;       ///< Cluster options and resource defaults, in place of the file's.

    /// Take an empty <status/> at its word, as crm_simulate does: no node has been seen.
    bool literal_status = false;
    bool status_needed = true;  ///< Otherwise its absence is not worth a warning.
};

/// Reads a Heartbeat 2 CIB, a Pacemaker CIB or a cluster.conf, plain or compressed; "-" is standard input.
/// Of a report's folder or tarball it reads the newest CIB, or else the cluster.conf.
/// Throws Error, naming file, line and cause, on anything wrong or not modelled.
Cluster read_cluster(const std::string& path, const ReadOptions& options = {});
Cluster read_cluster_text(std::string_view text, const std::string& name, const ReadOptions& options = {});
Cluster read_cluster_stream(const xml::Source& bytes, const std::string& name, const ReadOptions& options);

/// The unpacked text of the file that read_cluster() would read.
std::string read_cluster_source(const std::string& path);

}  // namespace sharedroot::policy
