#pragma once

#include <stdexcept>

#include "support/format.h"

namespace sharedroot {

/// A failure to show to the user as it stands: it names the place and the cause.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A failure that waiting may cure, such as a LUN that has not appeared yet.
struct NotYet : Error {
    using Error::Error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
    throw Error(formatted<Args...>(pattern, arguments...));
}

/// Runs `step`, and puts "PLACE: " before the message of any Error from it.
template <class Step>
auto at_place(const std::string& place, const Step& step) {
    try {
        return step();
    } catch (const Error& error) {
        fail("{}: {}", place, error.what());
    }
}

}  // namespace sharedroot
