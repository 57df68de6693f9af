#pragma once

#include <optional>

#include "fencing/problems.h"

namespace sharedroot::fencing {

/// What a LUN said, a moment ago.
struct LunState {
    const reservation::Lun* lun = nullptr;
    std::string unreadable;  ///< The cause. If set, nothing below means anything.
    bool supports_reservations = true;

    /// A path leads to another LUN, or the paths disagree. Then what follows is only the first path's word.
    std::optional<Problem> discord;

    /// Its best identifier by its own word, which all nodes agree on even where their kernels do not.
    std::string best_wwid;

    std::vector<Key> keys;  ///< One per registered path.

    /// The same with their initiators; empty unless the survey asked and the array can tell.
    std::vector<reservation::Registration> holders;

    std::uint32_t generation = 0;
    std::optional<reservation::Reservation> reservation;

    /// Those that answered, and so may be sent a change.
    std::vector<const reservation::Path*> live_paths;
    std::vector<std::string> dead_paths;  ///< "DEVICE: cause"

    /// Takes the table from a later read, and keeps what is known of the paths.
    void update(const LunState& later);

    std::size_t count(Key key) const;
    bool lists(Key key) const { return count(key) > 0; }
    KeySet listed(const KeySet& among) const;

    /// Each distinct entry, with its initiator if that is known.
    std::set<reservation::Registration> entries() const;

    /// How many entries its live paths have at least, once all are registered. Some arrays keep one for each
    /// initiator, however many of their ports it reaches.
    std::size_t entries_needed() const;

    /// Whether unregistered paths are kept from writing.
    bool fences() const { return reservation && reservation::fences(reservation->type); }
};

using Survey = std::vector<LunState>;
using LunList = std::vector<const reservation::Lun*>;

LunList pointers_to(const reservation::Luns& luns);
LunList luns_of(const Survey& states);
KeySet keys_in(const Survey& states);

/// Whether any LUN says on which initiator each key is.
bool names_holders(const Survey& states);

/// The LUNs that cannot be read or trusted, or have a reservation of a type that does not fence.
Problems unusable_luns(const Survey& states);

/// Throws if a LUN cannot be read: NotYet, unless it has no persistent reservations at all.
void require_readable(const Survey& states);

/// As require_readable(), and throws Error for the other unusable_luns().
void require_usable(const Survey& states);

/// That a LUN does not list `key` for this node, and who has it or the reservation.
std::string missing_key(const LunState& state, Key key);

/// The LUNs that do not list `key`.
Problems missing_key(const Survey& states, Key key);

/// Why a LUN's reservation leaves a node without a key able to write; empty if it does not.
std::string reservation_fault(const LunState& state);

/// The entries that have gone between two reads of the same LUNs, though their keys were not `meant` to.
Problems bystanders_lost(const Survey& before, const Survey& after, const KeySet& meant);

/// A RESERVE for each unreserved LUN, down its first live path.
std::vector<reservation::Request> reserve_unreserved(const Survey& states, Key key);

/// A PREEMPT AND ABORT for each of `victims` that a LUN lists, down its first live path.
std::vector<reservation::Request> preempts(const Survey& states, Key key, const KeySet& victims);

}  // namespace sharedroot::fencing
