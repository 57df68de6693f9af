#include "conformance.h"
#include "scsi/wire.h"
#include "sim/array.h"

namespace sharedroot::test {

std::unique_ptr<Target> make_target() {
    struct Simulated : Target {
        sim::Lun lun;
        reservation::Reply send(int path, const reservation::Command& command) override {
            return scsi::decode(
                command, scsi::exchange(command, [&](const auto& each) { return lun.execute(path, each); }));
        }
        bool can_write(int path) override { return lun.can_write(path); }
        std::string initiator(int path) override { return initiator_name(lun.fabric, path); }
    };
    return std::make_unique<Simulated>();
}

}  // namespace sharedroot::test
