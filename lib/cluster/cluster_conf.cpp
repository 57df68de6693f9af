#include "cluster/cluster_conf.h"

#include <algorithm>
#include <map>

#include "cluster/keys.h"
#include "support/error.h"
#include "support/text.h"
#include "support/xml.h"

namespace sharedroot::cluster {
namespace {

using xml::Element;

std::string value(const Element& element, std::string_view attribute) {
    return std::string(trimmed(element.find(attribute).value_or("")));
}

std::string agent_of(const Element& fence_device) {
    return std::string(base_name(value(fence_device, "agent")));
}

/// By name.
std::map<std::string, const Element*> our_fence_devices(const Element& root) {
    std::map<std::string, const Element*> ours;
    for (const Element* device : root.all("fencedevices/fencedevice"))
        if (is_our_agent(agent_of(*device))) ours.emplace(value(*device, "name"), device);
    return ours;
}

class Reader {
public:
    Reader(std::string_view text, const std::string& file) : root_(xml::parse_tree(text, file)) {
        cluster_.file = file;
    }

    Cluster read(std::optional<std::uint32_t> running_id) {
        if (root_.name != "cluster")
            fail("{}: the root element is <{}>, not <cluster>", at(root_), root_.name);
        cluster_.name = value(root_, "name");
        read_cluster_ids(running_id);
        read_fence_devices();
        for (const Element* node : root_.all("clusternodes/clusternode"))
            cluster_.nodes.push_back(read_node(*node));
        cluster_.ambiguous_id &=
            std::ranges::any_of(cluster_.nodes, [](const Node& node) { return node.keys.size() > 1; });
        check_nodes(cluster_);
        return std::move(cluster_);
    }

private:
    std::string at(const Element& element) const { return formatted("{}:{}", cluster_.file, element.line); }

    std::string required(const Element& element, std::string_view attribute) const {
        std::string text = value(element, attribute);
        if (text.empty()) fail("{}: <{}> has no {}", at(element), element.name, attribute);
        return text;
    }

    std::optional<bool> boolean(const Element& element, std::string_view attribute) const {
        const std::string text = value(element, attribute);
        const auto result = parse_boolean(text);
        if (!result && !text.empty()) fail("{}: {}='{}' is neither yes nor no", at(element), attribute, text);
        return result;
    }

    void read_cluster_ids(std::optional<std::uint32_t> running_id) {
        std::uint32_t configured = 0;
        std::optional<bool> hashed;
        for (const Element* cman : root_.all("cman")) {
            hashed = boolean(*cman, "hash_cluster_id");
            if (!cman->find("cluster_id")) continue;
            const auto id = parse_integer<std::uint16_t>(value(*cman, "cluster_id"));
            if (!id)
                fail("{}: cluster_id '{}' is not a number from 0 to 65535", at(*cman),
                     value(*cman, "cluster_id"));
            configured = *id;
        }
        if (cluster_.name.empty() && configured == 0)
            fail("{}: <cluster> has no name and <cman> no cluster_id, so no node has a key", at(root_));
        // Even where cman has spoken, a peer may have registered from its initrd under either hash.
        ids_ = {shift_cluster_id(cluster_.name), fnv_cluster_id(cluster_.name)};
        if (hashed == true) std::swap(ids_[0], ids_[1]);
        if (configured != 0) ids_ = {configured};
        if (running_id) {
            std::erase(ids_, *running_id);
            ids_.insert(ids_.begin(), *running_id);
        }
        cluster_.ambiguous_id = !running_id && configured == 0 && !hashed;
    }

    void read_fence_devices() {
        ours_ = our_fence_devices(root_);
        std::set<std::string> in_use;
        for (const char* path : {"fence/method/device", "unfence/device"})
            for (const Element* device : root_.all(std::string("clusternodes/clusternode/") + path))
                if (ours_.contains(value(*device, "name"))) in_use.insert(value(*device, "name"));
        std::map<std::string, int> uses;
        for (const Element* device : root_.all("fencedevices/fencedevice")) {
            const std::string name = value(*device, "name");
            if (!ours_.contains(name)) continue;
            if (++uses[name] > 1) fail("{}: a second <fencedevice> is named '{}'", at(*device), name);
            // One that is left over may name LUNs that are long gone.
            if (in_use.empty() || in_use.contains(name)) read_devices(*device, cluster_.devices);
        }
    }

    void read_devices(const Element& element, std::vector<DeviceList>& lists) {
        if (const std::string list = value(element, "devices"); !list.empty())
            lists.push_back({list, at(element)});
        for (const Element& child : element.children) {
            if (child.name == "scsi") lists.push_back({required(child, "device"), at(child)});
            if (child.name == "vg") lists.push_back({required(child, "name"), at(child), true});
        }
        if (const auto aptpl = boolean(element, "aptpl")) cluster_.aptpl = aptpl;
    }

    Node read_node(const Element& element) {
        Node node{.name = required(element, "name"), .origin = at(element), .has_fence_method = false};
        if (const auto id = element.find("nodeid")) node.id = parse_node_id(*id, node.origin);
        for (const Element* altname : element.all("altname"))
            node.aliases.push_back(required(*altname, "name"));
        for (const Element* card : element.all("com_info/eth")) {
            if (const auto mac = value(*card, "mac"); !mac.empty()) node.macs.push_back(lower_case(mac));
            if (const auto ip = value(*card, "ip"); !ip.empty()) node.addresses.push_back(ip);
        }
        for (const Element* device : element.all("fence/method/device"))
            node.has_fence_method |= read_reference(*device, node);
        for (const Element* device : element.all("unfence/device")) read_reference(*device, node);

        if (!node.keys.empty()) return node;
        if (!node.id) fail("{}: node '{}' has no nodeid, so it has no key", node.origin, node.name);
        for (const std::uint32_t id : ids_) node.keys.push_back(cman_key(id, *node.id));
        return node;
    }

    /// False if the <device> belongs to another agent.
    bool read_reference(const Element& device, Node& node) {
        const auto found = ours_.find(value(device, "name"));
        if (found == ours_.end()) return false;
        read_devices(device, node.devices);
        read_key(device, "key", node);
        read_key(*found->second, "key", node);
        if (agent_of(*found->second) == "fence_mpath" && !device.find("key")) {
            read_key(device, "plug", node);
            read_key(device, "port", node);
        }
        return true;
    }

    void read_key(const Element& element, std::string_view attribute, Node& node) const {
        const auto text = element.find(attribute);
        if (!text) return;
        const Key key = at_place(at(element), [&] { return parse_key(*text); });
        if (!node.keys.empty() && node.keys.front() != key)
            fail("{}: node '{}' has two keys, {} and {}", at(element), node.name, hex(node.keys.front()),
                 hex(key));
        node.keys = {key};
        node.key_source = KeySource::cluster_conf;
    }

    Element root_;
    Cluster cluster_;
    std::vector<std::uint32_t> ids_;
    std::map<std::string, const Element*> ours_;
};

}  // namespace

Cluster parse_cluster_conf(std::string_view text, const std::string& file,
                           std::optional<std::uint32_t> running_id) {
    return Reader(text, file).read(running_id);
}

bool configures_our_agent(std::string_view text, const std::string& file) {
    return !our_fence_devices(xml::parse_tree(text, file)).empty();
}

}  // namespace sharedroot::cluster
