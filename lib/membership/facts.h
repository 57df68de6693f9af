#pragma once

#include <exception>

#include "devices/selection.h"
#include "fencing/survey.h"
#include "membership/settings.h"
#include "state/record.h"
#include "state/stock_files.h"

namespace sharedroot::membership {

/// Why something could not be read. Each command decides whether it can do without.
class Fault {
public:
    /// Inside a catch block.
    static Fault caught(const std::exception& error) { return {std::current_exception(), error.what()}; }

    explicit operator bool() const { return static_cast<bool>(error); }

    /// As the Error or NotYet that it was.
    void throw_if_any() const {
        if (error) std::rethrow_exception(error);
    }

    std::exception_ptr error;
    std::string text;
};

/// The LUNs that a set of lists gives. After a fault it has only those that this boot has joined.
struct Choice {
    devices::Selection selection;
    std::set<std::string> forgotten;  ///< An entry matches these too, but the operator has retired them.
    Fault fault;
};

/// What sysfs, /dev and LVM's labels say.
struct Disks {
    std::map<std::string, reservation::Lun> luns;  ///< By WWID: all that are named below.

    Choice joined;  ///< In this boot, by us or by a stock agent.
    Choice
        own;  ///< The caller's list if there is one; otherwise what the files give us, and the joined ones.
    std::map<std::string, Choice> of_peers;  ///< By name, for those whose lists differ from ours.

    std::set<std::string> initiators;  ///< This host's.

    /// In the order of their WWIDs.
    fencing::LunList list(const devices::Selection& selection) const;
};

/// All that one command has read of this machine. Whatever it concludes is a pure function of this and of
/// what the LUNs say.
struct Facts {
    Settings settings;

    state::Record record;  ///< Blank after a fault.
    Fault record_fault;
    std::optional<state::StockState> stock;  ///< What a stock agent registered, unless we have since.

    cluster::Configuration configuration;  ///< After a fault, as this boot last read it, or else empty.
    Fault configuration_fault;
    std::optional<cluster::Cluster> cluster;    ///< Every node, with the keys that it should have now.
    std::vector<state::KnownNode> known_nodes;  ///< The record's, brought up to date with `cluster`.

    std::optional<std::size_t> local_position;  ///< In `cluster`.
    std::string why_no_local_node;

    Disks disks;

    const cluster::Node* local() const { return local_position ? &cluster->nodes[*local_position] : nullptr; }
    bool has_started() const { return record.key || stock; }
    bool aptpl() const;

    /// "node2 (key a0002)", or the key alone.
    std::string describe(Key key) const;
};

}  // namespace sharedroot::membership
