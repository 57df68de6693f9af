#include "policy/model/failures.h"
#include "policy/readers/rgmanager.h"

namespace sharedroot::policy {
namespace {

enum State {
    stopped = 110,
    starting,
    started,
    stopping,
    failed,
    uninitialized,
    checking,
    recoverable,
    recovering,
    disabled,
    migrating
};

void read_service(Reading& reading, const Element& group, const std::string& file) {
    const std::string name(attribute(group, "name").text);
    int index = reading.configuration.find(name).resource;
    if (index == none) index = reading.configuration.find("service:" + name).resource;
    if (index == none) index = reading.configuration.add({.id = name, .orphan = true});
    Resource& service = reading.configuration.resources[index];

    const int state = parse_integer<int>(attribute(group, "state").text).value_or(0);
    if (state < stopped || state > migrating)
        fail("{}:{}: state is '{}'; expected 110 to 120", file, group.line, attribute(group, "state").text);
    if (state == uninitialized) return;
    // autostart only decides the first state; after that the operator's enable or disable holds.
    service.target_role = {state == disabled || state == failed ? Role::stopped : Role::any};
    const bool frozen = (parse_integer<int>(attribute(group, "flags").text).value_or(0) & 1) != 0;
    if (frozen) service.managed = {false};
    if (state == stopped || state == disabled) return;

    std::string_view owner = attribute(group, "owner").text;
    const bool unowned = owner.empty() || owner == "none";
    if (unowned) owner = attribute(group, "last_owner").text;
    const int node = find_node(reading.cluster.nodes, owner);
    if (node == none && unowned) return;
    if (node == none)
        fail("{}:{}: '{}' is owned by '{}', which is not in cluster.conf", file, group.line, name, owner);

    Node& host = reading.cluster.nodes[node];
    host.history.push_back({.subject = {index}, .verb = Verb::start});
    if (state == failed)
        host.history.push_back({.subject = {index}, .verb = Verb::stop, .code = result::error});
    if (const Score restarts = parse_score(attribute(group, "restarts").text).value_or(0); restarts > 0) {
        host.set(FailureAttribute{true, service.id}.name(), score_text(restarts));
        host.set(FailureAttribute{false, service.id}.name(), attribute(group, "last_transition").text);
    }
    if (state == recoverable || state == recovering) add_failure(reading.cluster, {index, node});
}

}  // namespace

void read_clustat(Reading& reading, const Element& root, const std::string& file) {
    if (root.name != "clustat") fail("{}:{}: expected <clustat>, found <{}>", file, root.line, root.name);
    reading.cluster.status_assumed = false;
    for (const Element* quorum : root.all("quorum")) reading.cluster.quorum = quorum->find("quorate") == "1";
    for (Node& node : reading.cluster.nodes) node.member = node.controller_up = node.expected_up = false;
    for (const Element* element : root.all("nodes/node")) {
        if (element->find("qdisk") == "1") continue;
        const std::string_view name = attribute(*element, "name").text;
        const int index = find_node(reading.cluster.nodes, name);
        if (index == none) fail("{}:{}: node '{}' is not in cluster.conf", file, element->line, name);
        Node& node = reading.cluster.nodes[index];
        node.member = node.controller_up = node.expected_up = element->find("state") == "1";
        if (element->find("rgmanager") == "0") node.join = Node::Join::pending;
    }
    for (const Element* group : root.all("groups/group")) read_service(reading, *group, file);
}

}  // namespace sharedroot::policy
