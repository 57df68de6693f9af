#include "support/frames.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace sharedroot {
namespace {

void put_size(std::string& bytes, std::size_t size) {
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size);
}

std::optional<std::size_t> take_size(std::string_view& bytes) {
    std::size_t size = 0;
    if (bytes.size() < sizeof size) return {};
    std::memcpy(&size, bytes.data(), sizeof size);
    bytes.remove_prefix(sizeof size);
    return size;
}

}  // namespace

std::string frame_of(const Fields& fields) {
    std::string bytes;
    put_size(bytes, fields.size());
    for (const std::string& field : fields) {
        put_size(bytes, field.size());
        bytes += field;
    }
    return bytes;
}

std::optional<Fields> take_frame(std::string_view& bytes) {
    std::string_view rest = bytes;
    const auto count = take_size(rest);
    if (!count) return {};
    Fields fields;
    while (fields.size() < *count) {
        const auto size = take_size(rest);
        if (!size || rest.size() < *size) return {};
        fields.emplace_back(rest.substr(0, *size));
        rest.remove_prefix(*size);
    }
    bytes = rest;
    return fields;
}

std::optional<std::vector<Fields>> FrameReader::read(int fd) {
    std::array<char, 32768> buffer;
    const ssize_t count = TEMP_FAILURE_RETRY(::read(fd, buffer.data(), buffer.size()));
    if (count <= 0) return {};
    pending_.append(buffer.data(), static_cast<std::size_t>(count));
    std::vector<Fields> frames;
    std::string_view rest = pending_;
    while (auto frame = take_frame(rest)) frames.push_back(std::move(*frame));
    pending_.erase(0, pending_.size() - rest.size());
    return frames;
}

}  // namespace sharedroot
