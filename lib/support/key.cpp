#include "support/key.h"

#include "support/error.h"
#include "support/text.h"

namespace sharedroot {

Key parse_listed_key(std::string_view text) {
    std::string_view digits = trimmed(text);
    if (digits.starts_with("0x") || digits.starts_with("0X")) digits.remove_prefix(2);
    const auto value = parse_integer<std::uint64_t>(digits, 16);
    if (!value) fail("key '{}' is not a hexadecimal number of at most 16 digits", text);
    return Key{*value};
}

Key parse_key(std::string_view text) {
    const Key key = parse_listed_key(text);
    // REGISTER reads zero as "unregister".
    if (key == Key{}) fail("key cannot be 0");
    if (trial_key(key) == Key{}) fail("key cannot be {}: its trial key would be 0", hex(key));
    return key;
}

std::string hex(Key key) {
    return formatted("{:x}", static_cast<std::uint64_t>(key));
}

std::string hex(const KeySet& keys) {
    std::vector<std::string> words;
    for (const Key key : keys) words.push_back(hex(key));
    return joined(words);
}

}  // namespace sharedroot
