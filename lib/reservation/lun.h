#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sharedroot::reservation {

/// One way from this host to a LUN: an I_T nexus.
struct Path {
    std::string device;        ///< As users know it: /dev/sdb.
    std::string block_node;    ///< The file to open for it.
    std::string generic_node;  ///< Its /dev/sgN, if the kernel has one.
    std::string state_file;    ///< Says "running" unless the kernel has given up on the path.
    std::string link;          ///< Paths with the same host, channel and target tend to hang together.
    std::string initiator;     ///< Our end, as Registration spells it. Empty if unknown, as in a guest.

    /// Where `block_node` starts on `generic_node`, and in which unit that is addressed. For data only.
    std::uint64_t first_byte = 0;
    std::uint32_t block_size = 512;
};

struct Lun {
    std::string wwid;
    std::string name;         ///< The device that an administrator would recognise.
    std::vector<Path> paths;  ///< Empty if it has vanished.
    std::string defect;       ///< Set if its array is known to break reservations. No change is sent to it.

    std::string label() const { return "LUN " + wwid + (name.empty() ? "" : " (" + name + ")"); }
};

using Luns = std::vector<Lun>;

}  // namespace sharedroot::reservation
