#pragma once

#include "policy/model/dialect.h"
#include "support/xml.h"

/// What the editors of a CIB share.
namespace sharedroot::policy {

inline xml::Element name_value_pair(const std::string& id, const std::string& name,
                                    const std::string& value) {
    return {"nvpair", {{"id", id}, {"name", name}, {"value", value}}};
}

/// A set of pairs, such as <meta_attributes>, in the dialect's form.
inline xml::Element pair_set(const Dialect& dialect, const std::string& tag, const std::string& id,
                             std::vector<xml::Element> pairs) {
    if (dialect.name == heartbeat.name) pairs = {{"attributes", {}, pairs}};
    return {tag, {{"id", id}}, std::move(pairs)};
}

/// The <nvpair>s in an element's sets of one kind, in either dialect's form.
inline std::vector<const xml::Element*> pairs_in(const xml::Element& owner, const std::string& sets) {
    std::vector<const xml::Element*> pairs = owner.all(sets + "/nvpair");
    for (const xml::Element* pair : owner.all(sets + "/attributes/nvpair")) pairs.push_back(pair);
    return pairs;
}

inline std::string value_of(const xml::Element& element, std::string_view attribute) {
    return std::string(element.find(attribute).value_or(""));
}

}  // namespace sharedroot::policy
