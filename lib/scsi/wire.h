#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scsi/command.h"
#include "scsi/lun.h"

/// The bytes of SPC's commands and replies. Decoders throw Error on data that is short or malformed.
namespace sharedroot::scsi {

struct Encoded {
    std::string cdb, parameters;
    std::uint32_t reply_length = 0;
};

Encoded encode(const Command& command, const Path& path);

/// The meaning of a SCSI status byte and its sense data.
Reply classify(int status, std::string_view sense);

/// Whether a READ KEYS reply announces more than it holds.
bool is_truncated(std::string_view data);

/// One key per registered path, sorted.
std::vector<Key> decode_keys(std::string_view data);

/// One entry of a LUN's table.
struct Registration {
    Key key{};

    /// An iSCSI name without its session id, or a port name as 0x and 16 digits, in lower case. Empty where
    /// the array cannot tell.
    std::string initiator;

    auto operator<=>(const Registration&) const = default;
};

/// The entries that a READ FULL STATUS reply holds whole, sorted.
std::vector<Registration> decode_full_status(std::string_view data);

/// Rises with each registration and preempt.
std::uint32_t decode_generation(std::string_view data);

struct Reservation {
    Key holder{};  ///< Zero if all registrants hold it.
    ReservationType type{};

    bool operator==(const Reservation&) const = default;
};

std::optional<Reservation> decode_reservation(std::string_view data);

struct Capabilities {
    bool aptpl_supported = false, aptpl_active = false;
};

Capabilities decode_capabilities(std::string_view data);

/// The identifier that Linux would show in device/wwid; empty if the page has none.
std::string decode_wwid(std::string_view page);

}  // namespace sharedroot::scsi
