#pragma once

#include <cstdint>
#include <string>

#include "support/key.h"

namespace sharedroot::scsi {

enum class ReservationType : std::uint8_t {
    write_exclusive = 1,
    exclusive_access = 3,
    write_exclusive_registrants_only = 5,
    exclusive_access_registrants_only = 6,
    write_exclusive_all_registrants = 7,
    exclusive_access_all_registrants = 8,
};

/// Whether exactly the registered paths can write.
constexpr bool fences(ReservationType type) {
    return type >= ReservationType::write_exclusive_registrants_only &&
           type <= ReservationType::exclusive_access_all_registrants;
}

constexpr bool held_by_all(ReservationType type) {
    return fences(type) && type >= ReservationType::write_exclusive_all_registrants;
}

enum class Op : std::uint8_t {
    ping,      ///< A standard INQUIRY, which any live path answers at once.
    identify,  ///< INQUIRY page 0x83.
    read_bytes,
    read_keys,
    read_reservation,
    read_capabilities,
    read_full_status,
    // The rest change the LUN's reservation state.
    register_key,  ///< From `key` to `action_key`; zero means "not registered".
    register_ignoring,
    reserve,
    preempt_and_abort,
    clear,
};

constexpr bool changes_state(Op op) {
    return op >= Op::register_key;
}

inline constexpr std::uint32_t largest_reply = 65535;

struct Command {
    Op op = Op::ping;
    Key key{}, action_key{};
    ReservationType type{};
    bool aptpl = false;
    std::uint64_t offset = 0;     ///< Of read_bytes, a multiple of 4096.
    std::uint32_t length = 4096;  ///< The most data to bring back.
};

enum class Status : std::uint8_t {
    good,
    conflict,
    again,        ///< Not executed, and worth repeating: a unit attention, or a busy array.
    unsupported,  ///< An illegal request.
    refused,      ///< Any other complaint by the array.
    blocked,      ///< Not sent: the kernel is trying to recover the path.
    unreachable,  ///< No answer. A change may have been made, or may still be.
};

struct Reply {
    Status status = Status::unreachable;
    std::string cause;  ///< In words, unless good.
    std::string data;

    bool good() const { return status == Status::good; }
    bool answered() const { return status < Status::blocked; }
};

/// For logs: "PREEMPT AND ABORT a0002 as a0001".
std::string describe(const Command& command);

}  // namespace sharedroot::scsi
