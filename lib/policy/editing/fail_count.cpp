#include "policy/editing/fail_count.h"

#include "policy/editing/cib_markup.h"
#include "policy/editing/xml_editor.h"
#include "policy/questions/names.h"
#include "policy/questions/what_if.h"
#include "policy/readers/cib.h"
#include "policy/readers/read.h"

namespace sharedroot::policy {
namespace {

int countable(const Configuration& configuration, std::string_view name) {
    require_cib(configuration, "failcount", "rgmanager keeps its restart counts in memory");
    return resource_named(configuration, name);
}

Operation operation_in(const Element& entry, const std::string& file) {
    std::vector<xml::Attribute> attributes;
    attributes.reserve(entry.attributes.size());
    for (const auto& [name, value] : entry.attributes) attributes.push_back({name, value});
    return read_operation({entry.name, attributes, entry.line}, file);
}

/// An XML id may not hold what the name of a count does.
std::string as_id(std::string text) {
    std::ranges::replace_if(
        text, [](char letter) { return letter == '#' || letter == ':'; }, '.');
    return text;
}

const Element* state_of(const Element& root, const Node& node) {
    for (const Element* state : root.all("status/node_state"))
        if (state->find("id") == node.attribute("#id") ||
            equal_ignoring_case(value_of(*state, "uname"), node.name))
            return state;
    return nullptr;
}

/// Adds a transient attribute, with whichever of its enclosing elements are missing.
void add_attribute(XmlEditor& editor, const Dialect& dialect, const Node& node, const std::string& name,
                   const std::string& value) {
    const std::string id(node.attribute("#id"));
    Element added = name_value_pair(as_id(formatted("status-{}-{}", id, name)), name, value);
    const auto add_to = [&](const Element* owner, std::string_view path) {
        const auto found = owner ? owner->all(path) : std::vector<const Element*>();
        if (!found.empty()) editor.insert(*found.front(), markup(added));
        return !found.empty();
    };
    const Element* state = state_of(editor.root(), node);
    if (add_to(state, "transient_attributes/instance_attributes/attributes")) return;
    if (dialect.name == heartbeat.name) added = {"attributes", {}, {added}};
    if (add_to(state, "transient_attributes/instance_attributes")) return;
    added = {"instance_attributes", {{"id", "status-" + id}}, {added}};
    if (add_to(state, "transient_attributes")) return;
    added = {"transient_attributes", {{"id", id}}, {added}};
    if (add_to(state, "")) return;
    added = {"node_state", {{"id", id}, {"uname", node.name}}, {added}};
    if (!add_to(&editor.root(), "status")) fail("there is no <status> section to hold a fail count");
}

}  // namespace

FailCounter::FailCounter(const Cluster& cluster, std::string_view resource, std::string_view node,
                         std::string operation)
    : configuration_(*cluster.configuration),
      resource_(countable(configuration_, resource)),
      number_(configuration_.find(resource).number),
      id_(resource),
      node_(cluster.nodes[node_named(cluster, node)]),
      operation_(std::move(operation)) {
    if (!operation_.empty() && !configuration_.dialect.counts_per_operation)
        fail("{}: this CIB does not count failures by operation", configuration_.file);
}

std::string FailCounter::name() const {
    return FailureAttribute{true, id_, operation_}.name();
}

bool FailCounter::covers(std::string_view subject) const {
    const Reference found = configuration_.find(subject);
    return is_within(configuration_, found.resource, resource_) &&
           (number_ == none || found.number == number_);
}

bool FailCounter::counts(std::string_view attribute, bool with_times) const {
    const auto about = FailureAttribute::parse(attribute);
    return about && (about->is_count || with_times) && covers(about->subject) &&
           (operation_.empty() || about->operation == operation_);
}

Score FailCounter::value() const {
    Score whole = 0, by_operation = 0;
    for (const auto& [attribute, text] : node_.attributes) {
        Score& sum = attribute.find('#') == std::string::npos ? whole : by_operation;
        if (counts(attribute)) sum = add_scores(sum, std::max(0, parse_score(text).value_or(0)));
    }
    return by_operation > 0 ? by_operation : whole;
}

std::string FailCounter::attribute_to_set() const {
    const Resource& first = configuration_.resources[primitives_of(configuration_, resource_).front()];
    const std::string subject = number_ == none ? first.id : formatted("{}:{}", first.id, number_);
    return count_attribute(configuration_.dialect, subject,
                           operation_.empty() ? monitors_of(first).front() : operation_);
}

std::string FailCounter::written_into(std::string cib, std::optional<Score> count) const {
    const Score wanted = count ? *count : 0;
    const bool cleans_up = dialect().name == pacemaker.name && wanted == 0, sets = count && !cleans_up;
    XmlEditor editor(std::move(cib), configuration_.file, [&](const xml::Tag& tag) {
        return tag.name != "configuration" &&
               (tag.name != "lrm_resource" || covers(tag.find("id").value_or("")));
    });
    const std::string attribute = attribute_to_set();
    const std::string text = dialect().name == heartbeat.name ? std::to_string(wanted) : score_text(wanted);
    bool is_set = !sets;
    if (const Element* state = state_of(editor.root(), node_)) {
        for (const Element* pair : pairs_in(*state, "transient_attributes/instance_attributes")) {
            if (sets && pair->find("name") == attribute && pair->find("value")) {
                editor.set_attribute(*pair, "value", text);
                is_set = true;
            } else if (counts(value_of(*pair, "name"), cleans_up)) {
                editor.remove(*pair);
            }
        }
        for (const Element* entry : state->all("lrm/lrm_resources/lrm_resource/lrm_rsc_op")) {
            const std::string operation = value_of(*entry, "operation") + "_" + value_of(*entry, "interval");
            if (cleans_up && operation_in(*entry, configuration_.file).failed() &&
                (operation_.empty() || operation == operation_))
                editor.remove(*entry);
        }
    }
    if (!is_set)
        at_place(configuration_.file, [&] { add_attribute(editor, dialect(), node_, attribute, text); });

    std::string edited = editor.result();
    const Cluster reread = read_cluster_text(edited, configuration_.file);
    if (const Score now = FailCounter(reread, id_, node_.name, operation_).value(); now != wanted)
        fail("{}: {} would be {} all the same: something outside the node's status sets it",
             configuration_.file, name(), score_text(now));
    return edited;
}

}  // namespace sharedroot::policy
