#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Lists of strings on a byte stream between processes of one program.
namespace sharedroot {

using Fields = std::vector<std::string>;

std::string frame_of(const Fields& fields);

/// Takes a frame off the front of `bytes`, if a whole one is there.
std::optional<Fields> take_frame(std::string_view& bytes);

class FrameReader {
public:
    /// Reads once, and returns the frames that this completes. Nothing at the end of the stream.
    std::optional<std::vector<Fields>> read(int fd);

private:
    std::string pending_;
};

}  // namespace sharedroot
