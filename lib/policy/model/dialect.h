#pragma once

#include <string_view>

namespace sharedroot::policy {

/// How the resource managers differ. The engine reads these facts and never asks whose they are.
struct Dialect {
    std::string_view name;

    // Defaults.
    bool fencing_by_default = false;
    bool unique_clones_by_default = false;
    bool devices_need_quorum = false;   ///< A fence device does not start without quorum.
    bool starts_await_fencing = false;  ///< Even those of resources that were not on the lost node.
    bool fencing_needs_device = false;  ///< Fencing is on, yet no device is configured: manage nothing.

    // Vocabulary.
    bool options_among_parameters = false;  ///< A resource's instance attributes may hold its options.
    bool failure_stickiness = false;        ///< In place of migration-threshold and failure-timeout.
    bool liveness_in_ha = false;            ///< <node_state> has `ha` and `shutdown` attributes.

    bool unexpected_nodes_wait = false;  ///< A member that is not expected to be up hosts nothing yet.
    bool probes = true;                  ///< A resource is looked for on every node before it first starts.

    bool anonymous_instances_share_nodes = false;  ///< Otherwise their clone-node-max is at most 1.

    // Rules.
    bool or_rules_add_up = false;        ///< An `or` rule scores once for each true child.
    bool orderings_are_numeric = false;  ///< lt, gt, lte and gte compare numbers unless told otherwise.

    // Failures.
    bool bad_parameters_ban_everywhere = false;
    bool failed_start_bans = false;   ///< From the history entry, without waiting for the count.
    bool masks_probe_errors = false;  ///< A probe that cannot run the agent means "stopped".

    bool threshold_relocates = false;  ///< The threshold moves a failed service once; it is no ban.

    // Scores and ties.
    bool negative_stickiness = false;
    bool only_mandatory_dependants_count = false;
    bool colocation_adds_infinity = false;   ///< On the primary's node, besides banning the others.
    bool stopped_primary_stops_all = false;  ///< Even a dependant that only prefers it.
    bool current_node_wins_ties = false;
    bool ties_by_name = false;  ///< Otherwise by the order of the node list.
    bool instances_keep_nodes_first = false;
    bool trusts_old_promotion_scores = false;
    bool active_resources_first = false;
};

inline constexpr Dialect heartbeat{
    .name = "heartbeat",
    .unique_clones_by_default = true,
    .options_among_parameters = true,
    .failure_stickiness = true,
    .liveness_in_ha = true,
    .anonymous_instances_share_nodes = true,
    .or_rules_add_up = true,
    .bad_parameters_ban_everywhere = true,
    .failed_start_bans = true,
    .negative_stickiness = true,
    .only_mandatory_dependants_count = true,
    .colocation_adds_infinity = true,
    .stopped_primary_stops_all = true,
};

inline constexpr Dialect pacemaker{
    .name = "pacemaker",
    .fencing_by_default = true,
    .devices_need_quorum = true,
    .starts_await_fencing = true,
    .fencing_needs_device = true,
    .unexpected_nodes_wait = true,
    .orderings_are_numeric = true,
    .masks_probe_errors = true,

    .current_node_wins_ties = true,
    .ties_by_name = true,
    .instances_keep_nodes_first = true,
    .trusts_old_promotion_scores = true,
};

inline constexpr Dialect rgmanager{
    .name = "rgmanager",
    .fencing_by_default = true,
    .starts_await_fencing = true,
    .probes = false,
    .threshold_relocates = true,
    .current_node_wins_ties = true,
    .active_resources_first = true,
};

}  // namespace sharedroot::policy
