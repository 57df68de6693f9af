#include "support/sysroot.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "support/file.h"
#include "support/text.h"

namespace sharedroot {
namespace {

/// The kernel writes blanks and backslashes in mount points as \ooo.
std::string unescaped(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto code = text[0] == '\\' ? parse_integer<unsigned char>(text.substr(1, 3), 8) : std::nullopt;
        result += code ? static_cast<char>(*code) : text[0];
        text.remove_prefix(std::min<std::size_t>(code ? 4 : 1, text.size()));
    }
    return result;
}

}  // namespace

Sysroot::Sysroot(std::string directory) : directory_(std::move(directory)) {
    while (directory_.ends_with('/')) directory_.pop_back();
}

std::string Sysroot::attribute(const std::string& path) const {
    const Descriptor file(open(outside(path).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    std::array<char, 4096> buffer;
    const ssize_t count = file ? read(file.get(), buffer.data(), buffer.size()) : 0;
    return std::string(trimmed({buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))}));
}

std::string Sysroot::link_target(const std::string& path) const {
    std::array<char, PATH_MAX> buffer;
    const ssize_t count = readlink(outside(path).c_str(), buffer.data(), buffer.size());
    return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

bool Sysroot::exists(const std::string& path) const {
    return access(outside(path).c_str(), F_OK) == 0;
}

std::vector<std::string> Sysroot::list(const std::string& path) const {
    return list_directory(outside(path));
}

std::vector<Mount> Sysroot::mounts() const {
    const std::string table =
        read_file_if_present(outside("/proc/self/mountinfo"), 64 * mebibyte).value_or("");
    std::vector<Mount> found;
    for (const auto line : lines_of(table)) {
        const auto fields = split(line);
        const auto dash = std::ranges::find(fields, "-");
        if (dash - fields.begin() < 5 || fields.end() - dash < 2) continue;
        found.push_back({std::string(fields[2]), unescaped(fields[4]), std::string(dash[1])});
    }
    return found;
}

std::optional<std::string> Sysroot::resolve(const std::string& path,
                                            const std::function<bool(const std::string&)>& may_touch) const {
    std::vector<std::string> ahead;
    const auto push = [&](const std::string& steps) {
        const auto names = split(steps, "/");
        ahead.insert(ahead.end(), names.rbegin(), names.rend());
    };
    push(path);
    std::string reached;
    for (int links_left = 40; !ahead.empty();) {
        const std::string name = std::move(ahead.back());
        ahead.pop_back();
        if (name == "..") reached.erase(reached.empty() ? 0 : reached.rfind('/'));
        if (name == "." || name == "..") continue;
        std::string next = reached + '/' + name;
        if (may_touch && !may_touch(next)) return {};
        const std::string target = link_target(next);
        if (target.empty()) {
            reached = std::move(next);
            continue;
        }
        if (--links_left == 0) return {};
        if (target.starts_with('/')) reached.clear();
        push(target);
    }
    return reached;
}

}  // namespace sharedroot
