#include "devices/selection.h"

#include <algorithm>

#include "support/error.h"

namespace sharedroot::devices {
namespace {

using Kind = Entry::Kind;

std::string quoted(const Entry& entry) {
    const bool lvm = entry.kind == Kind::volume_group || entry.kind == Kind::clustered_groups;
    return entry.origin + (lvm ? ": " + entry.text : ": '" + entry.text + "'");
}

std::vector<const BlockDevice*> match_names(const Entry& entry, BlockTree& tree) {
    if (entry.kind == Kind::path) {
        if (const BlockDevice* device = tree.at_path(entry.pattern)) return {device};
        if (const auto found = tree.names().find(entry.pattern); found != tree.names().end())
            return {found->second};
        if (!looks_like_pattern(entry.pattern)) return {};
    }
    std::vector<const BlockDevice*> devices;
    const Regex regex = compile(entry);
    at_place(entry.origin, [&] {
        for (const auto& [name, device] : tree.names())
            if (regex.search(name)) devices.push_back(device);
    });
    return devices;
}

class Selector {
public:
    Selector(const Source& source, const Earlier& earlier, Inventory& inventory, reservation::Dispatcher& io,
             Patience patience)
        : source_(source),
          earlier_(earlier.matches),
          inventory_(inventory),
          groups_(inventory, io, earlier, patience) {}

    Selection run() {
        selection_.source = source_.name;
        for (const Entry& entry : source_.entries) {
            const auto remembered = earlier_.find(entry.text);
            const bool has_past = remembered != earlier_.end() && !remembered->second.empty();
            const std::vector<const BlockDevice*> devices = match(entry, has_past || source_.only_adds);
            for (const BlockDevice* device : devices)
                for (const BlockDevice* disk : disks_below(*device)) decide(*disk, entry);
            if (entry.kind == Kind::reject) continue;
            if (has_past)
                for (const std::string& wwid : remembered->second) accept(wwid, entry);
            if (devices.empty() && has_past) selection_.stale.push_back(entry);
            if (devices.empty() && !has_past && !source_.only_adds) throw NotYet(nothing_matches(entry));
        }
        for (const auto& [volume, device] : groups_.volumes_found())
            for (const BlockDevice* disk : disks_below(*device))
                selection_.matches[volume].insert(inventory_.wwid_of(*disk));
        selection_.unread = groups_.unread();
        if (selection_.chosen.empty() && !source_.only_adds)
            throw NotYet(source_.entries.front().origin + ": No devices found: the list accepts none");
        return std::move(selection_);
    }

private:
    std::vector<const BlockDevice*> match(const Entry& entry, bool has_past) {
        if (entry.kind == Kind::volume_group) return groups_.named(entry.pattern, entry.origin, has_past);
        if (entry.kind == Kind::clustered_groups) return groups_.clustered(source_.only_groups, has_past);
        return match_names(entry, inventory_.tree());
    }

    static std::string nothing_matches(const Entry& entry) {
        if (entry.kind == Kind::clustered_groups)
            return "No devices found: none is named by the caller, cluster.conf, the CIB or "
                   "SCSI_RESERVATION_DEVICES, "
                   "and no clustered volume group is visible";
        return quoted(entry) + " matches no device" + glob_hint(entry);
    }

    void decide(const BlockDevice& disk, const Entry& entry) {
        if (entry.kind == Kind::reject) {
            rejected_disks_.insert(&disk);
            rejected_luns_.insert(inventory_.wwid_of(disk));
        } else if (!rejected_disks_.contains(&disk)) {
            accept(*selection_.matched_now.insert(inventory_.require_wwid(disk, quoted(entry))).first, entry);
        }
    }

    void accept(const std::string& wwid, const Entry& entry) {
        if (rejected_luns_.contains(wwid) && !selection_.chosen.contains(wwid)) return;
        selection_.chosen.emplace(wwid, entry);
        selection_.matches[entry.text].insert(wwid);
    }

    const Source& source_;
    const Matches& earlier_;
    Inventory& inventory_;
    VolumeGroups groups_;
    Selection selection_;
    Disks rejected_disks_;
    std::set<std::string> rejected_luns_;
};

}  // namespace

void Selection::merge(const Selection& more) {
    if (source.empty()) source = more.source;
    chosen.insert(more.chosen.begin(), more.chosen.end());
    for (const auto& [entry, wwids] : more.matches) matches[entry].insert(wwids.begin(), wwids.end());
    matched_now.insert(more.matched_now.begin(), more.matched_now.end());
    stale.insert(stale.end(), more.stale.begin(), more.stale.end());
    unread.insert(unread.end(), more.unread.begin(), more.unread.end());
}

Selection select(const Source& source, const Earlier& earlier, Inventory& inventory,
                 reservation::Dispatcher& io, Patience patience) {
    return Selector(source, earlier, inventory, io, patience).run();
}

}  // namespace sharedroot::devices
