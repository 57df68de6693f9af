#include "support/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <system_error>

#include "support/error.h"

namespace sharedroot {

Descriptor::~Descriptor() {
    if (fd_ >= 0) close(fd_);
}

std::string error_text(int code) {
    return std::generic_category().message(code);
}

std::string read_all(int fd, const std::string& name, std::size_t limit) {
    std::string contents;
    std::array<char, 16384> buffer;
    for (;;) {
        const ssize_t count = read(fd, buffer.data(), buffer.size());
        if (count == 0) return contents;
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) fail("{}: cannot read: {}", name, error_text(errno));
        contents.append(buffer.data(), static_cast<std::size_t>(count));
        if (contents.size() > limit) fail("{}: larger than the limit of {} KiB", name, limit / 1024);
    }
}

std::optional<std::string> read_file_if_present(const std::string& path, std::size_t limit) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file && errno == ENOENT) return {};
    if (!file) fail("{}: cannot open: {}", path, error_text(errno));
    return read_all(file.get(), path, limit);
}

std::string read_file(const std::string& path, std::size_t limit) {
    auto contents = read_file_if_present(path, limit);
    if (!contents) fail("{}: cannot open: {}", path, error_text(ENOENT));
    return std::move(*contents);
}

std::vector<std::string> list_directory(const std::string& path) {
    std::vector<std::string> names;
    const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(path.c_str()), closedir);
    if (!directory) return names;
    while (const dirent* entry = readdir(directory.get())) {
        const std::string_view name = entry->d_name;
        if (name != "." && name != "..") names.emplace_back(name);
    }
    std::ranges::sort(names);
    return names;
}

bool write_all(int fd, std::string_view text) {
    while (!text.empty()) {
        const ssize_t count = write(fd, text.data(), text.size());
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) return false;
        text.remove_prefix(static_cast<std::size_t>(count));
    }
    return true;
}

void replace_file(const std::string& path, std::string_view contents, mode_t mode,
                  const std::function<bool(int)>& prepare) {
    std::string draft = path + ".XXXXXX";
    const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
    if (file && (!prepare || prepare(file.get())) && fchmod(file.get(), mode) == 0 &&
        write_all(file.get(), contents) && fsync(file.get()) == 0 && rename(draft.c_str(), path.c_str()) == 0)
        return;
    const int code = errno;
    if (file) unlink(draft.c_str());
    fail("{}: cannot write: {}", path, error_text(code));
}

}  // namespace sharedroot
