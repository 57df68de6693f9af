#pragma once

#include "devices/entry.h"
#include "devices/volume_groups.h"

namespace sharedroot::devices {

/// The entries of one of the places that can name devices.
struct Source {
    std::string name;
    std::vector<Entry> entries;
    std::vector<std::string> only_groups;  ///< LVM_VGS, for the fallback.

    /// It only adds to LUNs that are known otherwise, so it may match nothing.
    bool only_adds = false;

    bool is_fallback() const { return entries.front().kind == Entry::Kind::clustered_groups; }
};

struct Selection {
    std::string source;
    std::map<std::string, Entry> chosen;  ///< By WWID, with the entry that chose it.
    Matches matches;
    std::set<std::string> matched_now;  ///< The others are chosen only for having matched earlier.

    /// Entries that match nothing now, and stand only for what they matched earlier.
    std::vector<Entry> stale;

    /// Where LVM may have more of them.
    std::vector<UnreadDisk> unread;

    /// Adds what `more` has chosen.
    void merge(const Selection& more);
};

/// Applies a source to this host's disks. Throws NotYet if an accepting entry matches nothing, now or
/// `earlier`, or if nothing is left; Error if what it selects cannot be reserved.
Selection select(const Source& source, const Earlier& earlier, Inventory& inventory,
                 reservation::Dispatcher& io, Patience patience = Patience::brief);

}  // namespace sharedroot::devices
