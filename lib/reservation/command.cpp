#include "reservation/command.h"

#include "support/error.h"

namespace sharedroot::reservation {

std::string describe(Type type) {
    switch (type) {
        case Type::other: return "obsolete";
        case Type::write_exclusive: return "write exclusive";
        case Type::exclusive_access: return "exclusive access";
        case Type::write_exclusive_registrants_only: return "write exclusive, registrants only";
        case Type::exclusive_access_registrants_only: return "exclusive access, registrants only";
        case Type::write_exclusive_all_registrants: return "write exclusive, all registrants";
        case Type::exclusive_access_all_registrants: return "exclusive access, all registrants";
    }
    fail("unknown reservation type");
}

std::string describe(const Command& command) {
    const std::string key = hex(command.key), other = hex(command.action_key);
    switch (command.op) {
        case Op::ping: return "INQUIRY";
        case Op::identify: return "INQUIRY page 0x83";
        case Op::read_bytes: return formatted("READ at byte {}", command.offset);
        case Op::read_keys: return "READ KEYS";
        case Op::read_reservation: return "READ RESERVATION";
        case Op::read_capabilities: return "REPORT CAPABILITIES";
        case Op::read_full_status: return "READ FULL STATUS";
        case Op::rewrite_block: return "WRITE of the first block as it is";
        case Op::register_key: return formatted("REGISTER from {} to {}", key, other);
        case Op::register_ignoring: return "REGISTER AND IGNORE " + other;
        case Op::reserve: return formatted("RESERVE ({}) as {}", describe(command.type), key);
        case Op::preempt: return formatted("PREEMPT {} as {}", other, key);
        case Op::preempt_and_abort: return formatted("PREEMPT AND ABORT {} as {}", other, key);
        case Op::clear: return "CLEAR as " + key;
    }
    fail("unknown operation");
}

}  // namespace sharedroot::reservation
