#pragma once

#include <functional>
#include <unordered_map>

#include "policy/readers/digest.h"
#include "policy/readers/reading.h"

/// The parts of the reader of Heartbeat 2 and Pacemaker CIBs.
namespace sharedroot::policy {

/// Collects operation history as it streams past, before the names in it can be resolved.
class HistoryReader {
public:
    /// What follows belongs to the <node_state> with this ordinal.
    void begin_node(int state) { state_ = state; }
    void read(const xml::Tag& tag, const std::string& file);

    /// Adds an orphan for each resource that is in no configuration, and a node for each that is a
    /// connection.
    void add_orphans(Reading& reading, const std::vector<int>& states);

    /// Hands one <node_state>'s history to its node.
    void deliver(Reading& reading, int state, int node);

private:
    /// The definition under which an entry that may have left its resource running was carried out.
    struct Recorded {
        std::size_t entry;
        int agent;
        Digests digests;
    };

    struct NodeHistory {
        std::vector<Operation> operations;  ///< Subjects and peers index names_.
        std::vector<ShutdownLock> locks;    ///< Resources index names_.
        std::vector<Recorded> definitions;
    };

    struct Name {
        std::string_view text;
        Reference resolved;
        int container = none;  ///< Indexes names_.
        bool connection = false;
    };

    int intern(std::string_view name);
    void begin_resource(const xml::Tag& tag, const std::string& file);
    void mark_outdated(Reading& reading, NodeHistory& history, int node) const;

    struct {
        std::string agent_class, provider, type;
    } agent_;  ///< Of the <lrm_resource> that is open.
    int state_ = none, resource_ = none;
    std::unordered_map<std::string, int> name_ids_;
    std::vector<Name> names_;
    std::map<int, NodeHistory> histories_;
};

/// Reads an <lrm_rsc_op>, apart from its subject and its peer.
Operation read_operation(const xml::Tag& tag, const std::string& file);

/// "class:provider:type"
std::string agent_name(std::string_view agent_class, std::string_view provider, std::string_view type);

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

/// The date after which a rule cannot hold, if it has one.
std::optional<Time> end_of_rule(const Reading& reading, const Element& rule);
std::string with_captures(std::string_view text, std::span<const std::string> captures);

/// The pairs of the `tag` sets under `owner` whose rules hold.
Settings read_settings(const Reading& reading, const Element& owner, std::string_view tag, Names names,
                       const RuleScope& scope = {});
Amounts read_amounts(Reading& reading, const Settings& settings);

/// What constraints need to know of a resource beyond the model.
struct ResourceText {
    std::string_view template_id;
    Settings parameters, meta;
    std::map<int, Settings> parameters_by_node;  ///< Only where rules choose among them.
};

/// One entry for each resource that it adds. Heartbeat keeps some defaults among the cluster's `options`;
/// `supposed` defaults take the place of all others.
std::vector<ResourceText> read_resources(Reading& reading, const Element& section, const Settings& options,
                                         const Settings& supposed);
void read_constraints(Reading& reading, const Element& section, const std::vector<ResourceText>& texts);

/// The options of a resource that no element spells out, from the options that it inherits.
using ImplicitResource = std::function<int(std::string id, Resource::Kind kind, int parent)>;

/// Adds the containers, addresses, connections and guest nodes of the bundle that was added last.
void expand_bundle(Reading& reading, const Element& element, const ImplicitResource& add);

/// The members, and then the remote and guest nodes that resources connect to.
void read_nodes(Reading& reading, const Element& section, std::string_view coordinator,
                const Setting& cluster_name);

/// Adds a node that is reached through a connection, or makes the node of that name one.
int add_remote_node(Reading& reading, std::string_view name, int line, Node::Kind kind);
void read_node_attributes(const Reading& reading, const Element& owner, Node& node);
void read_fencing_levels(Reading& reading, const Element& section);
void read_status(Reading& reading, const Element& root, HistoryReader& history);

/// `overrides` take the place of the cluster options of the same names.
void read_cib(Reading& reading, Element& root, HistoryReader& history, const Attributes& overrides);

}  // namespace sharedroot::policy
