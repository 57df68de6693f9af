#pragma once

#include <string_view>

#include "policy/model/score.h"

namespace sharedroot::policy {

/// How the resource managers, and their versions, differ. Placement reads these facts and never the name.
struct Dialect {
    std::string_view name;

    // Defaults.
    bool fencing_by_default = false;
    bool unique_clones_by_default = false;
    bool devices_need_quorum = false;   ///< A fence device does not start without quorum.
    bool starts_await_fencing = false;  ///< Even those of resources that were not on the lost node.
    bool fencing_needs_device = false;  ///< Fencing is on, yet no device is configured: manage nothing.

    bool fences_by_method = false;  ///< A device fences only the nodes whose methods name it.

    // Vocabulary.
    bool options_among_parameters = false;      ///< A resource's instance attributes may hold its options.
    bool parameters_are_inherited = false;      ///< From a group or clone.
    bool promotions_record_definition = false;  ///< A promotion under old parameters calls for a restart.
    bool failure_stickiness = false;            ///< In place of migration-threshold and failure-timeout.
    bool liveness_in_ha = false;                ///< <node_state> has `ha` and `shutdown` attributes.

    bool unexpected_nodes_wait = false;  ///< A member that is not expected to be up hosts nothing yet.
    bool probes = true;                  ///< A resource is looked for on every node before it first starts.

    bool transient_utilization = false;   ///< The status may set a node's capacity.
    bool pending_nodes_time_out = false;  ///< node-pending-timeout is known.
    bool says_fencing = false;            ///< Options are named fencing-*, not only stonith-*.

    bool bundles_differ = false;  ///< Its containers get other parameters than those that we digest.
    bool several_per_node_is_unique = false;       ///< clone-node-max above 1 implies globally-unique.
    bool anonymous_instances_share_nodes = false;  ///< Otherwise their clone-node-max is at most 1.

    // Rules.
    bool or_rules_add_up = false;        ///< An `or` rule scores once for each true child.
    bool orderings_are_numeric = false;  ///< lt, gt, lte and gte compare numbers unless told otherwise.

    bool missing_score_attribute_bans = true;
    bool infinity_in_any_case = true;  ///< Otherwise "infinity" is 0.

    // Failures.
    bool counts_per_operation = false;  ///< fail-count-RSC#OP_MS rather than fail-count-RSC.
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

    bool starts_await_joining_nodes = false;     ///< Until they can be probed.
    bool migrates_only_on_settled_base = false;  ///< Not while anything that it follows starts or restarts.
    bool starts_await_later_members = false;     ///< A member cannot start below one that cannot stop.

    // Colocations.
    bool mandatory_colocations_first = false;
    bool chains_weaken = false;              ///< A dependant's dependants count in proportion to both scores.
    bool groups_hide_dependants = false;     ///< From their own primaries, and from a blocked start.
    bool members_share_colocations = false;  ///< What names one member of a group steers the whole group.
    bool primary_spares_last_node = false;   ///< A primary leaves a rival the only node that it may use.
    bool pairs_interleaved_replicas =
        false;                           ///< Each follows one replica of its primary, not the whole clone.
    bool bundles_have_roles = false;     ///< Their colocations steer, and see, the promotion inside.
    bool instances_inherit_all = false;  ///< Even colocations that cannot change which nodes are used.
    bool instances_leave_room = false;   ///< An instance stays put if another can take the better node.
    bool promotion_weighs_primaries = false;  ///< Their scores count, on top of the colocation's own.

    /// The score that the manager reads in a text; 0 if it finds none.
    Score score_in(std::string_view text) const;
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
    .migrates_only_on_settled_base = true,
    .promotion_weighs_primaries = true,
};

/// Version 2.1.5.
inline constexpr Dialect pacemaker{
    .name = "pacemaker",
    .fencing_by_default = true,
    .devices_need_quorum = true,
    .starts_await_fencing = true,
    .fencing_needs_device = true,
    .parameters_are_inherited = true,
    .promotions_record_definition = true,
    .unexpected_nodes_wait = true,
    .orderings_are_numeric = true,
    .infinity_in_any_case = false,
    .masks_probe_errors = true,

    .current_node_wins_ties = true,
    .ties_by_name = true,
    .instances_keep_nodes_first = true,
    .trusts_old_promotion_scores = true,
    .starts_await_joining_nodes = true,
    .groups_hide_dependants = true,
    .pairs_interleaved_replicas = true,
    .promotion_weighs_primaries = true,
};

/// The newest crm_feature_set whose behaviour is known, that of Pacemaker 3.0.2.
inline constexpr std::string_view newest_feature_set = "3.20.5";

/// Pacemaker as it behaves at a crm_feature_set. All before 2.1.6 are taken to behave as 2.1.5 does.
Dialect pacemaker_at(std::string_view feature_set);

inline constexpr Dialect rgmanager{
    .name = "rgmanager",
    .fencing_by_default = true,
    .starts_await_fencing = true,
    .fences_by_method = true,
    .probes = false,
    .threshold_relocates = true,
    .current_node_wins_ties = true,
    .active_resources_first = true,
};

}  // namespace sharedroot::policy
