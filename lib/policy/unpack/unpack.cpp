#include "policy/model/limits.h"
#include "policy/unpack/steps.h"

namespace sharedroot::policy {
namespace {

using Kind = Resource::Kind;

int add_instance(ClusterState& state, int resource_index, int parent, int number) {
    const Resource& resource = state.configuration.resources[resource_index];
    const int index = static_cast<int>(state.instances.size());
    state.configuration.check_limit(resource.line, state.instances.size() + 1, limits::instances,
                                    "resource instances");
    Instance& added = state.instances.emplace_back(Instance{.resource = &resource,
                                                            .resource_index = resource_index,
                                                            .number = number,
                                                            .parent = parent,
                                                            .priority = resource.priority});
    added.managed = resource.managed.value && !state.options.maintenance.value;
    added.known.resize(state.nodes.size());
    state.instances_of[resource_index].push_back(index);
    (parent == none ? state.tops : state.instances[parent].children).push_back(index);
    if (resource.kind == Kind::primitive)
        for (int holder = index; holder != none; holder = state.instances[holder].parent)
            state.instances[holder].primitives.push_back(index);
    if (resource.kind == Kind::clone)
        for (int i = 0; i < resource.clone_max; ++i) add_replica(state, index, i);
    else
        for (const int member : resource.children) add_instance(state, member, index, number);
    return index;
}

}  // namespace

int ClusterState::top_of(int instance) const {
    while (instances[instance].parent != none) instance = instances[instance].parent;
    return instance;
}

const Bundle* ClusterState::bundle_of(int instance) const {
    const int bundle = instances[instance].resource->bundle;
    return bundle == none ? nullptr : &configuration.bundles[bundle];
}

int ClusterState::role_holder(int instance) const {
    const Bundle* bundle = bundle_of(instance);
    if (!bundle || bundle->clone == none) return instance;
    const int clone = sole(bundle->clone), resource = instances[instance].resource_index;
    if (resource == bundle->resource) return clone;
    const auto replica = std::ranges::find(bundle->replicas, resource, &Bundle::Replica::container);
    return replica == bundle->replicas.end() ? instance
                                             : instances[clone].children[replica - bundle->replicas.begin()];
}

bool ClusterState::follows_unmanaged(int member) const {
    const int group = instances[member].parent;
    if (group == none || !instances[group].is(Kind::group)) return false;
    const auto& members = instances[group].children;
    return *std::ranges::find_if(
               members, [&](int other) { return other == member || !instances[other].managed; }) != member;
}

int ClusterState::clone_of(int instance) const {
    return instances[instance].number == none ? none : top_of(instance);
}

bool ClusterState::anonymous(int instance) const {
    return instances[instance].number != none && !instances[top_of(instance)].resource->unique;
}

bool ClusterState::promotable(int instance) const {
    return instances[top_of(instance)].resource->promotable;
}

std::string ClusterState::name_of(int instance) const {
    const Instance& named = instances[instance];
    if (named.number == none || anonymous(instance)) return named.resource->id;
    return named.resource->id + ":" + std::to_string(named.number);
}

int add_replica(ClusterState& state, int clone, int number) {
    const Resource& resource = *state.instances[clone].resource;
    const int added = add_instance(state, resource.children.front(), clone, number);
    for (int i = added; i < std::ssize(state.instances); ++i)
        state.instances[i].surplus = number >= resource.clone_max;
    return added;
}

int instance_named(const ClusterState& state, Reference reference) {
    const auto& instances = state.instances_of[reference.resource];
    if (reference.number < std::ssize(instances) && reference.number >= 0 &&
        state.instances[instances[reference.number]].number == reference.number)
        return instances[reference.number];
    for (const int instance : instances)
        if (state.instances[instance].number == reference.number) return instance;
    return none;
}

void expand_instances(ClusterState& state) {
    const auto& resources = state.configuration.resources;
    state.instances_of.resize(resources.size());
    state.instances.reserve(resources.size());
    for (int i = 0; i < std::ssize(resources); ++i)
        if (resources[i].parent == none) add_instance(state, i, none, none);
}

ClusterState unpack(const Cluster& cluster, Mode mode) {
    const Configuration& configuration = *cluster.configuration;
    ClusterState state{cluster, configuration, configuration.dialect, configuration.options, mode};
    assess_nodes(state);
    expand_instances(state);
    FailCounts counts = read_fail_counts(state);
    std::vector<Ban> bans = replay_history(state, counts);
    charge_containers(state, counts);
    apply_tickets(state, bans);
    decide_fencing(state);
    relate_instances(state);
    score_instances(state, counts, bans);
    return state;
}

}  // namespace sharedroot::policy
