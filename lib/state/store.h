#pragma once

#include "state/record.h"
#include "support/clock.h"
#include "support/file.h"
#include "support/freeze_guard.h"

namespace sharedroot::state {

inline constexpr const char* default_directory = "/run/scsi_reserve";

/// The directory that holds the record. A lock lasts as long as the Descriptor returned for it.
class Store {
public:
    using Patience = Duration;

    /// A directory that `guard` forbids is never touched: it has no record and no locks, and takes none.
    Store(std::string directory, std::string boot_id, const FreezeGuard& guard = {})
        : directory_(std::move(directory)),
          boot_id_(std::move(boot_id)),
          usable_(guard.may_touch(directory_)) {}

    std::string file() const { return directory_ + "/record"; }

    /// Blank if there is none from this boot. Throws Error if it is damaged, or not root's alone to write.
    Record load() const;

    /// Whether any boot has left a record.
    bool has_file() const;

    void save(const Record& record) const;
    Record blank() const { return {.boot_id = boot_id_}; }

    /// For whoever changes the record. Throws Error, before any disk is touched, if it could not be saved.
    Descriptor lock_record(Patience patience) const;

    /// The same lock, for a fence that must register a path. A fence works without a usable directory, and
    /// then gets no lock: no `start` can be running either, since that needs the directory.
    Descriptor lock_record_if_possible(Patience patience) const;

    /// Fences share this lock. Whoever takes this node's key away, by `stop` or by changing it, takes the
    /// lock alone: a fence acts under that key, and may just be making it the holder of a reservation.
    enum class Role { fence, key_change };
    Descriptor lock_membership(Role role, Patience patience) const;

private:
    std::string directory_, boot_id_;
    bool usable_;
};

}  // namespace sharedroot::state
