#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "support/error.h"

namespace sharedroot::test {

/// A temporary directory that lasts as long as the object.
class Scratch {
public:
    Scratch() : root_(std::filesystem::temp_directory_path() / "sharedroot-XXXXXX") {
        if (!mkdtemp(root_.data())) fail("cannot create {}", root_);
    }
    Scratch(const Scratch&) = delete;
    ~Scratch() { std::filesystem::remove_all(root_); }

    const std::string& root() const { return root_; }
    std::string path(const std::string& name) const { return root_ + "/" + name; }

    /// Creates the file and its parents, and returns its path.
    std::string write(const std::string& name, const std::string& contents) const {
        if (std::ofstream(path(name), std::ios::binary) << contents) return path(name);
        std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
        std::ofstream(path(name), std::ios::binary) << contents;
        return path(name);
    }

private:
    std::string root_;
};

/// The message of the Error that `action` throws.
template <class Action>
std::string error_of(const Action& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "(no error)";
}

}  // namespace sharedroot::test
