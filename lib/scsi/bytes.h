#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/error.h"

/// SCSI's big-endian fields. Unlike sg_unaligned.h, reading checks the bounds.
namespace sharedroot::scsi {

inline std::uint64_t get(std::string_view data, std::size_t offset, std::size_t size) {
    if (data.size() < offset + size) fail("the array's reply is cut short at {} bytes", data.size());
    std::uint64_t value = 0;
    for (const char byte : data.substr(offset, size)) value = value << 8 | static_cast<unsigned char>(byte);
    return value;
}

inline void put(std::string& data, std::size_t offset, std::size_t size, std::uint64_t value) {
    for (; size > 0; value >>= 8) data[offset + --size] = static_cast<char>(value);
}

}  // namespace sharedroot::scsi
