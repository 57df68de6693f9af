#include "sim/lvm_image.h"

#include "devices/lvm_format.h"
#include "support/format.h"

namespace sharedroot::sim {
namespace {

using devices::lvm::checksum;

constexpr std::size_t area = 4096, area_size = 16384, sector = 512;

std::string little_endian(std::uint64_t value, int size = 8) {
    std::string bytes;
    for (; size-- > 0; value >>= 8) bytes += static_cast<char>(value);
    return bytes;
}

std::string checksummed(std::string body, std::size_t size) {
    body.resize(size);
    return little_endian(checksum(body), 4) + body;
}

std::string text_of(const Group& group) {
    std::string volumes;
    for (const char pv : group.pvs)
        volumes += formatted("pv{} {{\nid = \"{}-{}\"\nstatus = [\"ALLOCATABLE\"]\n}}\n", pv,
                             std::string(6, pv), std::string(26, pv));
    return formatted(
               "{0} {{\nid = \"id-of-{0}\"\nseqno = {1}\n{2}\ntags = [\"CLUSTERED\"]\nphysical_volumes "
               "{{\n{3}}}\n}}\n"
               "# a comment {{\ndescription = \"a \\\"quoted\\\" }} text\"\n",
               group.name, group.sequence, group.settings, volumes) +
           '\0';
}

}  // namespace

std::string pv_image(char pv, const Group* group) {
    std::string image(area + area_size, '\0');
    const auto put = [&](std::size_t offset, const std::string& bytes) {
        image.replace(offset, bytes.size(), bytes);
    };
    const std::string end_of_list(16, '\0'), data_area = little_endian(1 << 20) + little_endian(0);
    const std::string header = little_endian(32, 4) + "LVM2 001" + std::string(32, pv) +
                               little_endian(1 << 28) + data_area + end_of_list +
                               (group ? little_endian(area) + little_endian(area_size) : "");
    put(sector, "LABELONE" + little_endian(1) + checksummed(header, sector - 20));
    if (!group) return image;

    const std::string text = text_of(*group);
    const std::size_t start = group->wraps ? area_size - 100 : 4608,
                      first = std::min(text.size(), area_size - start);
    put(area + start, text.substr(0, first));
    put(area + sector, text.substr(first));
    put(area, checksummed(" LVM2 x[5A%r0N*>" + little_endian(1, 4) + little_endian(area) +
                              little_endian(area_size) + little_endian(start) + little_endian(text.size()) +
                              little_endian(checksum(text), 4),
                          sector - 4));
    return image;
}

}  // namespace sharedroot::sim
