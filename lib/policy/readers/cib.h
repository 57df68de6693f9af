#pragma once

#include <unordered_map>

#include "policy/readers/reading.h"

/// The parts of the reader of Heartbeat 2 and Pacemaker CIBs.
namespace sharedroot::policy {

/// Collects operation history as it streams past, before the names in it can be resolved.
class HistoryReader {
public:
    /// What follows belongs to the <node_state> with this ordinal.
    void begin_node(int state) { state_ = state; }
    void read(const xml::Tag& tag, const std::string& file);

    bool has_entries(int state) const { return operations_.contains(state); }

    /// Hands one <node_state>'s history to its node, adding an orphan for each unknown resource.
    void deliver(Reading& reading, int state, Node& node, const Resource& orphan);

private:
    int intern(std::string_view name);
    Operation read_operation(const xml::Tag& tag, const std::string& file);

    int state_ = none, resource_ = none;
    std::unordered_map<std::string, int> name_ids_;
    std::vector<std::string_view> names_;
    std::vector<Reference> resolved_;
    std::map<int, std::vector<Operation>> operations_;  ///< Subjects and peers index names_.
    std::map<int, std::vector<ShutdownLock>> locks_;    ///< Resources index names_.
};

/// Name-value pairs; the first value given for a name wins.
class Settings {
public:
    Setting operator[](std::string_view name) const;
    void add(std::string name, const Setting& setting) { values.emplace(std::move(name), setting); }
    void inherit(const Settings& other) { values.insert(other.values.begin(), other.values.end()); }

    std::map<std::string, Setting, std::less<>> values;
};

/// What a rule may ask about, besides the date and a node's attributes.
struct RuleScope {
    std::string_view agent_class, provider, type;
    std::string_view operation;
    std::int64_t interval = 0;
    const Settings *parameters = nullptr, *meta = nullptr;
    const Attributes* node = nullptr;
    std::span<const std::string> captures;  ///< Of an rsc-pattern, for %1 and its kind.
};

enum class Names { options, verbatim };

/// Follows an id-ref.
const Element& resolved(const Reading& reading, const Element& element);
Condition read_rule(const Reading& reading, const Element& rule, const RuleScope& scope);
bool date_expression_holds(const Reading& reading, const Element& expression);
std::string with_captures(std::string_view text, std::span<const std::string> captures);

/// The pairs of the `tag` sets under `owner` whose rules hold.
Settings read_settings(const Reading& reading, const Element& owner, std::string_view tag, Names names,
                       const RuleScope& scope = {});
Amounts read_amounts(Reading& reading, const Settings& settings);
Verb verb_named(std::string_view name);

/// What constraints need to know of a resource beyond the model.
struct ResourceText {
    std::string_view template_id;
    Settings parameters, meta;
    std::vector<Settings> parameters_by_node;  ///< Only where rules choose among them.
};

/// One entry for each resource that it adds. `defaults` are those that Heartbeat keeps among the options.
std::vector<ResourceText> read_resources(Reading& reading, const Element& section, const Settings& defaults);
void read_constraints(Reading& reading, const Element& section, const std::vector<ResourceText>& texts);
void read_cib(Reading& reading, Element& root, HistoryReader& history);

}  // namespace sharedroot::policy
