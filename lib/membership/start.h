#pragma once

#include "membership/context.h"

namespace sharedroot::membership {

enum class StartMode {
    careful,  ///< Never undoes a fence.
    unfence,  ///< Registers whatever has happened.
    boot,     ///< As unfence, unless SCSI_RESERVATION_REJOIN asks for an operator.
};

/// What only an operator can know.
struct Assurances {
    bool take_over = false;    ///< The other initiators that hold our key are gone, and may lose it.
    bool trust_files = false;  ///< Every node has the name, id and key that the files give it.
};

struct Started {
    Key key{};
    std::size_t luns = 0, paths = 0;
    std::vector<std::string> plan;  ///< Of a dry run.
    std::string waiting;            ///< Why this node is still under its old key; empty if it is not.

    std::string summary() const;
};

/// Registers this node on every path, under the key that the files give once that is free; reserves, verifies
/// and records. Dead paths are only warned of.
Started start(Context& context, StartMode mode, Assurances assurances = {});

/// StartMode::boot while nothing shared is in use. After that a fence protects the data from this node's
/// stale locks and caches, so it is StartMode::careful.
StartMode mode_at_boot(Context& context);

struct AddedPath {
    std::optional<Started> started;
    std::string why_not;
};

/// Registers a path that has just appeared, or joins its LUN if that is new and an entry matches it.
AddedPath add_path(Context& context, const std::string& device);

}  // namespace sharedroot::membership
