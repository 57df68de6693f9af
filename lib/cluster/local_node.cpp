#include "cluster/local_node.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

namespace sharedroot::cluster {
namespace {

using Words = std::set<std::string>;

const Node& node_with_id(const Cluster& cluster, std::string_view text, const std::string& origin) {
    const std::uint32_t id = parse_node_id(text, origin);
    const auto node = std::ranges::find(cluster.nodes, id, &Node::id);
    if (node == cluster.nodes.end()) fail("{}: no node of {} has nodeid {}", origin, cluster.file, id);
    return *node;
}

const Node* by_boot_parameter(const Cluster& cluster, const Sysroot& sysroot) {
    const std::string line = sysroot.attribute("/proc/cmdline");
    std::optional<std::string_view> id;
    for (const auto word : split(line, " \t\""))
        if (word.starts_with("nodeid=")) id = word.substr(word.find('=') + 1);
    return id ? &node_with_id(cluster, *id, "the kernel command line") : nullptr;
}

const Node* by_node_id_file(const Cluster& cluster, const Sysroot& sysroot, const FreezeGuard& guard) {
    for (const std::string file : {"/dev/.initramfs/comoonics.nodeid",
                                   "/var/cache/comoonics-repository/comoonics.nodeid", "/tmp/osr.nodeid"}) {
        struct stat status {};
        const std::string path = sysroot.outside(file);
        if (!guard.may_touch(path) || lstat(path.c_str(), &status) != 0) continue;
        // Anyone can create a file in /tmp.
        if (status.st_uid != 0 && status.st_uid != geteuid()) continue;
        if (const std::string id = sysroot.attribute(file); !id.empty())
            return &node_with_id(cluster, id, path);
    }
    return nullptr;
}

template <class Test>
const Node* only_node(const Cluster& cluster, std::string_view clue, const Test& fits) {
    const Node* found = nullptr;
    for (const Node& node : cluster.nodes) {
        if (!fits(node)) continue;
        if (found)
            fail("{}: this machine has {} of both '{}' and '{}'", node.origin, clue, found->name, node.name);
        found = &node;
    }
    return found;
}

bool overlaps(const std::vector<std::string>& theirs, const Words& ours) {
    return std::ranges::any_of(theirs,
                               [&](const std::string& word) { return ours.contains(lower_case(word)); });
}

const Node* by_mac(const Cluster& cluster, const Sysroot& sysroot) {
    if (std::ranges::all_of(cluster.nodes, [](const Node& node) { return node.macs.empty(); }))
        return nullptr;
    Words macs;
    // A bonded card shows the bond's address in place of its own.
    for (const std::string& card : sysroot.list("/sys/class/net"))
        for (const char* file : {"/address", "/bonding_slave/perm_hwaddr"})
            macs.insert(lower_case(sysroot.attribute("/sys/class/net/" + card + file)));
    macs.erase("00:00:00:00:00:00");
    return only_node(cluster, "a MAC", [&](const Node& node) { return overlaps(node.macs, macs); });
}

std::string host_name(const Sysroot& sysroot) {
    const std::string name = sysroot.attribute("/proc/sys/kernel/hostname");
    utsname system{};
    return name.empty() && uname(&system) == 0 ? system.nodename : name;
}

Words local_addresses() {
    Words addresses;
    ifaddrs* list = nullptr;
    if (getifaddrs(&list) != 0) return addresses;
    for (const ifaddrs* entry = list; entry; entry = entry->ifa_next) {
        const int family = entry->ifa_addr ? entry->ifa_addr->sa_family : AF_UNSPEC;
        const void* address = nullptr;
        if (family == AF_INET) address = &reinterpret_cast<sockaddr_in*>(entry->ifa_addr)->sin_addr;
        if (family == AF_INET6) address = &reinterpret_cast<sockaddr_in6*>(entry->ifa_addr)->sin6_addr;
        std::array<char, INET6_ADDRSTRLEN> text{};
        if (address && inet_ntop(family, address, text.data(), text.size())) addresses.insert(text.data());
    }
    freeifaddrs(list);
    return addresses;
}

/// Names are looked up in /etc/hosts alone: NSS and DNS may block while a fence is pending.
const Node* by_address(const Cluster& cluster, const Sysroot& sysroot, const FreezeGuard& guard) {
    Words ours = local_addresses();
    const std::string file = sysroot.outside("/etc/hosts");
    const std::string hosts =
        guard.may_touch(file) ? read_file_if_present(file, 64 * mebibyte).value_or("") : "";
    for (const auto line : lines_of(hosts)) {
        const auto words = split(line.substr(0, line.find('#')));
        // Loopback lines name other hosts too, to block them or by mistake.
        if (words.empty() || words[0].starts_with("127.") || words[0] == "::1") continue;
        if (ours.contains(lower_case(words[0])))
            for (const auto name : words) ours.insert(lower_case(name));
    }
    return only_node(cluster, "an address", [&](const Node& node) {
        return overlaps({node.name}, ours) || overlaps(node.aliases, ours) || overlaps(node.addresses, ours);
    });
}

}  // namespace

const Node& identify_local_node(const Cluster& cluster, const Sysroot& sysroot,
                                const std::optional<CmanStatus>& cman, const FreezeGuard& guard) {
    if (const Node* node = by_boot_parameter(cluster, sysroot)) return *node;
    if (const Node* node = by_node_id_file(cluster, sysroot, guard)) return *node;
    if (cman) return node_with_id(cluster, std::to_string(cman->node_id), "cman_tool status");
    if (const Node* node = by_mac(cluster, sysroot)) return *node;
    const std::string host = host_name(sysroot);
    if (const Node* node = parse_integer<int>(host) ? nullptr : find_node(cluster, host)) return *node;
    if (const Node* node = by_address(cluster, sysroot, guard)) return *node;
    fail(
        "{}: cannot tell which node this is: no nodeid= on the kernel command line, no cman, and no node has "
        "one of its MACs, its host name '{}' or one of its addresses",
        cluster.file, host);
}

}  // namespace sharedroot::cluster
