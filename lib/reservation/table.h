#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/key.h"

/// What a LUN says of itself, whatever the wire.
namespace sharedroot::reservation {

enum class Type : std::uint8_t {
    other,  ///< Obsolete, or none.
    write_exclusive,
    exclusive_access,
    write_exclusive_registrants_only,
    exclusive_access_registrants_only,
    write_exclusive_all_registrants,
    exclusive_access_all_registrants,
};

constexpr bool held_by_all(Type type) {
    return type == Type::write_exclusive_all_registrants || type == Type::exclusive_access_all_registrants;
}

/// Whether exactly the registered paths can write.
constexpr bool fences(Type type) {
    return type == Type::write_exclusive_registrants_only ||
           type == Type::exclusive_access_registrants_only || held_by_all(type);
}

/// "write exclusive, registrants only"
std::string describe(Type type);

struct Reservation {
    Key holder{};  ///< Zero if all registrants hold it.
    Type type{};

    bool operator==(const Reservation&) const = default;
};

struct KeyList {
    std::vector<Key> keys;         ///< One per registered path, sorted.
    std::uint32_t generation = 0;  ///< Rises with each registration and preempt.
};

/// One entry of a LUN's table.
struct Registration {
    Key key{};

    /// An iSCSI name without its session id, or a port name as 0x and 16 digits, in lower case. Empty where
    /// the array cannot tell.
    std::string initiator;

    auto operator<=>(const Registration&) const = default;
};

/// Sorted. A LUN may leave out those that did not fit, without saying so.
using Registrations = std::vector<Registration>;

struct Capabilities {
    bool aptpl_supported = false, aptpl_active = false;
};

struct Identity {
    /// Kernels differ in which of a LUN's identifiers they take. The first is the best; there may be none.
    std::vector<std::string> wwids;
};

}  // namespace sharedroot::reservation
