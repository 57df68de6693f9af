#include <gmock/gmock.h>

#include <deque>

#include "devices/reservation_devices.h"
#include "sim/lvm_image.h"
#include "sim/sysfs.h"
#include "sim/transport.h"
#include "support/text.h"

namespace sharedroot::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Fault = sim::Wire::Fault;

class Devices : public testing::Test {
protected:
    void disk(const std::string& name, const std::string& wwid, bool in_sysfs = true) {
        files.add_disk(name, in_sysfs ? wwid : "");
        array.wires["/dev/" + name] = {.lun = &lun, .wwid = wwid};
    }

    void pv(const std::string& device, char uuid, const sim::Group* group) {
        sim::Wire& wire = array.wires["/dev/" + device];
        wire.lun = &lun;
        wire.contents = &images.emplace_back(pv_image(uuid, group));
    }

    /// "WWID=PATH,PATH WWID=PATH", or the error.
    std::string chosen(const std::optional<std::string>& list = {}) {
        try {
            reservation::Dispatcher io(array, std::chrono::seconds(20));
            devices::Inventory inventory(files.sysroot(), io);
            const cluster::Node* local =
                configuration.node_list ? &configuration.node_list->nodes.front() : nullptr;
            selection = scsi_reservation_devices({configuration, local, list}, {earlier}, inventory, io);
            std::vector<std::string> words;
            for (const auto& [wwid, entry] : selection.chosen) {
                std::vector<std::string> paths;
                for (const reservation::Path& path : inventory.lun(wwid).paths)
                    paths.emplace_back(base_name(path.device));
                words.push_back(wwid + '=' + joined(paths, ","));
            }
            return joined(words, " ");
        } catch (const Error& error) {
            return error.what();
        }
    }

    /// A local disk, a multipath LUN, and two plain ones.
    void usual_host() {
        disk("sda", "naa.01");
        disk("sdb", "naa.02");
        disk("sdc", "naa.02");
        disk("sdd", "naa.03");
        disk("sdba", "naa.04");
        files.add_mapping("dm-0", "mpatha", "mpath-302", {"sdb", "sdc"});
    }

    sim::Sysfs files;
    sim::Transport array;
    sim::Lun lun;
    std::deque<std::string> images;
    cluster::Configuration configuration;
    devices::Matches earlier;
    devices::Selection selection;
};

TEST_F(Devices, AnythingStackedResolvesToWholeLunsWithEveryPath) {
    usual_host();
    files.add_partition("sdd", "sdd1");
    files.add_mapping("dm-1", "mpatha1", "part1-mpath-302", {"dm-0"});
    files.add_mapping("dm-2", "my--vg-root", "LVM-x", {"dm-1", "sdd1"});
    files.add_device("md0", {"sdd1", "sdba"});
    files.link("dev/disk/by-id/wwn-0x02", "../../sdc");
    files.link("srv/shared", "/dev/mapper/mpatha");
    for (const char* name :
         {"/dev/sdb", "/dev/mapper/mpatha", "/dev/dm-1", "/dev/disk/by-id/wwn-.*", "/srv/shared"})
        EXPECT_EQ(chosen(name), "naa.02=sdb,sdc") << name;
    EXPECT_EQ(chosen("/dev/sdd1"), "naa.03=sdd");
    EXPECT_EQ(chosen("/dev/my-vg/r.*"), "naa.02=sdb,sdc naa.03=sdd");
    EXPECT_EQ(chosen("/dev/md0"), "naa.03=sdd naa.04=sdba");
    EXPECT_TRUE(array.sent.empty());
}

TEST_F(Devices, AListSplitsOutsideBracketsOnly) {
    usual_host();
    for (const char* list :
         {"/dev/sda,/dev/sdd", " /dev/sda\t/dev/sdd\n", "/dev/sda|/dev/sdd", "/dev/sd(a|d)",
          "/dev/sd[a,d(]{1,1}", "a|sda|sdd|", "a(sd[ad])", "a/sda/, a#sdd#"})
        EXPECT_EQ(chosen(list), "naa.01=sda naa.03=sdd") << list;
}

TEST_F(Devices, PatternsMatchWholeAndFiltersAnywhere) {
    usual_host();
    EXPECT_EQ(chosen("/dev/s.b"), "naa.02=sdb,sdc");
    EXPECT_EQ(chosen("a|/dev/sdb|"), "naa.02=sdb,sdc naa.04=sdba");
}

TEST_F(Devices, TheFirstEntryToMatchAnyNameOfALunDecides) {
    usual_host();
    EXPECT_EQ(chosen("r|sda$| r|mpath| r|nothing| a|sd|"), "naa.03=sdd naa.04=sdba");
    EXPECT_EQ(chosen("/dev/sdc r|.*|"), "naa.02=sdb,sdc");
    EXPECT_THAT(chosen("r|sdb| /dev/sdc"), HasSubstr("No devices found"));
}

TEST_F(Devices, MistakesAreNamed) {
    usual_host();
    files.add_device("nvme0n1");
    files.add_device("vda");
    EXPECT_THAT(chosen("/dev/sda|/dev/sdz"), HasSubstr("'/dev/sdz' matches no device"));
    EXPECT_THAT(chosen("/dev/mapper/mp*"), HasSubstr("try '/dev/mapper/mp.*'"));
    EXPECT_THAT(chosen("*sd"), AllOf(HasSubstr("does not compile"), HasSubstr("try '.*sd'")));
    EXPECT_THAT(chosen("a|sda"), HasSubstr("closing '|'"));
    EXPECT_THAT(chosen("/dev/nvme0n1"), HasSubstr("NVMe is not supported"));
    EXPECT_THAT(chosen("a|vd|"), HasSubstr("/dev/vda, which is not a SCSI disk"));
    EXPECT_EQ(chosen("r|nvme|vd|sd.$| a|.|"), "naa.04=sdba");
    files.link("dev/disk/by-id/" + std::string(60, 'a') + "!", "../../sda");
    EXPECT_THAT(chosen("/dev/disk/by-id/(a+)+(b|\\d)"), HasSubstr("too much work"));
}

TEST_F(Devices, AnEntryStandsForWhatItMatchedEarlierToo) {
    usual_host();
    earlier = {{"/dev/sd[d-z]", {"naa.09"}}, {"/dev/gone", {"naa.01"}}};
    EXPECT_EQ(chosen("/dev/sd[d-z],/dev/gone"), "naa.01=sda naa.03=sdd naa.09=");
}

TEST_F(Devices, AnOldKernelsDisksAreAskedForTheirIdentity) {
    disk("sda", "naa.6000000000000000000000000000000a", false);
    disk("sdb", "naa.6000000000000000000000000000000a", false);
    disk("sdc", "naa.500000000000000b", false);
    disk("sdd", "naa.500000000000000c", false);
    array.wires["/dev/sdd"].fault = Fault::hung;
    files.add_device("dm-0", {"sda"});
    files.link("dev/mpath/mpath0", "../dm-0");
    files.write("sys/devices/sdc/device/vpd_pg83", sim::identification_page("naa.500000000000000d"));
    EXPECT_EQ(chosen("/dev/mpath/.*,/dev/sdc"),
              "naa.500000000000000d=sdc naa.6000000000000000000000000000000a=sda,sdb");
    EXPECT_THAT(chosen("/dev/sdd"), HasSubstr("/dev/sdd, which has no WWID"));
    for (const auto& sent : array.sent) EXPECT_LE(sent.command.op, reservation::Op::identify);
}

TEST_F(Devices, ANamelessDeadPathBelongsToItsMap) {
    disk("sda", "t10.ACME    Disk   7\\0\\0");
    disk("sdb", "");
    array.wires["/dev/sdb"].fault = Fault::dead;
    files.add_mapping("dm-0", "m", "mpath-1", {"sda", "sdb"});
    EXPECT_EQ(chosen("/dev/mapper/m"), "t10.ACME_Disk_7=sda,sdb");
}

TEST_F(Devices, AMapIsKnownByItsLinkWhereTheKernelHasNoUuid) {
    disk("sda", "naa.500000000000000a", false);
    disk("sdb", "naa.500000000000000a", false);
    array.wires["/dev/sdb"].fault = Fault::dead;
    files.add_device("dm-0", {"sda", "sdb"});
    EXPECT_THAT(chosen("/dev/dm-0"), HasSubstr("has no WWID"));
    files.link("dev/mpath/mpath0", "../dm-0");
    EXPECT_EQ(chosen("/dev/dm-0"), "naa.500000000000000a=sda,sdb");
}

TEST_F(Devices, OnlyAVolumeThatWasSeenEarlierMayBeMissing) {
    usual_host();
    const sim::Group before{"vg", "xy"}, extended{.name = "vg", .pvs = "xyz", .sequence = 2};
    pv("sda", 'x', &before);
    pv("sdd", 'y', nullptr);
    ASSERT_EQ(chosen(), "naa.01=sda naa.03=sdd");
    earlier = selection.matches;
    array.wires["/dev/sdd"].fault = Fault::dead;
    EXPECT_EQ(chosen(), "naa.01=sda naa.03=sdd");
    pv("sda", 'x', &extended);
    EXPECT_THAT(chosen(), HasSubstr("zzz is missing"));
}

TEST_F(Devices, TheFirstSourceThatSaysAnythingWins) {
    usual_host();
    const sim::Group group{"shared", "x"};
    pv("sdba", 'x', &group);
    EXPECT_EQ(chosen(), "naa.04=sdba");
    configuration.sysconfig.devices = {"/dev/sdd", "f:1"};
    EXPECT_EQ(chosen(), "naa.03=sdd");
    configuration.cib.devices = {{"/dev/sda", "cib.xml:1"}};
    EXPECT_EQ(chosen(), "naa.01=sda naa.03=sdd");
    configuration.node_list = {.nodes = {{.name = "me", .devices = {{"shared", "f:2", true}}},
                                         {.name = "other", .devices = {{"/dev/sdd"}}}},
                               .devices = {{"/dev/sdb"}}};
    EXPECT_EQ(chosen(), "naa.02=sdb,sdc naa.04=sdba");
    EXPECT_EQ(selection.source, "cluster.conf");
    EXPECT_EQ(chosen("/dev/sda"), "naa.01=sda");
}

// https://github.com/ClusterLabs/fence-agents/pull/537
TEST_F(Devices, AGroupWithLvmsOwnReservationsIsRefused) {
    usual_host();
    const sim::Group group{"theirs", "z", "lock_type = \"dlm\"\npr = [\"require\", \"autostart\"]"};
    pv("sdba", 'z', &group);
    EXPECT_THAT(chosen(), HasSubstr("'theirs' uses lvm2's own reservations"));
}

TEST_F(Devices, LvmTakesClusteredAndLockedGroupsOnly) {
    usual_host();
    const sim::Group local{"local", "l", "status = [\"READ\"]\nlock_type = \"none\""},
        clvmd{.name = "clvmd", .pvs = "xy", .wraps = true},
        lockd{"lockd", "z", "status = [\"READ\"]\nlock_type = \"dlm\""};
    files.add_partition("sdd", "sdd1");
    pv("sda", 'l', &local);
    pv("sdb", 'x', &clvmd);
    pv("sdc", 'x', &clvmd);
    pv("sdd1", 'y', nullptr);
    pv("sdba", 'z', &lockd);
    array.wires["/dev/sdb"].fault = Fault::dead;
    EXPECT_EQ(chosen(), "naa.02=sdb,sdc naa.03=sdd naa.04=sdba");
    configuration.sysconfig.volume_groups = {"lockd", "local"};
    EXPECT_EQ(chosen(), "naa.04=sdba");
    configuration.sysconfig.volume_groups = {"local"};
    EXPECT_THAT(chosen(), HasSubstr("No devices found"));
    configuration.sysconfig.volume_groups = {"lockd", "absent"};
    EXPECT_THAT(chosen(), HasSubstr("no volume group 'absent'"));
}

TEST_F(Devices, LvmBelievesTheNewestMetadataAndMissesNoVolume) {
    usual_host();
    const sim::Group before{"vg", "x"}, after{.name = "vg", .pvs = "xyz", .sequence = 2};
    pv("sda", 'x', &before);
    pv("sdd", 'y', &after);
    EXPECT_THAT(chosen(), HasSubstr("physical volume " + std::string(32, 'z') + " is missing"));
    pv("sdba", 'z', nullptr);
    EXPECT_EQ(chosen(), "naa.01=sda naa.03=sdd naa.04=sdba");
}

TEST_F(Devices, LvmTellsAMirrorFromAClone) {
    usual_host();
    const sim::Group group{"vg", "x"};
    pv("sda", 'x', &group);
    pv("sdd", 'x', &group);
    EXPECT_THAT(chosen(), HasSubstr("hold the same physical volume"));
    files.add_device("md0", {"sda", "sdd"});
    pv("md0", 'x', &group);
    EXPECT_EQ(chosen(), "naa.01=sda naa.03=sdd");
}

TEST_F(Devices, LvmRereadsDamageAndThenFails) {
    disk("sda", "naa.01");
    const sim::Group group{"vg", "x"};
    pv("sda", 'x', &group);
    const std::string sound = images.back();
    images.back()[sound.find("seqno")] = 'X';
    EXPECT_THAT(chosen(), HasSubstr("/dev/sda: the LVM metadata fails its checksum"));
    int reads = 0;
    array.after = [&](const auto&) {
        if (++reads == 2) images.back() = sound;
    };
    EXPECT_EQ(chosen(), "naa.01=sda");
}

}  // namespace
}  // namespace sharedroot::test
