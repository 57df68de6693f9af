#pragma once

#include <optional>
#include <variant>

#include "reservation/table.h"

namespace sharedroot::reservation {

enum class Op : std::uint8_t {
    ping,  ///< Any live path answers it at once, even one whose port does not serve the LUN now.
    identify,
    read_bytes,
    read_keys,
    read_reservation,
    read_capabilities,
    read_full_status,
    rewrite_block,  ///< Writes the first block back as it was read. Linux's target lets a write of no blocks
                    ///< through.
    register_key,   ///< From `key` to `action_key`; zero means "not registered".
    register_ignoring,
    reserve,
    preempt,
    preempt_and_abort,
    clear,
};

constexpr bool is_preempt(Op op) {
    return op == Op::preempt || op == Op::preempt_and_abort;
}

constexpr bool changes_state(Op op) {
    return op == Op::register_key || op == Op::register_ignoring || op == Op::reserve || is_preempt(op) ||
           op == Op::clear;
}

inline constexpr std::uint32_t largest_reply = 65535;

struct Command {
    Op op = Op::ping;
    Key key{}, action_key{};
    Type type{};
    bool aptpl = false;
    bool starts_trial = false;    ///< A REGISTER from no key to a trial key, which must not be left there.
    std::uint64_t offset = 0;     ///< Of read_bytes, a multiple of 4096.
    std::uint32_t length = 4096;  ///< The most data to bring back.
};

enum class Status : std::uint8_t {
    good,
    conflict,
    again,    ///< Not executed, and worth repeating: a unit attention, a busy array, a port in transition.
    standby,  ///< This port does not serve the LUN, until a failover.
    unsupported,  ///< The LUN lacks this command, or one of its options.
    refused,      ///< Any other complaint by the array, which may concern only this path.
    blocked,      ///< Not sent: the kernel is trying to recover the path.
    lost,         ///< No answer, on a path that may recover. A change may have been made, or may still be.
    unreachable,  ///< The same, on a path that the kernel has given up.
};

/// What a read brings back: the bytes, or the value that its Op names.
using Answer = std::variant<std::monostate, std::string, Identity, KeyList, std::optional<Reservation>,
                            Capabilities, Registrations>;

struct Reply {
    Status status = Status::unreachable;
    std::string cause;  ///< In words, unless good.
    Answer answer;

    bool good() const { return status == Status::good; }
    bool answered() const {
        return status != Status::blocked && status != Status::lost && status != Status::unreachable;
    }

    /// Whether waiting may help.
    bool is_transient() const {
        return status == Status::again || status == Status::standby || status == Status::blocked ||
               status == Status::lost;
    }

    /// Only of a good reply.
    template <class Value>
    const Value& as() const {
        return std::get<Value>(answer);
    }
};

/// For logs: "PREEMPT AND ABORT a0002 as a0001".
std::string describe(const Command& command);

}  // namespace sharedroot::reservation
