#include <array>

#include "fuzz.h"
#include "scsi/wire.h"

void parse(std::string_view input) {
    using namespace sharedroot;
    if (input.empty()) return;
    const std::string_view data = input.substr(1);
    using reservation::Op;
    constexpr std::array reads{Op::read_keys, Op::read_reservation, Op::read_capabilities, Op::identify,
                               Op::read_full_status};
    if (const std::size_t kind = input[0] & 7; kind < reads.size()) {
        const reservation::Command command{reads.at(kind)};
        const auto send = [&](const auto&) {
            return reservation::RawReply{reservation::Status::good, {}, std::string(data)};
        };
        scsi::decode(command, scsi::exchange(command, send));
    } else {
        scsi::classify(2, data);
    }
}
