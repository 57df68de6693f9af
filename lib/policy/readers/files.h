#pragma once

#include "support/error.h"
#include "support/xml.h"

/// Input as people have it: plain or compressed, alone or in a report's folder or tarball.
namespace sharedroot::policy {

struct FileVisitor {
    /// Chooses among the files of a folder or tarball, by base name. A file that is given alone is not asked
    /// about.
    std::function<bool(std::string_view)> wanted;

    /// `bytes` are unpacked, and valid only during the call.
    std::function<void(const std::string& name, const xml::Source& bytes)> visit;

    /// If set, a file that fails is shown to it, and the others are still visited.
    std::function<void(const Error&)> on_error = {};
};

/// "-" is standard input. Nothing is written to disk. Throws Error if it cannot be read, or is past a limit.
void visit_files(const std::string& path, const FileVisitor& visitor);

std::string read_to_end(const xml::Source& bytes);

/// As messages name it.
std::string name_of_input(const std::string& path);

}  // namespace sharedroot::policy
