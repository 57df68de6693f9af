#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// LVM2's on-disk format. Parsers throw Error on damage, which may be a write in progress.
namespace sharedroot::devices::lvm {

inline constexpr std::uint64_t area_header_size = 512;
inline constexpr std::uint64_t max_text_size = std::uint64_t{32} << 20;

struct Extent {
    std::uint64_t offset = 0, size = 0;
};

struct Label {
    std::string uuid;  ///< Without dashes.
    std::vector<Extent> metadata_areas;
};

/// Where an area's committed text is: in two pieces if it wraps around.
struct TextLocation {
    std::vector<Extent> pieces;
    std::uint32_t checksum = 0;
};

struct VolumeGroup {
    std::string name, uuid;
    std::uint64_t sequence = 0;
    bool shared = false;                ///< CLUSTERED for clvmd, or locked by lvmlockd.
    bool has_own_reservations = false;  ///< By `vgchange --setpersist`.
    std::vector<std::string> physical_volumes;
};

std::uint32_t checksum(std::string_view data);

/// From a device's first four sectors; nothing if it is no physical volume.
std::optional<Label> parse_label(std::string_view head);

/// Nothing if the area is empty or marked as ignored.
std::optional<TextLocation> parse_area_header(std::string_view header, Extent area);

VolumeGroup parse_metadata(std::string_view text);

}  // namespace sharedroot::devices::lvm
