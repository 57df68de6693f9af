#pragma once

#include <initializer_list>
#include <set>

#include "policy/model/cluster.h"
#include "support/error.h"
#include "support/text.h"
#include "support/xml.h"

namespace sharedroot::policy {

using xml::Element;

/// A piece of the input's text; `name` is what messages call it.
struct Setting {
    static constexpr int supposed = -1;  ///< The line of what a what-if gives.

    std::string_view name, text;
    int line = 0;
    bool tolerated =
        false;  ///< No schema checks it, and the cluster runs on with the default if it is wrong.

    explicit operator bool() const { return line != 0; }
};

/// Unset if the attribute is absent.
Setting attribute(const Element& element, std::string_view name);

inline Setting tolerated(Setting setting) {
    setting.tolerated = true;
    return setting;
}

inline Setting either(const Setting& preferred, const Setting& other) {
    return preferred ? preferred : other;
}

/// The model under construction, and the conversions from text that all readers share. Each returns its
/// fallback for an unset value, and passes a malformed one to reject().
struct Reading {
    Configuration& configuration;
    Cluster& cluster;
    std::map<std::string_view, const Element*> reusable{};  ///< What an id-ref or a template may name.
    mutable std::size_t expansions = 0;
    mutable std::set<std::string> warned{};

    [[noreturn]] void refuse(const Element& element, std::string_view cause) const;
    [[noreturn]] void refuse(const Setting& setting, std::string_view expected) const;
    void warn(int line, std::string_view text) const;

    /// Refuses a malformed setting or, if it is tolerated, warns that it is ignored.
    void reject(const Setting& setting, std::string_view expected) const;

    /// Counts one more reading of an element. References multiply, so a small file can ask for very many.
    void spend(const Element& element) const;

    Setting required(const Element& element, std::string_view name) const;
    bool boolean(const Setting& setting, bool fallback) const;
    Score score(const Setting& setting, Score fallback) const;
    int count(const Setting& setting, int fallback) const;
    std::int64_t milliseconds(const Setting& setting) const;
    Role role(const Setting& setting) const;
    Node& add_node(int line, std::string_view name) const;

    template <class Value>
    Value choice(const Setting& setting, Value fallback,
                 std::initializer_list<std::pair<std::string_view, Value>> words) const {
        if (!setting) return fallback;
        std::vector<std::string_view> known;
        for (const auto& [word, value] : words) {
            if (same_word(word, setting.text)) return value;
            known.push_back(word);
        }
        reject(setting, "one of " + joined(known));
        return fallback;
    }

private:
    static bool same_word(std::string_view word, std::string_view text);
};

/// With dashes for underscores, which is how option and attribute names are compared.
std::string dashed(std::string_view name);

}  // namespace sharedroot::policy
