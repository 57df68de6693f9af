#pragma once

#include <vector>

#include "sim/array.h"
#include "support/sysroot.h"
#include "tools/scratch.h"

namespace sharedroot::sim {

/// Builds /sys, /dev and /proc out of plain files, in the kernel's layout.
class Sysfs : public test::Scratch {
public:
    Sysfs();

    Sysroot sysroot() const { return Sysroot(root()); }

    /// With an empty `wwid`, as RHEL5 and RHEL6 show a disk.
    void add_disk(const std::string& name, const std::string& wwid, int adapter = 0) const;

    /// Puts a disk behind an adapter whose initiator name sysfs shows.
    void attach(const std::string& disk, int host, Fabric fabric, int adapter) const;
    void name_adapter(int host, Fabric fabric, int adapter) const;

    void add_partition(const std::string& disk, const std::string& name) const;

    /// md, NVMe, or a mapping on a kernel without dm/.
    void add_device(const std::string& name, const std::vector<std::string>& slaves = {}) const;
    void add_mapping(const std::string& name, const std::string& mapped_name, const std::string& uuid,
                     const std::vector<std::string>& slaves) const;

    void link(const std::string& name, const std::string& target) const;
    void remove_device(const std::string& name) const;
};

}  // namespace sharedroot::sim
