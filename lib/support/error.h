#pragma once

#include <stdexcept>

#include "support/format.h"

namespace sharedroot {

/// A failure to show to the user as it stands: it names the place and the cause.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
    throw Error(formatted<Args...>(pattern, arguments...));
}

}  // namespace sharedroot
