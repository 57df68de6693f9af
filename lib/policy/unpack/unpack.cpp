#include "policy/model/limits.h"
#include "policy/unpack/steps.h"

namespace sharedroot::policy {
namespace {

using Kind = Resource::Kind;

int add_item(Situation& situation, int resource_index, int parent, int instance) {
    const Resource& resource = situation.configuration.resources[resource_index];
    const int index = static_cast<int>(situation.items.size());
    situation.configuration.check_limit(resource.line, situation.items.size() + 1, limits::instances,
                                        "resource instances");
    situation.items.push_back({.resource = &resource,
                               .resource_index = resource_index,
                               .instance = instance,
                               .parent = parent,
                               .managed = resource.managed.value && !situation.options.maintenance.value,
                               .known = std::vector<bool>(situation.nodes.size()),
                               .priority = resource.priority});
    situation.items_of[resource_index].push_back(index);
    (parent == none ? situation.tops : situation.items[parent].children).push_back(index);
    if (resource.kind == Kind::primitive)
        for (int holder = index; holder != none; holder = situation.items[holder].parent)
            situation.items[holder].primitives.push_back(index);
    if (resource.kind == Kind::group)
        for (const int member : resource.children) add_item(situation, member, index, instance);
    for (int i = 0; i < resource.clone_max; ++i) add_instance(situation, index, i);
    return index;
}

}  // namespace

int Situation::top_of(int item) const {
    while (items[item].parent != none) item = items[item].parent;
    return item;
}

int Situation::clone_of(int item) const {
    return items[item].instance == none ? none : top_of(item);
}

bool Situation::anonymous(int item) const {
    return items[item].instance != none && !items[top_of(item)].resource->unique;
}

bool Situation::promotable(int item) const {
    return items[top_of(item)].resource->promotable;
}

std::string Situation::name_of(int item) const {
    const Item& named = items[item];
    if (named.instance == none || anonymous(item)) return named.resource->id;
    return named.resource->id + ":" + std::to_string(named.instance);
}

int add_instance(Situation& situation, int clone, int instance) {
    const Resource& resource = *situation.items[clone].resource;
    const int added = add_item(situation, resource.children.front(), clone, instance);
    for (int i = added; i < std::ssize(situation.items); ++i)
        situation.items[i].surplus = instance >= resource.clone_max;
    return added;
}

int item_named(const Situation& situation, Reference reference) {
    const auto& items = situation.items_of[reference.resource];
    if (reference.instance < std::ssize(items) && reference.instance >= 0 &&
        situation.items[items[reference.instance]].instance == reference.instance)
        return items[reference.instance];
    for (const int item : items)
        if (situation.items[item].instance == reference.instance) return item;
    return none;
}

void expand_items(Situation& situation) {
    const auto& resources = situation.configuration.resources;
    situation.items_of.resize(resources.size());
    situation.items.reserve(resources.size());
    for (int i = 0; i < std::ssize(resources); ++i)
        if (resources[i].parent == none) add_item(situation, i, none, none);
}

Situation unpack(const Cluster& cluster, Mode mode) {
    const Configuration& configuration = *cluster.configuration;
    Situation situation{cluster, configuration, configuration.dialect, configuration.options, mode};
    assess_nodes(situation);
    expand_items(situation);
    const FailCounts counts = read_fail_counts(situation);
    const std::vector<Ban> bans = replay_history(situation, counts);
    decide_fencing(situation);
    relate_items(situation);
    score_items(situation, counts, bans);
    return situation;
}

}  // namespace sharedroot::policy
