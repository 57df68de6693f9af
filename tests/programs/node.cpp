#include "node.h"

#include <algorithm>

#include "fence_scsi/agent.h"
#include "scsi_reserve/program.h"
#include "support/text.h"

namespace sharedroot::test {

std::ostream& operator<<(std::ostream& stream, const Ran& ran) {
    return stream << "exit " << ran.status << "\nstdout: " << ran.out << "\nstderr: " << ran.err;
}

Node::Node(int number, const std::string& shared_files) : number_(number) {
    set_host_name(formatted("node{}", number));
    locations = {{"cluster-conf", shared_files + "/cluster.conf"},
                 {"sysconfig", shared_files + "/sysconfig"},
                 {"cib", shared_files + "/cib.xml"},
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
    files.add_disk(std::string(base_name(device(lun, path))), wwid(lun), path);
    files.attach(std::string(base_name(device(lun, path))), path, target.fabric, 10 * number_ + path);
    array.wires[device(lun, path)] = {&target, 10 * number_ + path, wwid(lun)};
}

void Node::unplug(int lun, int path) {
    files.remove_device(std::string(base_name(device(lun, path))));
    array.wires.erase(device(lun, path));
}

int Node::writable_paths() const {
    return static_cast<int>(std::ranges::count_if(
        array.wires, [](const auto& wire) { return wire.second.lun->can_write(wire.second.nexus); }));
}

std::string wwid(int lun) {
    return formatted("naa.5{:015}", lun);
}

}  // namespace sharedroot::test
