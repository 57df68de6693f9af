#include "devices/lvm_format.h"

#include <algorithm>
#include <boost/crc.hpp>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::devices::lvm {
namespace {

constexpr std::size_t sector = 512, uuid_size = 32;
constexpr std::uint64_t largest_offset = std::uint64_t{1} << 60;

std::uint64_t get(std::string_view data, std::size_t offset, std::size_t size) {
    if (data.size() < offset + size) fail("an LVM header is cut short");
    std::uint64_t value = 0;
    while (size > 0) value = value << 8 | static_cast<unsigned char>(data[offset + --size]);
    return value;
}

Extent get_extent(std::string_view data, std::size_t offset) {
    const Extent extent{get(data, offset, 8), get(data, offset + 8, 8)};
    if (extent.offset > largest_offset || extent.size > largest_offset) fail("an LVM header is out of range");
    return extent;
}

std::string without_dashes(std::string_view uuid) {
    return joined(split(uuid, "-"), "");
}

/// A word, a string with its quotes, or a punctuation mark; empty at the end.
std::string_view next_token(std::string_view& text) {
    for (;;) {
        text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n,"), text.size()));
        if (!text.starts_with('#')) break;
        text.remove_prefix(std::min(text.find('\n'), text.size()));
    }
    std::size_t size = std::max<std::size_t>(text.find_first_of(" \t\r\n,#={}[]\""), 1);
    if (text.starts_with('"')) {
        for (size = 1; size < text.size() && text[size] != '"';) size += text[size] == '\\' ? 2 : 1;
        if (++size > text.size()) fail("a string in the LVM metadata is never closed");
    }
    const std::string_view token = text.substr(0, size);
    text.remove_prefix(token.size());
    return token;
}

void note_value(VolumeGroup& group, const std::vector<std::string_view>& sections, std::string_view name,
                std::string_view value) {
    if (value.starts_with('"')) value = value.substr(1, value.size() - 2);
    if (sections.size() == 3 && sections[1] == "physical_volumes" && name == "id")
        group.physical_volumes.push_back(without_dashes(value));
    if (sections.size() != 1) return;
    group.name = sections[0];
    if (name == "id") group.uuid = without_dashes(value);
    if (name == "seqno") group.sequence = parse_integer<std::uint64_t>(value).value_or(0);
    if (name == "status" && value == "CLUSTERED") group.shared = true;
    if (name == "pr" && !value.empty()) group.has_own_reservations = true;
    if (name == "lock_type" && !value.empty() && value != "none") group.shared = true;
}

}  // namespace

std::uint32_t checksum(std::string_view data) {
    // Boost takes the seed 0xf597a6cf with its bits reversed.
    boost::crc_optimal<32, 0x04c11db7, 0xf365e9af, 0, true, true> crc;
    crc.process_bytes(data.data(), data.size());
    return crc.checksum();
}

std::optional<Label> parse_label(std::string_view head) {
    for (std::size_t number = 0; number < 4 && head.size() >= sector; ++number, head.remove_prefix(sector)) {
        const std::string_view block = head.substr(0, sector);
        if (!block.starts_with("LABELONE") || get(block, 8, 8) != number || block.substr(24, 8) != "LVM2 001")
            continue;
        if (get(block, 16, 4) != checksum(block.substr(20))) fail("the LVM label fails its checksum");
        const std::string_view header = block.substr(std::min<std::size_t>(get(block, 20, 4), sector));
        Label label{std::string(header.substr(0, uuid_size))};
        std::size_t offset = uuid_size + 8;
        while (get(header, offset, 8) != 0) offset += 16;  // The data areas.
        for (offset += 16; get(header, offset, 8) != 0; offset += 16)
            label.metadata_areas.push_back(get_extent(header, offset));
        return label;
    }
    return {};
}

std::optional<TextLocation> parse_area_header(std::string_view header, Extent area) {
    header = header.substr(0, area_header_size);
    const Extent text = get_extent(header, 40);
    if (header.substr(4, 16) != " LVM2 x[5A%r0N*>" || get(header, 0, 4) != checksum(header.substr(4)))
        fail("an LVM metadata area fails its checksum");
    const bool ignored = (get(header, 60, 4) & 1) != 0;
    if (ignored || text.offset == 0 || text.size == 0) return {};
    if (text.offset >= area.size || text.size > area.size || text.size > max_text_size)
        fail("the LVM metadata lies outside its area, or is larger than the limit");

    TextLocation location{.checksum = static_cast<std::uint32_t>(get(header, 56, 4))};
    const std::uint64_t first = std::min(text.size, area.size - text.offset);
    location.pieces.push_back({area.offset + text.offset, first});
    if (first < text.size) location.pieces.push_back({area.offset + area_header_size, text.size - first});
    return location;
}

VolumeGroup parse_metadata(std::string_view text) {
    text = text.substr(0, text.find('\0'));
    VolumeGroup group;
    std::vector<std::string_view> sections;
    for (std::string_view name; !(name = next_token(text)).empty();) {
        if (name == "}" && !sections.empty()) {
            sections.pop_back();
            continue;
        }
        const std::string_view mark = next_token(text);
        if (mark == "{" && sections.size() < 16) {
            sections.push_back(name);
        } else if (mark != "=") {
            fail("the LVM metadata is malformed");
        } else if (std::string_view value = next_token(text); value != "[") {
            note_value(group, sections, name, value);
        } else {
            while (!(value = next_token(text)).empty() && value != "]")
                note_value(group, sections, name, value);
        }
    }
    if (!sections.empty() || group.uuid.empty() || group.physical_volumes.empty())
        fail("the LVM metadata is incomplete");
    return group;
}

}  // namespace sharedroot::devices::lvm
