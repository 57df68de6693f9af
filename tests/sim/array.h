#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>

#include "reservation/driver.h"

namespace sharedroot::sim {

/// An I_T nexus: one session of one path of one node.
using Nexus = int;

/// Adding this to a nexus gives another session of the same adapter.
inline constexpr Nexus next_session = 100;

constexpr int adapter_of(Nexus nexus) {
    return nexus % next_session;
}

enum class Fabric : char { iscsi, fibre_channel, sas };

/// As sysfs shows it.
std::string initiator_name(Fabric fabric, int adapter);

/// One LUN of a simulated array, following SPC. tests/scsi/conformance.cpp holds it to the real target.
struct Lun {
    struct Held {
        Nexus holder = 0;
        reservation::Type type{};

        auto operator<=>(const Held&) const = default;
    };

    std::map<Nexus, Key> registrations;
    std::optional<Held> reservation;
    bool aptpl = false;

    /// A command gets one of these in place of being executed.
    std::map<Nexus, int> unit_attentions;
    bool raises_attentions = true;

    bool supports_reservations = true, supports_aptpl = true, supports_full_status = true;
    bool supports_abort = true;
    bool one_entry_per_initiator = false;  ///< Whichever of the array's ports it reaches.
    bool muddles_table = false;  ///< A preempt removes the last entry, and shifts the keys over the gap.
    Fabric fabric = Fabric::iscsi;
    std::optional<reservation::Op> ignores;  ///< Acknowledged, and not done.

    reservation::RawReply execute(Nexus nexus, const reservation::Command& command);

    bool can_write(Nexus nexus) const;
    std::size_t count(Key key) const;
    void power_cycle();

    auto operator<=>(const Lun&) const = default;

private:
    Nexus entry_of(Nexus nexus) const { return one_entry_per_initiator ? adapter_of(nexus) : nexus; }
    bool is_holder(Nexus nexus) const;
    void muddle(Key victim);
    reservation::RawReply read(const reservation::Command& command) const;
    reservation::RawReply full_status(std::size_t room) const;
    reservation::RawReply register_key(Nexus nexus, const reservation::Command& command);
    reservation::RawReply preempt(Nexus nexus, const reservation::Command& command);
    void attention(Nexus nexus);
};

/// The reply to a command that ends in CHECK CONDITION.
reservation::RawReply check_condition(int sense_key, int asc, int ascq);

/// INQUIRY page 0x83 for a WWID of the form naa.HEX, after a port's designator.
std::string identification_page(const std::string& wwid);

}  // namespace sharedroot::sim
