#include "policy/editing/saved_file.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>

#include "policy/model/limits.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::policy {

SavedFile::SavedFile(const std::string& path) {
    std::error_code error;
    const std::filesystem::path real = std::filesystem::canonical(path, error);
    if (error) fail("{}: cannot open: {}", path, error.message());
    path_ = real;
    // The lock is on the directory, since the file is about to be another one.
    lock_ = Descriptor(open(real.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (lock_) flock(lock_.get(), LOCK_EX);
    if (stat(path_.c_str(), &status_) != 0 || access(path_.c_str(), W_OK) != 0)
        fail("{}: cannot write: {}", path, error_text(errno));
    if (!S_ISREG(status_.st_mode)) fail("{}: cannot write: not a regular file", path);
}

std::string SavedFile::read() const {
    return read_file(path_, limits::file_mebibytes * mebibyte);
}

/// Access control lists are among the extended attributes.
bool SavedFile::copy_attributes(int fd) const {
    if (fchown(fd, status_.st_uid, status_.st_gid) != 0) return false;
    std::string names(XATTR_LIST_MAX, '\0'), value(XATTR_SIZE_MAX, '\0');
    names.resize(
        static_cast<std::size_t>(std::max<ssize_t>(0, listxattr(path_.c_str(), names.data(), names.size()))));
    for (const std::string_view name : split(names, std::string_view("\0", 1))) {
        const std::string terminated(name);
        const ssize_t size = getxattr(path_.c_str(), terminated.c_str(), value.data(), value.size());
        // The kernel sets security labels itself, and may not let us.
        if (size >= 0 &&
            fsetxattr(fd, terminated.c_str(), value.data(), static_cast<std::size_t>(size), 0) != 0 &&
            !name.starts_with("security."))
            return false;
    }
    return true;
}

void SavedFile::replace(std::string_view contents) const {
    // At a limit on file size the write is to fail, so that the draft is removed, and not to kill us.
    std::signal(SIGXFSZ, SIG_IGN);
    replace_file(path_, contents, status_.st_mode & ALLPERMS, [this](int fd) { return copy_attributes(fd); });
}

}  // namespace sharedroot::policy
