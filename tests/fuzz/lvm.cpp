#include "devices/lvm_format.h"
#include "fuzz.h"

namespace {

using namespace sharedroot::devices;

/// A sector with a checksum at `offset` of all that follows it, which no fuzzer would guess.
std::string sealed(std::string sector, std::size_t offset) {
    sector.resize(512);
    const std::uint32_t sum = lvm::checksum(std::string_view(sector).substr(offset + 4));
    for (std::size_t i = 0; i < 4; ++i) sector[offset + i] = static_cast<char>(sum >> (8 * i));
    return sector;
}

}  // namespace

void parse(std::string_view input) {
    if (input.starts_with("LABELONE"))
        lvm::parse_label(sealed(std::string(input), 16));
    else if (input.starts_with("AREA"))
        lvm::parse_area_header(sealed(std::string(input), 0), {4096, 1 << 20});
    else
        lvm::parse_metadata(input);
}
