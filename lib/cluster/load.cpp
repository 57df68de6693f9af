#include "cluster/load.h"

#include "cluster/cluster_conf.h"
#include "cluster/corosync_conf.h"
#include "cluster/keys.h"
#include "cluster/local_node.h"
#include "cluster/sysconfig.h"
#include "support/file.h"

namespace sharedroot::cluster {
namespace {

constexpr const char* default_corosync_conf = "/etc/corosync/corosync.conf";
constexpr const char* default_sysconfig = "/etc/sysconfig/cluster";

struct File {
    std::string path, text;
};

std::optional<File> read_input(const std::optional<std::string>& named, const char* usual,
                               const Configuration& past, const FreezeGuard& guard) {
    const std::string path = named.value_or(usual);
    if (!guard.may_touch(path))
        throw Unavailable(path + ": is on a cluster file system, which a pending fence freezes");
    if (auto text = read_file_if_present(path, max_file_size)) return File{path, std::move(*text)};
    if (!named) return {};
    const std::string problem = path + ": cannot open: " + error_text(ENOENT);
    if (path == past.sysconfig.file || (past.cluster && path == past.cluster->file))
        throw Unavailable(problem);
    throw Error(problem);
}

/// All that cman alone can tell: this node's key.
Cluster cluster_of(const CmanStatus& cman) {
    const std::string origin = "cman_tool status";
    const Node node{.name = cman.node_name.empty() ? std::to_string(cman.node_id) : cman.node_name,
                    .origin = origin,
                    .id = cman.node_id,
                    .keys = {cman_key(cman.cluster_id, cman.node_id)}};
    return {.file = origin, .name = cman.cluster_name, .nodes = {node}};
}

}  // namespace

Configuration load_configuration(const Inputs& inputs, const Remembered& remembered, const Sysroot& sysroot,
                                 const FreezeGuard& guard) {
    const Configuration nothing, &past = remembered.configuration ? *remembered.configuration : nothing;
    Configuration configuration;
    Sysconfig& sysconfig = configuration.sysconfig;
    sysconfig = past.sysconfig;  // A fence chroot need not have the file.
    try {
        if (const auto file = read_input(inputs.sysconfig, default_sysconfig, past, guard))
            sysconfig = parse_sysconfig(file->text, file->path);
    } catch (const Unavailable& error) {
        if (!remembered.configuration) configuration.why_no_sysconfig = error.what();
    }
    if (inputs.key_value) sysconfig.key_value = inputs.key_value;
    if (!sysconfig.key_value) sysconfig.key_value = past.sysconfig.key_value;

    std::optional<File> cluster_conf, corosync_conf;
    if (inputs.cluster_conf || !inputs.corosync_conf)
        cluster_conf = read_input(inputs.cluster_conf, default_cluster_conf, past, guard);
    if (!cluster_conf) corosync_conf = read_input(inputs.corosync_conf, default_corosync_conf, past, guard);
    const auto cman = corosync_conf || remembered.skip_cman ? std::nullopt : ask_cman(guard);

    auto& cluster = configuration.cluster;
    if (cluster_conf)
        cluster = parse_cluster_conf(cluster_conf->text, cluster_conf->path,
                                     cman ? std::optional(cman->cluster_id) : std::nullopt);
    else if (corosync_conf)
        cluster = parse_corosync_conf(corosync_conf->text, corosync_conf->path,
                                      sysconfig.key_value.value_or(KeyValue::id));
    else if (past.cluster)
        cluster = past.cluster;
    else if (cman)
        cluster = cluster_of(*cman);

    if (!cluster) {
        configuration.why_no_local_node =
            formatted("no node list: neither {} nor {} exists", default_cluster_conf, default_corosync_conf);
    } else if (inputs.node) {
        configuration.local_node = node_named(*cluster, *inputs.node).name;
    } else {
        try {
            const bool same_cluster = past.cluster && past.cluster->name == cluster->name;
            configuration.local_node = past.local_node.empty() || !same_cluster
                                           ? identify_local_node(*cluster, sysroot, cman, guard).name
                                           : node_named(*cluster, past.local_node).name;
        } catch (const Error& error) {
            configuration.why_no_local_node = error.what();
        }
    }
    return configuration;
}

}  // namespace sharedroot::cluster
