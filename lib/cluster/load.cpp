#include "cluster/load.h"

#include "cluster/cluster_conf.h"
#include "cluster/cman.h"
#include "cluster/corosync_conf.h"
#include "cluster/keys.h"
#include "cluster/sysconfig.h"
#include "support/error.h"

namespace sharedroot::cluster {
namespace {

using State = File::State;

void refuse_if_wrong(const File& file, const std::string& read_earlier) {
    if (file.state == State::unreadable || (file.state == State::missing && file.path != read_earlier))
        throw Error(file.text);
}

/// All that cman alone can tell: this node's key.
Cluster list_of(const CmanStatus& cman) {
    const std::string origin = "cman_tool status";
    const Node node{.name = cman.node_name.empty() ? std::to_string(cman.node_id) : cman.node_name,
                    .origin = origin,
                    .id = cman.node_id,
                    .keys = {cman_key(cman.cluster_id, cman.node_id)}};
    return {.file = origin, .name = cman.cluster_name, .nodes = {node}};
}

std::optional<Cluster> node_list_of(const Files& files, const Configuration* past) {
    const bool corosync = files.cluster_conf.state == State::absent;
    const File& file = corosync ? files.corosync_conf : files.cluster_conf;
    const auto cman = parse_cman_status(files.cman_status);
    if (file.state == State::read && !corosync)
        return parse_cluster_conf(file.text, file.path,
                                  cman ? std::optional(cman->cluster_id) : std::nullopt);
    if (file.state == State::read) {
        Cluster list = parse_corosync_conf(file.text, file.path, KeyValue::id);
        list.from_corosync = true;
        return list;
    }
    const bool remembered = past && past->node_list;
    refuse_if_wrong(file, remembered ? past->node_list->file : "");
    if (remembered) return past->node_list;
    if (file.state == State::unavailable && !past)
        fail("{}, and this boot has no record; run 'scsi_reserve start' at boot", file.text);
    return cman ? std::optional(list_of(*cman)) : std::nullopt;
}

}  // namespace

Configuration parse_files(const Files& files, const Configuration* past) {
    Configuration configuration;
    const File& sysconfig = files.sysconfig;
    refuse_if_wrong(sysconfig, past ? past->sysconfig.file : "");
    if (sysconfig.state == State::read)
        configuration.sysconfig = parse_sysconfig(sysconfig.text, sysconfig.path);
    else if (past)
        configuration.sysconfig = past->sysconfig;
    else
        configuration.why_no_sysconfig = sysconfig.text;
    configuration.node_list = node_list_of(files, past);
    return configuration;
}

}  // namespace sharedroot::cluster
