#include "sim/sysfs.h"

namespace sharedroot::sim {

namespace fs = std::filesystem;

Sysfs::Sysfs() {
    write("proc/sys/kernel/random/boot_id", "first-boot\n");
    write("proc/sys/kernel/hostname", "localhost\n");
}

void Sysfs::add_device(const std::string& name, const std::vector<std::string>& slaves) const {
    write("sys/devices/" + name + "/size", "524288\n");
    write("sys/devices/" + name + "/dev", "8:" + name + "\n");
    link("sys/block/" + name, "../devices/" + name);
    write("dev/" + name, "");
    for (const std::string& slave : slaves)
        link("sys/devices/" + name + "/slaves/" + slave, "../../" + slave);
}

void Sysfs::add_disk(const std::string& name, const std::string& wwid, int adapter) const {
    add_device(name);
    const std::string unit = formatted("{}:0:0:{}", adapter, name);
    write("sys/devices/" + name + "/" + unit + "/state", "running\n");
    link("sys/devices/" + name + "/device", unit);
    if (!wwid.empty()) write("sys/devices/" + name + "/device/wwid", wwid + "\n");
}

void Sysfs::attach(const std::string& disk, int host, Fabric fabric, int adapter) const {
    const std::string place =
        formatted("devices/host{0}/{1}{0}/{2}", host, fabric == Fabric::iscsi ? "session" : "rport-", disk);
    for (const std::string& old : {"sys/block/" + disk, "sys/" + place}) fs::remove(path(old));
    link("sys/" + place, "../../" + disk);
    link("sys/block/" + disk, "../" + place);
    name_adapter(host, fabric, adapter);
}

void Sysfs::name_adapter(int host, Fabric fabric, int adapter) const {
    const std::string name = initiator_name(fabric, adapter) + '\n';
    if (fabric == Fabric::iscsi)
        write(formatted("sys/class/iscsi_session/session{}/initiatorname", host), name);
    if (fabric == Fabric::fibre_channel) write(formatted("sys/class/fc_host/host{}/port_name", host), name);
}

void Sysfs::add_partition(const std::string& disk, const std::string& name) const {
    write("sys/devices/" + disk + "/" + name + "/dev", "8:" + name + "\n");
    write("dev/" + name, "");
}

void Sysfs::add_mapping(const std::string& name, const std::string& mapped_name, const std::string& uuid,
                        const std::vector<std::string>& slaves) const {
    add_device(name, slaves);
    write("sys/devices/" + name + "/dm/name", mapped_name + "\n");
    write("sys/devices/" + name + "/dm/uuid", uuid + "\n");
    link("dev/mapper/" + mapped_name, "../" + name);
}

void Sysfs::link(const std::string& name, const std::string& target) const {
    fs::create_directories(fs::path(path(name)).parent_path());
    fs::create_symlink(target, path(name));
}

void Sysfs::remove_device(const std::string& name) const {
    for (const char* place : {"sys/block/", "sys/devices/", "dev/"}) fs::remove_all(path(place + name));
}

}  // namespace sharedroot::sim
