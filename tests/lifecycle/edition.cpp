#include "edition.h"

#include <algorithm>

#include "cluster/keys.h"
#include "programs/node.h"
#include "support/text.h"

namespace sharedroot::lifecycle {
namespace {

constexpr const char* cluster_name = "life";
constexpr std::uint32_t cluster_id = 10;

std::string cluster_conf(const Edition& edition) {
    std::string text =
        formatted("<cluster name='{}'><cman cluster_id='{}'/><clusternodes>\n", cluster_name, cluster_id);
    for (const Member& member : edition.members)
        text += formatted(
            "<clusternode name='{}' nodeid='{}'><fence><method><device "
            "name='s'{}>{}</device></method></fence></clusternode>\n",
            member.name, member.id,
            passes_keys(edition.stack) ? " key='" + hex(member.written_key) + "'" : "",
            member.own_lun ? "<scsi device='" + test::Node::device(*member.own_lun) + "'/>" : "");
    const std::string devices =
        edition.stack == Stack::cman_with_lvm ? "" : " devices='" + edition.device_list() + "'";
    return text + "</clusternodes><fencedevices><fencedevice name='s' agent='fence_scsi'" + devices +
           "/></fencedevices></cluster>\n";
}

std::string corosync_conf(const Edition& edition) {
    std::string text = formatted("totem {{\ncluster_name: {}\n}}\nnodelist {{\n", cluster_name);
    for (const Member& member : edition.members)
        if (!member.remote) text += formatted("node {{\nname: {}\nnodeid: {}\n}}\n", member.name, member.id);
    return text + "}\n";
}

}  // namespace

bool uses_cman(Stack stack) {
    return stack == Stack::cman || stack == Stack::cman_with_keys || stack == Stack::cman_with_lvm;
}

bool uses_pacemaker(Stack stack) {
    return stack == Stack::pacemaker || stack == Stack::pacemaker_mpath;
}

bool passes_keys(Stack stack) {
    return stack == Stack::cman_with_keys || stack == Stack::dlm_with_keys || stack == Stack::pacemaker_mpath;
}

const Member* Edition::member_on(int machine) const {
    const auto found = std::ranges::find(members, machine, &Member::machine);
    return found == members.end() ? nullptr : &*found;
}

Key Edition::key_of(const Member& member) const {
    if (has_written_key(member)) return member.written_key;
    if (uses_cman(stack)) return cluster::cman_key(cluster_id, member.id);
    const auto position =
        std::count_if(members.data(), &member, [](const Member& other) { return !other.remote; });
    return corosync_key(hashed ? cluster::KeyValue::hash : cluster::KeyValue::id, cluster_name, member.name,
                        position);
}

std::set<int> Edition::luns_of(const Member& member) const {
    std::set<int> all = luns;
    if (member.own_lun) all.insert(*member.own_lun);
    return all;
}

std::string Edition::device_list() const {
    std::vector<std::string> names;
    names.reserve(luns.size());
    for (const int lun : luns) names.push_back(test::Node::device(lun));
    return joined(names, ",");
}

std::string Edition::node_file() const {
    return uses_cman(stack) ? cluster_conf(*this) : corosync_conf(*this);
}

std::string Edition::sysconfig() const {
    if (uses_cman(stack) || uses_pacemaker(stack)) return {};
    return formatted("SCSI_RESERVATION_DEVICES={}\nSCSI_RESERVATION_KEY_VALUE={}\n", device_list(),
                     hashed ? "hash" : "id");
}

std::string Edition::cib() const {
    if (!uses_pacemaker(stack)) return "<cib/>\n";
    const bool mpath = stack == Stack::pacemaker_mpath;
    std::string map, nodes, remotes;
    for (const Member& member : members) {
        map += formatted("{}:{};", member.name, hex(member.written_key));
        if (!member.remote) nodes += formatted("<node id='{}' uname='{}'/>", member.id, member.name);
        if (member.remote)
            remotes +=
                formatted("<primitive id='{}' class='ocf' provider='pacemaker' type='remote'/>", member.name);
        if (!mpath && has_written_key(member))
            remotes += formatted(
                "<primitive class='stonith' type='fence_scsi'><instance_attributes><nvpair name='key' "
                "value='{}'/>"
                "<nvpair name='pcmk_host_list' value='{}'/></instance_attributes></primitive>",
                hex(member.written_key), member.name);
    }
    return formatted(
        "<cib><configuration><nodes>{}</nodes><resources><primitive id='f' class='stonith' "
        "type='{}'><instance_attributes>"
        "<nvpair name='devices' value='{}'/><nvpair name='{}' "
        "value='{}'/></instance_attributes></primitive>{}"
        "</resources></configuration></cib>\n",
        nodes, mpath ? "fence_mpath" : "fence_scsi", device_list(), mpath ? "pcmk_host_map" : "key_value",
        mpath    ? map
        : hashed ? "hash"
                 : "id",
        remotes);
}

std::string Edition::summary() const {
    std::vector<std::string> parts;
    parts.reserve(members.size());
    for (const Member& member : members)
        parts.push_back(formatted("m{} is {}{}, id {}, key {}{}", member.machine,
                                  member.remote ? "remote " : "", member.name, member.id, hex(key_of(member)),
                                  member.own_lun ? ", with " + test::Node::device(*member.own_lun) : ""));
    return joined(parts, "; ") + "; on " + device_list();
}

}  // namespace sharedroot::lifecycle
