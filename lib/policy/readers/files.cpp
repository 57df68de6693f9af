#include "policy/readers/files.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>
#include <utility>

#include "policy/model/limits.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t block_size = 65'536;

/// Undoes gzip, bzip2 and xz, and lists what is then a tarball. Anything else is one entry.
class Unpacker {
public:
    Unpacker(std::string name, xml::Source packed) : name_(std::move(name)), packed_(std::move(packed)) {
        for (const auto enable : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                                  archive_read_support_filter_xz, archive_read_support_format_tar,
                                  archive_read_support_format_raw, archive_read_support_format_empty})
            enable(archive_.get());
        check(archive_read_open(archive_.get(), this, nullptr, on_read, nullptr));
    }

    /// Null at the end.
    archive_entry* next() {
        archive_entry* entry = nullptr;
        if (check(archive_read_next_header(archive_.get(), &entry)) == ARCHIVE_EOF) return nullptr;
        entry_bytes_ = 0;
        return entry;
    }

    bool is_tarball() const {
        return (archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
    }

    std::size_t read(char* buffer, std::size_t capacity) {
        const auto count =
            static_cast<std::size_t>(check(archive_read_data(archive_.get(), buffer, capacity)));
        entry_bytes_ += count;
        if (entry_bytes_ > limits::file_mebibytes * mebibyte)
            fail("{}: larger than the limit of {} MiB", name_, limits::file_mebibytes);
        return count;
    }

private:
    // Exceptions must not cross libarchive's frames.
    static la_ssize_t on_read(archive*, void* self, const void** block) {
        auto& unpacker = *static_cast<Unpacker*>(self);
        *block = unpacker.block_.data();
        try {
            return static_cast<la_ssize_t>(unpacker.packed_(unpacker.block_.data(), block_size));
        } catch (...) {
            unpacker.failure_ = std::current_exception();
            return ARCHIVE_FATAL;
        }
    }

    la_ssize_t check(la_ssize_t result) const {
        if (failure_) std::rethrow_exception(failure_);
        if (result >= 0) return result;
        if (result == ARCHIVE_WARN) return 0;
        const char* cause = archive_error_string(archive_.get());
        fail("{}: cannot unpack: {}", name_, cause ? cause : "it is damaged or cut short");
    }

    std::string name_;
    xml::Source packed_;
    std::string block_ = std::string(block_size, '\0');
    std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
    std::exception_ptr failure_;
    std::size_t entry_bytes_ = 0;
};

class Walker {
public:
    explicit Walker(const FileVisitor& visitor) : visitor_(visitor) {}

    void walk_folder(const std::string& folder) {
        std::vector<std::string> paths;
        std::error_code error;
        std::size_t seen = 0;
        for (fs::recursive_directory_iterator entry(folder, error), end; entry != end && !error;
             entry.increment(error)) {
            if (++seen > limits::report_files)
                fail("{}: holds more than the limit of {} files", folder, limits::report_files);
            if (std::error_code dangling;
                visitor_.wanted(entry->path().filename().native()) && entry->is_regular_file(dangling))
                paths.push_back(entry->path());
        }
        if (error) fail("{}: cannot list: {}", folder, error.message());
        std::ranges::sort(paths);
        for (const std::string& path : paths) attempt([&] { walk_file(path); });
    }

    void walk_file(const std::string& path) {
        const std::string name = name_of_input(path);
        const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
        if (!file) fail("{}: cannot open: {}", name, error_text(errno));
        unpack(name, [&](char* buffer, std::size_t capacity) {
            const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), buffer, capacity));
            if (count < 0) fail("{}: cannot read: {}", name, error_text(errno));
            return static_cast<std::size_t>(count);
        });
    }

private:
    void unpack(const std::string& name, xml::Source packed) {
        Unpacker unpacker(name, std::move(packed));
        const xml::Source bytes = [&](char* buffer, std::size_t capacity) {
            const std::size_t count = unpacker.read(buffer, capacity);
            spend(name, count);
            return count;
        };
        archive_entry* entry = unpacker.next();
        if (!entry) fail("{}: malformed XML: there is nothing in it", name);
        if (!unpacker.is_tarball()) return visitor_.visit(name, bytes);
        if (std::exchange(in_tarball_, true)) fail("{}: a tarball inside another is not read", name);
        for (; entry; entry = unpacker.next()) {
            // Passing over an entry unpacks it too.
            constexpr std::size_t header_size = 512;
            spend(name, header_size + static_cast<std::size_t>(archive_entry_size(entry)));
            const char* member = archive_entry_pathname(entry);
            if (member && archive_entry_filetype(entry) == AE_IFREG && archive_entry_size(entry) > 0 &&
                visitor_.wanted(base_name(member)))
                attempt([&] { unpack(formatted("{}/{}", name, member), bytes); });
        }
        in_tarball_ = false;
    }

    void attempt(const std::function<void()>& step) const {
        try {
            step();
        } catch (const Error& error) {
            if (!visitor_.on_error || unpacked_ > limits::report_mebibytes * mebibyte) throw;
            visitor_.on_error(error);
        }
    }

    void spend(const std::string& name, std::size_t bytes) {
        unpacked_ += bytes;
        if (unpacked_ > limits::report_mebibytes * mebibyte)
            fail("{}: unpacks to more than the limit of {} MiB", name, limits::report_mebibytes);
    }

    const FileVisitor& visitor_;
    std::size_t unpacked_ = 0;
    bool in_tarball_ = false;
};

}  // namespace

void visit_files(const std::string& path, const FileVisitor& visitor) {
    Walker walker(visitor);
    if (std::error_code ignored; fs::is_directory(path, ignored)) return walker.walk_folder(path);
    walker.walk_file(path);
}

std::string read_to_end(const xml::Source& bytes) {
    std::string text, block(block_size, '\0');
    while (const std::size_t count = bytes(block.data(), block.size())) text.append(block, 0, count);
    return text;
}

std::string name_of_input(const std::string& path) {
    return path == "-" ? "<stdin>" : path;
}

}  // namespace sharedroot::policy
