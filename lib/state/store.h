#pragma once

#include <chrono>

#include "cluster/freeze_guard.h"
#include "state/record.h"
#include "support/file.h"

namespace sharedroot::state {

inline constexpr const char* default_directory = "/run/scsi_reserve";

/// The directory that holds the record. A lock lasts as long as the Descriptor returned for it.
class Store {
public:
    using Patience = std::chrono::steady_clock::duration;

    /// A directory that `guard` forbids is never touched: it has no record and no locks, and takes none.
    Store(std::string directory, std::string boot_id, const cluster::FreezeGuard& guard = {})
        : directory_(std::move(directory)),
          boot_id_(std::move(boot_id)),
          usable_(guard.may_touch(directory_)) {}

    std::string file() const { return directory_ + "/record"; }

    /// Blank if there is none from this boot. Throws Error if it is damaged, or not root's alone to write.
    Record load() const;

    /// Whether an earlier boot left one, which makes the older agents' files stale too.
    bool has_old_record() const;

    void save(const Record& record) const;
    Record blank() const { return {.boot_id = boot_id_}; }

    /// For whoever changes the record. Throws Error, before any disk is touched, if it could not be saved.
    Descriptor lock_record(Patience patience) const;

    /// The same lock, for a fence that must register a path. If it cannot exist, nobody can hold it.
    Descriptor lock_record_if_possible(Patience patience) const;

    /// Fences share this lock and `stop` takes it alone, so that a node cannot unregister while it
    /// becomes the holder. It needs no writable directory, and without any no stop can run either.
    enum class Role { fence, stop };
    Descriptor lock_membership(Role role, Patience patience) const;

private:
    std::optional<Record> load_any() const;

    std::string directory_, boot_id_;
    bool usable_;
};

}  // namespace sharedroot::state
