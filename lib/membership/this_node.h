#pragma once

#include "cluster/cman.h"
#include "membership/context.h"
#include "membership/facts.h"

/// Which node this is, and which key is its own. Nothing else answers either question.
namespace sharedroot::membership {

struct LocalNode {
    const cluster::Node* node = nullptr;
    std::string why_not;
};

/// By the operator's word, the record, this machine's clues, the node that `on` names, or a key that was
/// given. Throws Error if the operator names an unknown node.
LocalNode find_local_node(const Facts& facts, const std::optional<cluster::CmanStatus>& cman,
                          const FreezeGuard& guard);

/// Whether the operator names another node than the one that this boot registered as.
bool contradicts_record(const Facts& facts);

/// This node, as the LUNs know it.
struct Self {
    std::optional<Key> key;       ///< The one that it acts under, or would. Nothing if it is no node.
    bool key_is_by_hand = false;  ///< And is not the one that the files give it.
    KeySet keys;                  ///< All that it may have put on a LUN, trial keys included.
    KeySet keys_left;             ///< Those of them that it has moved away from.
    KeySet keys_in_change;        ///< The old and the new, if a change of key was interrupted.
    std::set<std::string> initiators;
    std::set<std::string>
        earlier_initiators;  ///< Ours only for our own keys: they may serve another host now.

    bool is_on_our_initiators(const reservation::Registration& entry) const;

    /// Whether the LUN lists `key` for us. Where the array cannot tell, listing it is enough.
    bool holds(const fencing::LunState& state, Key candidate) const;
};

Self identify(const Facts& facts, const fencing::Survey& states);

/// Surveys the LUNs with their holders, unless the array's names for initiators prove not to be ours.
fencing::Survey survey_holders(Context& context, const Facts& facts, const fencing::LunList& luns,
                               fencing::Reach reach, Time until = Time::max());

/// Those of the forgotten LUNs `wwids` that answer at once.
fencing::Survey survey_forgotten(Context& context, const Facts& facts, const std::set<std::string>& wwids,
                                 fencing::Reach reach);

/// Finds out whether any live path of `states` is registered under a key, and changes nothing.
std::function<bool(Key)> path_prober(Context& context, const Facts& facts, const fencing::Survey& states);

}  // namespace sharedroot::membership
