#include "devices/entry.h"
#include "fuzz.h"

void parse(std::string_view input) {
    using namespace sharedroot;
    for (const devices::Entry& entry : devices::parse_entries({std::string(input), "input"}))
        compile(entry).search("/dev/disk/by-id/wwn-0x60014050000000100004000800000000");
}
