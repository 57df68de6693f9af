#pragma once

#include <sys/stat.h>

#include "support/file.h"

namespace sharedroot::policy {

/// A user's file that is to be read and then replaced. Other SavedFiles of it wait their turn.
class SavedFile {
public:
    /// Follows symbolic links. Throws Error unless it is a regular file that we may write.
    explicit SavedFile(const std::string& path);

    std::string read() const;

    /// Atomically, keeping mode, owner and extended attributes. Throws Error, and then nothing has changed.
    void replace(std::string_view contents) const;

private:
    bool copy_attributes(int fd) const;

    std::string path_;
    Descriptor lock_;
    struct stat status_ {};
};

}  // namespace sharedroot::policy
