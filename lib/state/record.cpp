#include "state/record.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/error.h"

// The member names below are the stored format: renaming one needs a new record_format.

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
    static void to_json(json& out, const std::optional<T>& value) { out = value ? json(*value) : json(); }
    static void from_json(const json& in, std::optional<T>& value) {
        value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
    }
};

template <>
struct nlohmann::adl_serializer<sharedroot::Key> {
    static void to_json(json& out, sharedroot::Key key) { out = sharedroot::hex(key); }
    static void from_json(const json& in, sharedroot::Key& key) {
        key = sharedroot::parse_key(in.get<std::string>());
    }
};

namespace sharedroot::cluster {

NLOHMANN_JSON_SERIALIZE_ENUM(KeyValue, {{KeyValue::id, "id"}, {KeyValue::hash, "hash"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceList, text, origin, volume_group)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Node, name, origin, id, aliases, keys, devices, has_fence_method)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cluster, file, name, nodes, devices, aptpl, ambiguous_id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sysconfig, file, devices, volume_groups, foreign_keys, aptpl, key_value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Configuration, cluster, sysconfig, why_no_sysconfig, local_node,
                                   why_no_local_node)

}  // namespace sharedroot::cluster

namespace sharedroot::state {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, boot_id, key, aptpl, luns, matches, device_lists, stopped_luns,
                                   seen_keys, configuration, former_clusters)

namespace {

using nlohmann::json;

std::string text_of(const json& document) {
    return document.dump(1, ' ', false, json::error_handler_t::replace) + '\n';
}

void require_keys(const cluster::Configuration& configuration) {
    if (!configuration.cluster) return;
    for (const cluster::Node& node : configuration.cluster->nodes)
        if (node.keys.empty()) fail("node '{}' has no key", node.name);
}

template <class Convert>
auto decode(std::string_view text, const std::string& file, const Convert& convert) {
    try {
        return convert(json::parse(text));
    } catch (const std::exception& error) {
        fail("{}: unusable record: {}", file, error.what());
    }
}

}  // namespace

void Record::replace_configuration(const cluster::Configuration& current) {
    const auto keeps_its_keys = [&](const cluster::Node& old) {
        return current.cluster && std::ranges::any_of(current.cluster->nodes, [&](const cluster::Node& node) {
                   return node.name == old.name &&
                          std::ranges::includes(with_trial_keys(node.keys), with_trial_keys(old.keys));
               });
    };
    if (configuration && configuration->cluster &&
        !std::ranges::all_of(configuration->cluster->nodes, keeps_its_keys))
        former_clusters.push_back(*configuration->cluster);
    configuration = current;
}

void Record::drop_lun(const std::string& wwid) {
    luns.erase(wwid);
    for (auto& [entry, wwids] : matches) wwids.erase(wwid);
    std::erase_if(matches, [](const auto& entry) { return entry.second.empty(); });
}

std::string encode(const Record& record) {
    json document = record;
    document["format"] = record_format;
    return text_of(document);
}

std::string encode(const cluster::Configuration& configuration) {
    return text_of(configuration);
}

Record decode_record(std::string_view text, const std::string& file) {
    return decode(text, file, [](const json& document) {
        if (const int format = document.at("format").get<int>(); format != record_format)
            fail("it has format {}, and this release reads format {}", format, record_format);
        auto record = document.get<Record>();
        if (record.configuration) require_keys(*record.configuration);
        return record;
    });
}

cluster::Configuration decode_configuration(std::string_view text, const std::string& file) {
    return decode(text, file, [](const json& document) { return document.get<cluster::Configuration>(); });
}

}  // namespace sharedroot::state
