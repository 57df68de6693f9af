#pragma once

#include "host/host.h"

namespace sharedroot::host {

/// A node, or a bare key, as the subject of a fence or of a question.
struct Victim {
    std::string name;  ///< Empty if given by key.
    KeySet keys;       ///< All that it may have registered, trial keys included.
    std::string label;
    KeySet recorded_keys;  ///< If given by key: those that this boot knows for the node named with it.
};

/// `said_to_be` is the node that the caller named as well, if any.
Victim victim_with_key(Host& host, Key key, const std::string& said_to_be = {});

/// By name, short name, alias or id, with its keys by the files and by this boot's record.
Victim victim_named(Host& host, const std::string& name);

/// The keys that are known not to be a stranger's: every node's, ours, and the declared foreign ones.
KeySet accounted_keys(Host& host);

}  // namespace sharedroot::host
