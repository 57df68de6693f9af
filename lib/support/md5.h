#pragma once

#include <boost/uuid/detail/md5.hpp>
#include <string_view>

#include "support/format.h"

namespace sharedroot {

/// In lower-case hexadecimal. Boost's MD5 needs no crypto library, so FIPS mode cannot refuse it.
inline std::string md5_hex(std::string_view text) {
    boost::uuids::detail::md5 hash;
    hash.process_bytes(text.data(), text.size());
    boost::uuids::detail::md5::digest_type digest;
    hash.get_digest(digest);
    std::string hex;
    // Its elements are words or bytes, depending on the version.
    for (const auto element : digest) hex += formatted("{:0{}x}", element, 2 * sizeof element);
    return hex;
}

}  // namespace sharedroot
