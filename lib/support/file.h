#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sharedroot {

/// Owns a file descriptor; a negative one means that the open failed.
class Descriptor {
public:
    explicit Descriptor(int fd = -1) : fd_(fd) {}
    Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(fd_, other.fd_);
        return *this;
    }
    ~Descriptor();

    int get() const { return fd_; }
    explicit operator bool() const { return fd_ >= 0; }

private:
    int fd_;
};

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// The words for an errno value.
std::string error_text(int code);

/// Everything up to end of file. Throws, naming `name`, on an error or past `limit` bytes.
std::string read_all(int fd, const std::string& name, std::size_t limit);
std::string read_file(const std::string& path, std::size_t limit);

/// Nothing if there is no such file; any other failure throws.
std::optional<std::string> read_file_if_present(const std::string& path, std::size_t limit);

/// The sorted names in a directory; none if it cannot be read.
std::vector<std::string> list_directory(const std::string& path);

/// False, with errno set, unless everything was written.
bool write_all(int fd, std::string_view text);

/// Readers see the old contents or the new, whenever we are killed. Throws on failure.
/// `prepare` gets the new file's descriptor before it is in place, and returns false with errno set to give
/// up.
void replace_file(const std::string& path, std::string_view contents, mode_t mode,
                  const std::function<bool(int)>& prepare = {});

}  // namespace sharedroot
