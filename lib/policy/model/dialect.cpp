#include "policy/model/dialect.h"

#include "policy/model/rule.h"

namespace sharedroot::policy {

Score Dialect::score_in(std::string_view text) const {
    const bool has_digits = text.find_first_of("0123456789") != std::string_view::npos;
    const bool understood =
        has_digits || infinity_in_any_case || text.find("INFINITY") != std::string_view::npos;
    return understood ? parse_score(text).value_or(0) : 0;
}

Dialect pacemaker_at(std::string_view feature_set) {
    const auto since = [&](std::string_view first) { return compare_versions(feature_set, first) >= 0; };
    const bool v1_1_17 = since("3.0.13"), v2_1_6 = since("3.17"), v2_1_7 = since("3.18"),
               v2_1_8 = since("3.19.1"), v3_0_0 = since("3.20"), v3_0_2 = since("3.20.2");
    Dialect dialect = pacemaker;
    dialect.counts_per_operation = v1_1_17;
    dialect.bundles_differ = !since("3.1");
    // Colocations were reworked over 2.1.6 and 2.1.7, all of it under the feature set of 2.1.6.
    for (bool* fact :
         {&dialect.transient_utilization, &dialect.mandatory_colocations_first, &dialect.chains_weaken,
          &dialect.members_share_colocations, &dialect.primary_spares_last_node,
          &dialect.instances_inherit_all, &dialect.instances_leave_room, &dialect.bundles_have_roles,
          &dialect.starts_await_later_members})
        *fact = v2_1_6;
    dialect.groups_hide_dependants = !v2_1_6;
    dialect.pending_nodes_time_out = v2_1_7;
    dialect.promotion_weighs_primaries = !v2_1_8;
    dialect.several_per_node_is_unique = v3_0_0;
    dialect.missing_score_attribute_bans = !v3_0_0;
    dialect.says_fencing = v3_0_2;
    return dialect;
}

}  // namespace sharedroot::policy
