#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace sharedroot {

/// A reservation key. As text `0A` and `a` differ; to the array they are one key.
enum class Key : std::uint64_t {};
using KeySet = std::set<Key>;

/// What a path is registered with until we know that its node has not been fenced.
constexpr Key trial_key(Key key) {
    return Key{static_cast<std::uint64_t>(key) ^ (std::uint64_t{1} << 63)};
}

/// Every key that a node with one of `keys` may have on a LUN.
template <class Keys>
KeySet with_trial_keys(const Keys& keys) {
    KeySet all;
    for (const Key key : keys) all.insert({key, trial_key(key)});
    return all;
}

/// Any key that an array can list. Throws Error unless it is a hexadecimal number.
Key parse_listed_key(std::string_view text);

/// A key for a node, which must also have a trial key.
Key parse_key(std::string_view text);

/// Lower case, without 0x or leading zeros.
std::string hex(Key key);
std::string hex(const KeySet& keys);

}  // namespace sharedroot
