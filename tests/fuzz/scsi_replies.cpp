#include "fuzz.h"
#include "scsi/wire.h"

void parse(std::string_view input) {
    using namespace sharedroot;
    if (input.empty()) return;
    const std::string_view data = input.substr(1);
    switch (input[0] & 7) {
        case 0:
            scsi::is_truncated(data);
            scsi::decode_keys(data);
            break;
        case 1: scsi::decode_reservation(data); break;
        case 2: scsi::decode_capabilities(data); break;
        case 3: scsi::decode_wwid(data); break;
        case 4: scsi::decode_full_status(data); break;
        default: scsi::classify(2, data);
    }
}
