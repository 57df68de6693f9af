#pragma once

#include "policy/transition/task_orders.h"

/// Whatever is done on a remote or guest node is done through its connection.
namespace sharedroot::policy {

/// The nodes once it is known which connections are to run. A remote node that may still be running
/// something, and whose connection cannot be made again, is fenced.
std::vector<NodeState> nodes_under(const ClusterState& state, const Assignment& assignment);

/// Orders the tasks on each such node against those of its connection, and of its container.
void add_connection_orders(const ClusterState& state, const Assignment& assignment,
                           std::vector<TaskOrder>& orders);

}  // namespace sharedroot::policy
