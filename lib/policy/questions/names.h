#pragma once

#include "policy/model/cluster.h"

namespace sharedroot::policy {

/// By name, or by short name if only one node has it. Throws Error, listing the nodes.
int node_named(const Cluster& cluster, std::string_view name);

/// By id; rgmanager's "service:" or "vm:" may be left out. Throws Error.
int resource_named(const Configuration& configuration, std::string_view name);

/// The resource itself, or the primitives below it, in file order; of a bundle, its primitive if it has one.
/// Throws Error if there are none.
std::vector<int> primitives_of(const Configuration& configuration, int resource);

/// Every primitive that the administrator has configured.
std::vector<int> configured_primitives(const Configuration& configuration);

/// Those, and the bundles that hold no primitive, whose containers are their instances.
std::vector<int> services_of(const Configuration& configuration);

/// The primitive itself, or the bundle for which it is such a container.
int service_of(const Configuration& configuration, int primitive);

/// Whether `resource` is `holder` or lies below it.
bool is_within(const Configuration& configuration, int resource, int holder);

/// By resource: the top of `resource`, and the tops that mandatory colocations put on one node with it.
std::vector<bool> tied_tops(const Configuration& configuration, int resource);

/// Throws Error for a cluster.conf, saying that `command` needs a CIB and `why`.
void require_cib(const Configuration& configuration, std::string_view command, std::string_view why);

}  // namespace sharedroot::policy
