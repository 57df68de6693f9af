#pragma once

#include <cstdint>
#include <string_view>

#include "support/error.h"

/// Each target defines this. Error is the only way in which input may be refused.
void parse(std::string_view input);

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is one file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        parse({reinterpret_cast<const char*>(data), size});
    } catch (const sharedroot::Error&) {
        return 0;
    }
    return 0;
}
