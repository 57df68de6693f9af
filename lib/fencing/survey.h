#pragma once

#include <optional>

#include "fencing/problems.h"
#include "scsi/wire.h"

namespace sharedroot::fencing {

/// What a LUN said, a moment ago.
struct LunState {
    const scsi::Lun* lun = nullptr;
    std::string unreadable;  ///< The cause. If set, nothing below means anything.
    bool supports_reservations = true;

    std::vector<Key> keys;  ///< One per registered path.

    /// The same with their initiators; empty unless the survey asked and the array can tell.
    std::vector<scsi::Registration> holders;

    std::uint32_t generation = 0;
    std::optional<scsi::Reservation> reservation;

    /// Those that answered, and so may be sent a change.
    std::vector<const scsi::Path*> live_paths;
    std::vector<std::string> dead_paths;  ///< "DEVICE: cause"

    /// Takes the table from a later read, and keeps what is known of the paths.
    void update(const LunState& later);

    std::size_t count(Key key) const;
    bool lists(Key key) const { return count(key) > 0; }
    KeySet listed(const KeySet& among) const;

    /// Each distinct entry, with its initiator if that is known.
    std::set<scsi::Registration> entries() const;

    /// Whether unregistered paths are kept from writing.
    bool fences() const { return reservation && scsi::fences(reservation->type); }
};

using Survey = std::vector<LunState>;
using LunList = std::vector<const scsi::Lun*>;

enum class Reach { any_path, every_path };

LunList pointers_to(const scsi::Luns& luns);

/// Reads the keys and the reservation of all LUNs in one round. Failures are in the result.
Survey survey(scsi::Dispatcher& io, const LunList& luns, Reach reach = Reach::any_path,
              Time until = Time::max());

/// As survey(), and in the same round asks who holds each key, on the LUNs where we know our own initiators.
Survey survey_holders(scsi::Dispatcher& io, const LunList& luns, Reach reach, Time until = Time::max());

/// The same LUNs again. Holders are asked for anew only where more has happened than keys going away.
Survey survey_again(scsi::Dispatcher& io, const Survey& earlier);

LunList luns_of(const Survey& states);
KeySet keys_in(const Survey& states);

/// Whether any LUN says on which initiator each key is.
bool names_holders(const Survey& states);

/// The LUNs that cannot be read, or have a reservation of a type that does not fence.
Problems unusable_luns(const Survey& states);

/// Throws if a LUN cannot be read: NotYet, unless it has no persistent reservations at all.
void require_readable(const Survey& states);

/// As require_readable(), and throws Error for a reservation of a type that does not fence.
void require_usable(const Survey& states);

/// That a LUN does not list `key` for this node, and who has it or the reservation.
std::string missing_key(const LunState& state, Key key);

/// The LUNs that do not list `key`.
Problems missing_key(const Survey& states, Key key);

/// Why a LUN's reservation leaves a node without a key able to write; empty if it does not.
std::string reservation_fault(const LunState& state);

/// A RESERVE for each unreserved LUN, down its first live path.
std::vector<scsi::Request> reserve_unreserved(const Survey& states, Key key);

/// A PREEMPT AND ABORT for each of `victims` that a LUN lists, down its first live path.
std::vector<scsi::Request> preempts(const Survey& states, Key key, const KeySet& victims);

}  // namespace sharedroot::fencing
