#pragma once

#include <functional>

#include "membership/this_node.h"

/// Which key a joining node registers. It never takes one that another host holds.
namespace sharedroot::membership {

struct KeyPlan {
    Key key{};
    std::optional<Key> replaces;              ///< The key that it has now, if that is to change.
    std::optional<Key> by_hand;               ///< The one that it is to have, if the files do not give it.
    std::optional<fencing::Problem> waiting;  ///< Why it keeps its old key for now.
    bool takes_over = false;                  ///< Other hosts' entries under `key` are to be removed.
    std::set<std::string> old_hardware;  ///< Initiators that have `key`, and are taken to have been ours.
};

struct KeyRequest {
    bool take_over = false;  ///< The operator's word that whatever holds our key is gone.

    /// Whether one of our paths is registered under a key. Asked only where the array cannot tell.
    std::function<bool(Key)> path_has = [](Key) { return true; };
};

/// A key that replaces another is free. Any other must still pass refuse_key_of_another_host().
/// Throws NotYet if this node is unknown, and Error if it is given another node's key.
KeyPlan plan_key(const Facts& facts, const fencing::Survey& states, const KeyRequest& request = {});

/// Throws NotYet, naming the initiator, unless registering more paths under `key` takes it from nobody.
void refuse_key_of_another_host(const Facts& facts, const fencing::Survey& states, Key key,
                                const KeyRequest& request = {});

std::string advice_on_shared_key(const Facts& facts, Key key);

/// The same as a finding.
std::optional<fencing::Problem> other_host_with(const Facts& facts, const fencing::Survey& states, Key key,
                                                const KeyRequest& request = {});

/// Keys other than `key` that only our own initiators hold: an earlier session's, or a dead path's.
KeySet keys_left_behind(const Self& self, const fencing::Survey& states, Key key);

}  // namespace sharedroot::membership
