#pragma once

#include <functional>
#include <string_view>

#include "reservation/driver.h"

/// The bytes of SPC's commands and replies. They are made here because libsgutils2's own commands hide the
/// sense data.
namespace sharedroot::scsi {

struct Encoded {
    std::string cdb, parameters;
    std::uint32_t reply_length = 0;
};

Encoded encode(const reservation::Command& command, const reservation::Path& path);

/// The meaning of a SCSI status byte and its sense data.
reservation::RawReply classify(int status, std::string_view sense);

/// Sends the command, and again with more room while a key list announces more than it holds.
reservation::RawReply exchange(reservation::Command command,
                               const std::function<reservation::RawReply(const reservation::Command&)>& send);

/// Data that is short or malformed makes it a refusal.
reservation::Reply decode(const reservation::Command& command, reservation::RawReply raw);

/// SPC's number for it, which is what administrators know it by.
unsigned number_of(reservation::Type type);

}  // namespace sharedroot::scsi
