#pragma once

#include "membership/context.h"
#include "membership/facts.h"

/// Gathers the Facts. Nothing else in this library reads a configuration file, the record or sysfs to decide
/// whom to fence.
namespace sharedroot::membership {

/// While a fence is pending a cluster file system blocks, and the record stands in for what is on it.
enum class Root { usable, may_be_frozen };

enum class Luns {
    none,
    joined,
    own,
    own_thoroughly,  ///< No disk that LVM might use is passed over for being slow.
    of_all_nodes,    ///< As thoroughly.
};

/// The files' bytes. Only this step can block, so it comes before any lock that a fence may need.
struct Sources {
    Root root = Root::usable;
    cluster::Files files;
    std::optional<cluster::Cib> cib;  ///< Unless the record's copy is current.
    std::string why_no_cib;
};

Sources read_sources(Context& context, Root root);

/// Reads the record and parses the sources, but leaves `disks` empty.
Facts read_facts(Context& context, const Sources& sources);

Facts read_facts(Context& context, Root root, Luns luns);

/// Only the record, and the stock agents' files.
Facts read_record(Context& context);

/// Only the record and the LUNs that it has, for the watchdog: this starts no process.
Facts read_record_and_luns(Context& context);

/// For commands that can do without the record.
void warn_of_damaged_record(const Context& context, const Facts& facts);

/// Throws the files' fault, unless keys and devices are given and nobody has named a file or a node.
void require_configuration(const Facts& facts, bool has_keys);

}  // namespace sharedroot::membership
