// The stored form of the record: every field's name is here, and nowhere else. Each fields() takes its
// struct apart whole, so a member that is added without a name here does not compile.
#include "state/record_format.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "state/record_format_1.h"
#include "support/error.h"

namespace sharedroot::state {
namespace {

using nlohmann::json;

template <class T, class Struct>
concept is = std::same_as<std::remove_const_t<T>, Struct>;

void fields(is<cluster::DeviceList> auto& list, const auto& field) {
    auto& [text, origin, volume_group] = list;
    field("text", text);
    field("origin", origin);
    field("volume_group", volume_group);
}

void fields(is<cluster::Node> auto& node, const auto& field) {
    auto& [name, origin, id, aliases, macs, addresses, keys, key_source, other_keys, devices,
           has_fence_method] = node;
    field("name", name);
    field("origin", origin);
    field("id", id);
    field("aliases", aliases);
    field("macs", macs);
    field("addresses", addresses);
    field("keys", keys);
    field("key_source", key_source);
    field("other_keys", other_keys);
    field("devices", devices);
    field("has_fence_method", has_fence_method);
}

void fields(is<cluster::Cluster> auto& list, const auto& field) {
    auto& [file, name, nodes, devices, aptpl, ambiguous_id, from_corosync] = list;
    field("file", file);
    field("name", name);
    field("nodes", nodes);
    field("devices", devices);
    field("aptpl", aptpl);
    field("ambiguous_id", ambiguous_id);
    field("from_corosync", from_corosync);
}

void fields(is<cluster::Sysconfig> auto& sysconfig, const auto& field) {
    auto& [file, devices, volume_groups, foreign_keys, aptpl, key_value, manual_rejoin, warnings] = sysconfig;
    field("file", file);
    field("devices", devices);
    field("volume_groups", volume_groups);
    field("foreign_keys", foreign_keys);
    field("aptpl", aptpl);
    field("key_value", key_value);
    field("manual_rejoin", manual_rejoin);
    field("warnings", warnings);
}

void fields(is<cluster::CibNode> auto& node, const auto& field) {
    auto& [name, origin, id, can_be_fenced, keys, is_remote, port] = node;
    field("name", name);
    field("origin", origin);
    field("id", id);
    field("can_be_fenced", can_be_fenced);
    field("keys", keys);
    field("is_remote", is_remote);
    field("port", port);
}

void fields(is<cluster::Cib> auto& cib, const auto& field) {
    auto& [file, stamp, has_device, derives_keys, devices, stopped_devices, key_value, nodes, warnings] = cib;
    field("file", file);
    field("stamp", stamp);
    field("has_device", has_device);
    field("derives_keys", derives_keys);
    field("devices", devices);
    field("stopped_devices", stopped_devices);
    field("key_value", key_value);
    field("nodes", nodes);
    field("warnings", warnings);
}

void fields(is<cluster::Configuration> auto& configuration, const auto& field) {
    auto& [node_list, sysconfig, why_no_sysconfig, cib] = configuration;
    field("node_list", node_list);
    field("sysconfig", sysconfig);
    field("why_no_sysconfig", why_no_sysconfig);
    field("cib", cib);
}

void fields(is<KnownNode> auto& node, const auto& field) {
    auto& [name, id, standing, aliases, former_names, keys, initiators, added_at, removed_at] = node;
    field("name", name);
    field("id", id);
    field("standing", standing);
    field("aliases", aliases);
    field("former_names", former_names);
    field("keys", keys);
    field("initiators", initiators);
    field("added_at", added_at);
    field("removed_at", removed_at);
}

void fields(is<CallersKeyValue> auto& key_value, const auto& field) {
    auto& [given, in_files] = key_value;
    field("given", given);
    field("in_files", in_files);
}

void fields(is<Record> auto& record, const auto& field) {
    auto& [boot_id, follows_earlier_boot, key, key_being_left, earlier_keys, key_by_hand, agent_gave_key,
           key_value, aptpl, node_name, node_id, initiators, luns, matches, device_lists, entries_from_files,
           stopped_luns, forgotten_luns, luns_without_reservations, luns_without_abort, seen_keys,
           known_nodes, configuration] = record;
    field("boot_id", boot_id);
    field("follows_earlier_boot", follows_earlier_boot);
    field("key", key);
    field("key_being_left", key_being_left);
    field("earlier_keys", earlier_keys);
    field("key_by_hand", key_by_hand);
    field("agent_gave_key", agent_gave_key);
    field("key_value", key_value);
    field("aptpl", aptpl);
    field("node_name", node_name);
    field("node_id", node_id);
    field("initiators", initiators);
    field("luns", luns);
    field("matches", matches);
    field("device_lists", device_lists);
    field("entries_from_files", entries_from_files);
    field("stopped_luns", stopped_luns);
    field("forgotten_luns", forgotten_luns);
    field("luns_without_reservations", luns_without_reservations);
    field("luns_without_abort", luns_without_abort);
    field("seen_keys", seen_keys);
    field("known_nodes", known_nodes);
    field("configuration", configuration);
}

template <class Enum>
using Spellings = std::vector<std::pair<Enum, std::string_view>>;

Spellings<cluster::KeyValue> spellings(cluster::KeyValue) {
    using enum cluster::KeyValue;
    return {{id, "id"}, {hash, "hash"}};
}

Spellings<cluster::KeySource> spellings(cluster::KeySource) {
    using enum cluster::KeySource;
    return {{derived, "derived"},
            {cluster_conf, "cluster.conf"},
            {cib, "cib"},
            {missing_from_cib, "missing from cib"}};
}

Spellings<KnownNode::Standing> spellings(KnownNode::Standing) {
    using enum KnownNode::Standing;
    return {{member, "member"}, {removed, "removed"}, {split, "split"}};
}

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::same_as<T, std::string>;
template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept Map = requires {
    typename T::mapped_type;
};

/// Empty lists and texts, and unset values, are left out.
template <class T>
json to_json(const T& value) {
    json out;
    if constexpr (Scalar<T>) {
        out = value;
    } else if constexpr (std::same_as<T, Key>) {
        out = hex(value);
    } else if constexpr (std::is_enum_v<T>) {
        for (const auto& [each, word] : spellings(value))
            if (each == value) out = word;
    } else if constexpr (Optional<T>) {
        if (value) out = to_json(*value);
    } else if constexpr (Map<T>) {
        for (const auto& [name, item] : value) out[name] = to_json(item);
    } else if constexpr (std::ranges::range<T>) {
        for (const auto& item : value) out.push_back(to_json(item));
    } else {
        out = json::object();
        fields(value, [&](const char* name, const auto& member) {
            if (json stored = to_json(member); !stored.is_null() && stored != json(""))
                out[name] = std::move(stored);
        });
    }
    return out;
}

template <class T>
void from_json(const json& in, T& value) {
    if (in.is_null()) return;
    if constexpr (Scalar<T>) {
        in.get_to(value);
    } else if constexpr (std::same_as<T, Key>) {
        value = parse_listed_key(in.get_ref<const std::string&>());
    } else if constexpr (std::is_enum_v<T>) {
        const auto words = spellings(value);
        const auto found = std::ranges::find(words, in.get<std::string>(), &Spellings<T>::value_type::second);
        if (found == words.end()) fail("unknown value {}", in.dump());
        value = found->first;
    } else if constexpr (Optional<T>) {
        from_json(in, value.emplace());
    } else if constexpr (Map<T>) {
        for (const auto& [name, item] : in.get_ref<const json::object_t&>()) from_json(item, value[name]);
    } else if constexpr (std::ranges::range<T>) {
        for (const json& stored : in.get_ref<const json::array_t&>()) {
            typename T::value_type item{};
            from_json(stored, item);
            value.insert(value.end(), std::move(item));
        }
    } else {
        const auto& members = in.get_ref<const json::object_t&>();
        fields(value, [&](const char* name, auto& member) {
            if (const auto found = members.find(name); found != members.end())
                from_json(found->second, member);
        });
    }
}

template <class T>
T decoded(const json& in) {
    T value{};
    from_json(in, value);
    return value;
}

std::string text_of(const json& document) {
    return document.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

void require_whole(const Record& record) {
    if (!record.configuration || !record.configuration->node_list) return;
    for (const cluster::Node& node : record.configuration->node_list->nodes)
        if (node.keys.empty()) fail("node '{}' has no key", node.name);
}

/// Format 2 kept the names of the fields that it shares with format 1.
Record from_format_1(const json& document) {
    Format1 old{.shared = decoded<Record>(document)};
    from_json(document.at("former_clusters"), old.former_clusters);
    if (const json& configuration = document.at("configuration"); !configuration.is_null()) {
        from_json(configuration.at("cluster"), old.cluster);
        from_json(configuration.at("local_node"), old.local_node);
    }
    return migrated(std::move(old));
}

}  // namespace

std::string encode(const Record& record) {
    json document = to_json(record);
    document["format"] = record_format;
    document["boot_id"] = record.boot_id;
    return text_of(document);
}

Record decode_record(std::string_view text, const std::string& file) {
    try {
        const json document = json::parse(text);
        const int format = document.at("format").get<int>();
        if (format < 1 || format > record_format)
            fail("it has format {}, and this release reads formats 1 to {}", format, record_format);
        if (!document.contains("boot_id")) fail("it has no boot_id");
        Record record = format == 1 ? from_format_1(document) : decoded<Record>(document);
        require_whole(record);
        return record;
    } catch (const std::exception& error) {
        fail("{}: unusable record: {}", file, error.what());
    }
}

std::string encode(const cluster::Cib& cib) {
    return text_of(to_json(cib));
}

cluster::Cib decode_cib(std::string_view text) {
    return decoded<cluster::Cib>(json::parse(text));
}

}  // namespace sharedroot::state
