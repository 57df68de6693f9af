#include "cluster_fixture.h"

#include <algorithm>

#include "fence_scsi/agent.h"
#include "scsi_reserve/program.h"
#include "support/text.h"

namespace sharedroot::test {

std::ostream& operator<<(std::ostream& stream, const Ran& ran) {
    return stream << "exit " << ran.status << "\nstdout: " << ran.out << "\nstderr: " << ran.err;
}

Node::Node(int number, const std::string& shared_files) : number_(number) {
    files.write("proc/sys/kernel/hostname", formatted("node{}\n", number));
    locations = {{"cluster-conf", shared_files + "/cluster.conf"},
                 {"sysconfig", shared_files + "/sysconfig"},
                 {"state-dir", files.path("state")},
                 {"sysroot", files.root()}};
}

Ran Node::launch(const cli::Invocation& invocation) {
    ran_ = {};
    ran_.status = (invocation.name == "scsi_reserve" ? reserve::run : agent::run)(invocation, *this);
    return ran_;
}

Ran Node::run(const std::string& command) {
    const auto words = split(command);
    cli::Invocation invocation{std::string(words.front()), {words.begin() + 1, words.end()}};
    for (const auto& [name, value] : locations)
        if (command.find("--" + name) == std::string::npos)
            invocation.arguments.push_back("--" + name + '=' + value);
    return launch(invocation);
}

Ran Node::call(const std::string& lines, const std::string& name) {
    return call_verbatim(joined(split(lines), "\n"), name);
}

Ran Node::call_verbatim(const std::string& text, const std::string& name) {
    input = text + '\n';
    for (const auto& [key, value] : locations) input += key + '=' + value + '\n';
    return launch({name, {}});
}

std::string Node::device(int lun, int path) {
    const int index = 4 * (lun - 1) + path;
    std::string letters(1, static_cast<char>('a' + index % 26));
    if (index >= 26) letters.insert(0, 1, static_cast<char>('a' + index / 26 - 1));
    return "/dev/sd" + letters;
}

void Node::plug(sim::Lun& target, int lun, int path) {
    files.add_disk(std::string(base_name(device(lun, path))), Cluster::wwid(lun), path);
    array.wires[device(lun, path)] = {&target, 10 * number_ + path};
}

void Node::unplug(int lun, int path) {
    files.remove_device(std::string(base_name(device(lun, path))));
    array.wires.erase(device(lun, path));
}

int Node::writable_paths() const {
    return static_cast<int>(std::ranges::count_if(
        array.wires, [](const auto& wire) { return wire.second.lun->can_write(wire.second.nexus); }));
}

std::string Cluster::wwid(int lun) {
    return formatted("naa.5{:015}", lun);
}

void Cluster::build(int lun_count, int paths) {
    for (int number = 1; number <= lun_count; ++number) {
        luns.emplace_back();
        for (Node* node : {&a, &b, &c})
            for (int path = 0; path < paths; ++path) node->plug(luns.back(), number, path);
    }
    write_cluster_conf();
    etc.write("sysconfig", "");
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

}  // namespace sharedroot::test
