#include "cib.h"

#include "policy/transition/reasons.h"
#include "support/text.h"

namespace sharedroot::policy {

std::string pairs(const std::string& tag, const Pairs& values) {
    std::string text;
    for (const auto& [name, value] : values) text += formatted("<nvpair name='{}' value='{}'/>", name, value);
    return formatted("<{0}>{1}</{0}>", tag, text);
}

std::string holder(const std::string& tag, const std::string& id, const std::string& inside,
                   const Pairs& meta) {
    return formatted("<{0} id='{1}'>{2}{3}</{0}>", tag, id, pairs("meta_attributes", meta), inside);
}

std::string primitive(const std::string& id, const Pairs& meta, const std::string& inside) {
    return holder("primitive", id, inside, meta);
}

void Cib::ran(const std::string& id, const std::string& node,
              const std::vector<std::pair<std::string, int>>& entries) {
    std::string text;
    int call = 0;
    for (const auto& [verb, code] : entries)
        text +=
            formatted("<lrm_rsc_op operation='{}' call-id='{}' rc-code='{}' op-status='0' interval='{}'/>",
                      verb, ++call, code, verb == "monitor" ? 10000 : 0);
    history[node] += formatted("<lrm_resource id='{}'>{}</lrm_resource>", id, text);
}

void Cib::locate(const std::string& id, const std::string& node, Score score, const std::string& more) {
    constraints +=
        formatted("<rsc_location rsc='{}' node='{}' score='{}' {}/>", id, node, score_text(score), more);
}

void Cib::colocate(const std::string& id, const std::string& with, Score score, const std::string& more) {
    constraints += formatted("<rsc_colocation rsc='{}' with-rsc='{}' score='{}' {}/>", id, with,
                             score_text(score), more);
}

void Cib::order(const std::string& first, const std::string& then, const std::string& more) {
    constraints += formatted("<rsc_order first='{}' then='{}' {}/>", first, then, more);
}

std::string Cib::text() const {
    Cib all = *this;
    std::string listed, status;
    for (const std::string& node : nodes) {
        listed += formatted("<node id='{0}' uname='{0}'>{1}</node>", node,
                            capacity.empty() ? "" : pairs("utilization", {{"cpu", all.capacity[node]}}));
        status += formatted(
            "<node_state id='{0}' uname='{0}' ha='active' in_ccm='true' crmd='online' join='member' "
            "expected='member'>"
            "<transient_attributes>{1}</transient_attributes><lrm>{2}</lrm></node_state>",
            node, pairs("instance_attributes", all.attributes[node]), all.history[node]);
    }
    for (const std::string& node : remotes)
        status += formatted(
            "<node_state id='{0}' uname='{0}' remote_node='true' in_ccm='true'><transient_attributes>{1}"
            "</transient_attributes><lrm>{2}</lrm></node_state>",
            node, pairs("instance_attributes", all.attributes[node]), all.history[node]);
    return formatted(
        "<cib {}><configuration>\n<crm_config>{}</crm_config><nodes>{}</nodes>\n<resources>{}</resources>\n"
        "<constraints>{}</constraints>{}</configuration>\n<status>{}</status></cib>\n",
        heartbeat
            ? "have_quorum='1'"
            : formatted("have-quorum='1' validate-with='pacemaker-3.9' crm_feature_set='{}'", feature_set),
        pairs("cluster_property_set", options), listed, resources, constraints, more_configuration,
        status + more_status);
}

std::string Planned::where(const std::string& id) const {
    std::vector<std::string> names;
    for (const Presence& site : placement_of(plan, plan.state.instances[instance(id)].resource_index))
        names.push_back(cluster.nodes[site.node].name + (site.promoted ? "*" : ""));
    return joined(names, " ");
}

std::vector<std::string> Planned::steps() const {
    std::vector<std::string> texts;
    for (const Step& step : plan.transition.steps)
        if (step.action != Step::Action::probe) texts.push_back(describe(plan.state, step));
    return texts;
}

int Planned::instance(const std::string& id) const {
    return plan.state.instances_of.at(cluster.configuration->find(id).resource).front();
}

std::string Planned::terms(const Scores& scores, int node) const {
    std::vector<std::string> texts;
    for (const Term& term : scores.terms(node))
        texts.push_back(score_text(term.points) + " " + describe(plan.state, term));
    return joined(texts);
}

}  // namespace sharedroot::policy
