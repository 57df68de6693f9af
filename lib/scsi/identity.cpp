#include "scsi/identity.h"

#include <algorithm>
#include <map>

#include "scsi/bytes.h"
#include "support/text.h"

namespace sharedroot::scsi {
namespace {

enum Designator : unsigned { t10_vendor = 1, eui64 = 2, naa = 3, name_string = 8 };

constexpr unsigned identification_page = 0x83;
constexpr std::size_t header_size = 4;  // Of the page, and of each designator.

/// Linux's order of preference, so that nodes with and without device/wwid agree. It never takes those of 0.
int rank(std::uint64_t type, std::string_view id) {
    static const std::map<std::uint64_t, int> by_naa_format = {{6, 8}, {5, 5}, {4, 4}, {3, 1}};
    static const std::map<std::uint64_t, int> by_eui_length = {{16, 7}, {12, 6}, {8, 3}};
    const auto among = [](const auto& ranks, std::uint64_t key) {
        return ranks.contains(key) ? ranks.at(key) : 0;
    };
    switch (type) {
        case name_string: return 9;
        case naa: return among(by_naa_format, get(id, 0, 1) >> 4);
        case eui64: return among(by_eui_length, id.size());
        default: return 1;
    }
}

/// As the kernel's %pE does.
std::string escaped(std::string_view id) {
    constexpr std::string_view special("\0\a\t\n\v\f\r\x1b", 8), letters = "0atnvfre";
    std::string text;
    for (const char byte : id) {
        const auto code = static_cast<unsigned char>(byte);
        if (const auto at = special.find(byte); at != std::string_view::npos)
            text += {'\\', letters[at]};
        else if (code < ' ' || (code > '~' && code < 0xa0))
            text += formatted("\\{:03o}", code);
        else
            text += byte;
    }
    return text;
}

/// Empty for a kind of designator that Linux never shows.
std::vector<std::string> spellings(std::uint64_t type, std::string_view id) {
    const std::string text(id.substr(0, id.find('\0')));
    if (type == name_string) return {text};
    if (type == t10_vendor) return {"t10." + text, "t10." + escaped(id)};
    if (type != naa && type != eui64) return {};
    std::string digits = type == naa ? "naa." : "eui.";
    for (const char byte : id) digits += formatted("{:02x}", static_cast<unsigned char>(byte));
    return {digits};
}

}  // namespace

reservation::Identity decode_identity(std::string_view page) {
    if (get(page, 1, 1) != identification_page) return {};
    std::string_view rest = page.substr(0, header_size + get(page, 2, 2)).substr(header_size);
    std::multimap<int, std::vector<std::string>> ranked;
    while (rest.size() >= header_size && rest.size() >= header_size + get(rest, 3, 1)) {
        const std::string_view id = rest.substr(header_size, get(rest, 3, 1));
        const std::uint64_t association = get(rest, 1, 1) & 0x30, type = get(rest, 1, 1) & 0x0f;
        // Other associations name the port or the array, not the LUN.
        if (association == 0 && !id.empty()) ranked.emplace(rank(type, id), spellings(type, id));
        rest.remove_prefix(header_size + id.size());
    }
    // Of equals, Linux takes the last.
    reservation::Identity identity;
    for (auto entry = ranked.rbegin(); entry != ranked.rend(); ++entry)
        for (const std::string& spelling : entry->second)
            if (std::string wwid = tidy_wwid(spelling); !wwid.empty())
                identity.wwids.push_back(std::move(wwid));
    return identity;
}

std::string tidy_wwid(std::string_view identifier) {
    while (identifier.ends_with("\\0")) identifier.remove_suffix(2);
    std::string text = joined(split(identifier, std::string_view(" \t\n\0", 4)), "_");
    std::ranges::replace_if(
        text, [](unsigned char c) { return c < '!' || c > '~'; }, '_');
    return text;
}

}  // namespace sharedroot::scsi
