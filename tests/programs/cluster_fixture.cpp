#include "cluster_fixture.h"

#include "support/text.h"

namespace sharedroot::test {

void Cluster::build(int lun_count, int paths) {
    for (int number = 1; number <= lun_count; ++number) {
        luns.emplace_back();
        for (Node* node : {&a, &b, &c})
            for (int path = 0; path < paths; ++path) node->plug(luns.back(), number, path);
    }
    write_cluster_conf();
    etc.write("sysconfig", "");
    etc.write("cib.xml", "<cib/>");
}

void Cluster::form(int lun_count, int paths) {
    build(lun_count, paths);
    for (Node* node : {&a, &b}) {
        ASSERT_THAT(node->run("scsi_reserve start"), Succeeds());
        node->array.sent.clear();
        node->logged.clear();
    }
}

void Cluster::write_cluster_conf(const std::string& devices, const std::string& cman,
                                 const std::string& more_nodes) {
    std::string text = "<cluster name='cluster66'>" + cman + "<clusternodes>\n";
    for (int n = 1; n <= 3; ++n)
        text += formatted(
            "<clusternode name='node{0}' nodeid='{0}'><altname name='alt{0}.example.com'/>"
            "<fence><method><device name='scsi'/></method></fence></clusternode>\n",
            n);
    etc.write("cluster.conf",
              text + more_nodes +
                  "</clusternodes><fencedevices>\n<fencedevice name='scsi' agent='fence_scsi'>" + devices +
                  "</fencedevice>\n<fencedevice name='ilo' agent='fence_ilo' passwd='s3cret'/>"
                  "</fencedevices></cluster>\n");
}

void Cluster::use_corosync(const std::vector<std::string>& names) {
    std::string text = "totem {\ncluster_name: mycluster\n}\nnodelist {\n";
    for (const std::string& name : names)
        text += formatted("node {{\nname: {}\nnodeid: {}\n}}\n", name, name.back());
    for (Node* node : {&a, &b, &c})
        node->locations[0] = {"corosync-conf", etc.write("corosync.conf", text + "}\n")};
    etc.write("sysconfig", "SCSI_RESERVATION_DEVICES='/dev/sd.*'");
}

void Cluster::write_cib(const std::string& agent, const std::string& parameters,
                        const std::string& more_resources) {
    std::string pairs;
    for (const auto pair : split(parameters))
        pairs += formatted("<nvpair name='{}' value='{}'/>\n", pair.substr(0, pair.find('=')),
                           pair.substr(pair.find('=') + 1));
    etc.write(
        "cib.xml",
        formatted(
            "<cib><configuration><nodes/><resources><primitive id='f' class='stonith' type='{}'>"
            "<instance_attributes>\n{}</instance_attributes></primitive>{}</resources></configuration></cib>",
            agent, pairs, more_resources));
}

void Cluster::hide_holders() {
    for (sim::Lun& each : luns) each.supports_full_status = false;
}

}  // namespace sharedroot::test
