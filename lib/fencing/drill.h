#pragma once

#include <functional>

#include "fencing/lun_state.h"

/// Tries on a spare LUN all that a fence relies on. Two sides take turns at fencing each other: two nodes, or
/// two sets of one node's paths. Nodes talk only through their keys, and no data changes.
namespace sharedroot::fencing {

struct DrillOrder {
    const reservation::Lun* lun;
    bool has_peer;          ///< The other side is another node, which runs the drill too.
    std::uint32_t nonce;    ///< Tells this node's keys from the other's.
    Duration meeting_time;  ///< How long the other node may take to start.
    Duration timeout;       ///< Of each step.
    std::function<bool()> is_interrupted;
    reservation::Dispatcher::Trace trace;
};

struct Finding {
    enum class Grade { pass, remark, fail, untested };

    std::string subject;
    Grade grade;
    std::string detail;
};

/// Throws Error if the LUN has keys, or the drill cannot run. Whatever happens, it removes its own.
std::vector<Finding> drill(reservation::Transport& transport, const DrillOrder& order);

}  // namespace sharedroot::fencing
