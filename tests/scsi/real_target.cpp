// conformance_on_target A1 A2 B1 B2: four paths to one LUN, which it overwrites.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>

#include "conformance.h"
#include "devices/initiators.h"
#include "scsi/device_io.h"
#include "support/file.h"
#include "support/sysroot.h"

namespace sharedroot::test {
namespace {

std::vector<std::string> paths;

struct Real : Target {
    reservation::Reply send(int path, const reservation::Command& command) override {
        return scsi::driver.decode(command, scsi::driver.send({.block_node = paths.at(path)}, command));
    }

    std::string initiator(int path) override {
        devices::BlockTree tree{Sysroot()};
        return devices::Initiators(tree.sysroot()).behind(*tree.at_path(paths.at(path)));
    }

    bool can_write(int path) override {
        alignas(4096) const std::array<char, 4096> zeros{};
        const Descriptor disk(open(paths.at(path).c_str(), O_WRONLY | O_DIRECT));
        return write_all(disk.get(), {zeros.data(), zeros.size()});
    }
};

}  // namespace

std::unique_ptr<Target> make_target() {
    return std::make_unique<Real>();
}

}  // namespace sharedroot::test

int main(int argc, char** argv) {
    using namespace sharedroot;
    testing::InitGoogleTest(&argc, argv);
    if (argc != 5 || Sysroot().attribute("/proc/cmdline").find("sharedroot.lab") == std::string::npos) {
        write_all(STDERR_FILENO, "Give four paths to one LUN, inside the lab guest\n");
        return 2;
    }
    test::paths.assign(argv + 1, argv + argc);
    return RUN_ALL_TESTS();
}
