#include "conformance.h"
#include "sim/array.h"

namespace sharedroot::test {

std::unique_ptr<Target> make_target() {
    struct Simulated : Target {
        sim::Lun lun;
        scsi::Reply send(int path, const scsi::Command& command) override {
            return lun.execute(path, command);
        }
        bool can_write(int path) override { return lun.can_write(path); }
        std::string initiator(int path) override { return initiator_name(lun.fabric, path); }
    };
    return std::make_unique<Simulated>();
}

}  // namespace sharedroot::test
