#pragma once

#include "devices/block_tree.h"

namespace sharedroot::devices {

/// This host's ends of its paths, from sysfs, spelt as in reservation::Registration.
class Initiators {
public:
    explicit Initiators(const Sysroot& sysroot) : sysroot_(sysroot) {}

    /// Empty unless the disk is reached over iSCSI or Fibre Channel.
    std::string behind(const BlockDevice& disk);

    /// Also those that have no disk now.
    std::set<std::string> fibre_channel_ports() const;

private:
    std::string port_name(const std::string& host) const;
    std::string name_of(const std::string& host, const std::string& session) const;

    const Sysroot& sysroot_;
    std::map<const BlockDevice*, std::string> by_disk_;
    std::map<std::string, std::string> by_session_;
};

}  // namespace sharedroot::devices
