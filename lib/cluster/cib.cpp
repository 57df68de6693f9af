#include "cluster/cib.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <map>

#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

namespace sharedroot::cluster {
namespace {

using xml::Element;

constexpr std::size_t max_cib_size = 1024 * mebibyte;

struct Parameter {
    std::string value, origin;
};

using Parameters = std::map<std::string, Parameter>;

struct Device {
    std::string agent;
    bool enabled = true;
    Parameters parameters;
};

int score_of(const Element* set) {
    std::string_view score = set->find("score").value_or("0");
    if (score.starts_with('+')) score.remove_prefix(1);
    const int infinity = std::numeric_limits<int>::max();
    if (score.ends_with("INFINITY")) return score.starts_with('-') ? -infinity : infinity;
    return parse_integer<int>(score).value_or(0);
}

bool matters(const std::string& name) {
    static const std::set<std::string> names = {"devices",        "key",           "key_value",
                                                "plug",           "port",          "pcmk_host_argument",
                                                "pcmk_host_list", "pcmk_host_map", "target-role"};
    return names.contains(name);
}

class Reader {
public:
    Reader(CibExcerpt excerpt, const std::string& file) : excerpt_(std::move(excerpt)), cib_{.file = file} {
        for (const Element& resource : excerpt_.stonith) index(resource);
    }

    Cib read() {
        std::vector<Device> devices = our_devices();
        for (Device& device : devices)
            if (const Parameter& list = device.parameters["devices"]; !list.value.empty())
                (device.enabled ? cib_.devices : cib_.stopped_devices).push_back({list.value, list.origin});
        // The keys of a stopped device are being retired if another runs; if not, it is only paused.
        if (std::ranges::any_of(devices, &Device::enabled))
            std::erase_if(devices, [](const Device& device) { return !device.enabled; });
        cib_.has_device = !devices.empty();
        if (!cib_.has_device) return std::move(cib_);

        for (const Element& element : excerpt_.nodes) {
            CibNode& named = node(element.find("uname").value_or(""), at(element.line));
            named.can_be_fenced = named.is_remote = element.find("type") == "remote";
            if (!named.can_be_fenced)
                named.id = parse_integer<std::uint32_t>(element.find("id").value_or(""));
        }
        for (const auto& [name, line] : excerpt_.remote_nodes) {
            CibNode& named = node(name, at(line));
            named.can_be_fenced = named.is_remote = true;
        }
        for (const Device& device : devices) read_device(device);
        std::erase_if(cib_.nodes, [](const CibNode& named) { return named.name.empty(); });
        return std::move(cib_);
    }

private:
    std::string at(int line) const { return formatted("{}:{}", cib_.file, line); }

    void index(const Element& element) {
        if (const auto id = element.find("id")) by_id_.emplace(*id, &element);
        for (const Element& child : element.children) index(child);
    }

    /// The element itself, or the one that it stands for; null if that is not in the excerpt.
    const Element* resolve(const Element& element, std::string_view attribute = "id-ref") const {
        const auto id = element.find(attribute);
        if (!id) return &element;
        const auto found = by_id_.find(*id);
        return found == by_id_.end() ? nullptr : found->second;
    }

    std::vector<const Element*> resolved(const Element& parent, std::string_view path) {
        std::vector<const Element*> elements;
        for (const Element* element : parent.all(path)) {
            if (const Element* target = resolve(*element))
                elements.push_back(target);
            else
                cib_.warnings.push_back(at(element->line) +
                                        ": an id-ref that leaves the fence devices is not read");
        }
        return elements;
    }

    /// Adds those that are not set yet. The set with the highest score has the first word.
    void read_parameters(const Element& resource, std::string_view kind, Parameters& parameters) {
        std::vector<const Element*> sets = resolved(resource, kind);
        std::ranges::stable_sort(sets, std::greater(), score_of);
        for (const Element* set : sets)
            for (const Element* pair : resolved(*set, "nvpair")) {
                const std::string name(pair->find("name").value_or(""));
                if (!matters(name) || parameters.contains(name)) continue;
                const bool has_rule = !set->all("rule").empty();
                parameters[name] = {has_rule ? "" : std::string(trimmed(pair->find("value").value_or(""))),
                                    at(pair->line)};
                if (has_rule)
                    cib_.warnings.push_back(
                        formatted("{}: '{}' depends on a rule, so it counts only when Pacemaker passes it",
                                  at(pair->line), name));
            }
    }

    std::vector<Device> our_devices() {
        std::vector<Device> devices;
        for (const Element& resource : excerpt_.stonith) {
            const Element* pattern = resolve(resource, "template");
            if (resource.name != "primitive" || !pattern || !is_our_agent(pattern->find("type").value_or("")))
                continue;
            Device device{std::string(*pattern->find("type"))};
            Parameters meta;
            for (const Element* element : {&resource, pattern}) {
                read_parameters(*element, "instance_attributes", device.parameters);
                read_parameters(*element, "meta_attributes", meta);
                if (pattern == &resource) break;
            }
            const std::string& role = meta["target-role"].value;
            device.enabled = role.empty()
                                 ? !excerpt_.in_stopped_parent.contains(&resource - excerpt_.stonith.data())
                                 : !equal_ignoring_case(role, "stopped");
            devices.push_back(std::move(device));
        }
        return devices;
    }

    CibNode& node(std::string_view name, const std::string& origin) {
        const auto [entry, added] = positions_.emplace(lower_case(name), cib_.nodes.size());
        if (added) cib_.nodes.push_back({std::string(name), origin});
        if (cib_.nodes.size() > 2 * max_nodes)
            fail("{}: names more nodes than the limit of {}", origin, max_nodes);
        return cib_.nodes[entry->second];
    }

    template <class Step>
    void warn_if_bad(const Parameter& parameter, const Step& step) {
        try {
            step();
        } catch (const Error& error) {
            cib_.warnings.push_back(parameter.origin + ": " + error.what());
        }
    }

    void give_key(std::string_view name, std::string_view text, const Parameter& parameter) {
        CibNode& owner = node(name, parameter.origin);
        warn_if_bad(parameter, [&] {
            const Key key = parse_key(text);
            if (std::ranges::count(owner.keys, key) == 0) owner.keys.push_back(key);
            owner.origin = parameter.origin;
            if (owner.keys.size() > 1)
                fail("node '{}' is given several keys but registers only one, which a stock agent may miss",
                     name);
        });
    }

    void read_device(Device device) {
        Parameters& given = device.parameters;
        if (const Parameter& scheme = given["key_value"]; !scheme.value.empty() && !cib_.key_value)
            warn_if_bad(scheme, [&] { cib_.key_value = parse_key_value(scheme.value); });

        // A parameter that is set wins over what Pacemaker would take from the map.
        const bool is_mpath = device.agent == "fence_mpath";
        const Parameter* fixed = &given["key"];
        for (const char* name : {"plug", "port"})
            if (is_mpath && fixed->value.empty()) fixed = &given[name];
        const bool maps_keys =
            fixed->value.empty() && (is_mpath || given["pcmk_host_argument"].value == "key");
        cib_.derives_keys |= fixed->value.empty() && !maps_keys;

        std::set<std::string_view> hosts;
        const Parameter &list = given["pcmk_host_list"], &map = given["pcmk_host_map"];
        for (const auto name : split(list.value, ",; \t\r\n")) {
            node(name, list.origin).can_be_fenced = true;
            hosts.insert(name);
        }
        for (const auto entry : split(map.value, "; \t\r\n")) {
            const std::string_view name = entry.substr(0, entry.find_first_of(":="));
            node(name, map.origin).can_be_fenced = true;
            if (list.value.empty()) hosts.insert(name);
            for (const auto value : split(entry.substr(name.size()), ":=,")) {
                if (maps_keys)
                    give_key(name, value, map);
                else if (!is_mpath && !parse_integer<std::uint32_t>(value))
                    node(name, map.origin).port = value;
            }
        }
        if (!fixed->value.empty() && hosts.size() == 1) give_key(*hosts.begin(), fixed->value, *fixed);
    }

    CibExcerpt excerpt_;
    Cib cib_;
    std::map<std::string, const Element*, std::less<>> by_id_;
    std::map<std::string, std::size_t> positions_;  ///< In `cib_.nodes`, by name in lower case.
};

}  // namespace

Cib parse_cib(const XmlSource& source, const std::string& file) {
    return Reader(excerpt_of(source, file), file).read();
}

Cib read_cib(const std::string& file) {
    const Descriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC));
    if (!input) fail("{}: cannot open: {}", file, error_text(errno));
    return parse_cib(
        [&](xml::Handler& handler) { xml::stream_descriptor(input.get(), file, max_cib_size, handler); },
        file);
}

}  // namespace sharedroot::cluster
