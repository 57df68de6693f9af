#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sharedroot {

inline constexpr std::string_view blanks = " \t\r\n";

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
std::string_view without_bom(std::string_view text);

/// What follows the last slash.
std::string_view base_name(std::string_view path);

/// The non-empty pieces between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = blanks);

/// Every line, empty ones included, without its LF or CRLF.
std::vector<std::string_view> lines_of(std::string_view text);

/// Escapes control characters, so that text from a file or a disk cannot forge a line or drive a terminal.
std::string printable(std::string_view text);

/// Throws Error, naming `origin`, for a lone CR or a no-break space. They look like a line end and a blank,
/// but the shell and corosync take them for letters.
void refuse_invisible_characters(std::string_view text, const std::string& origin);

/// "1 LUN", "2 LUNs".
std::string counted(std::size_t count, std::string_view noun);

/// 1, yes, on, true and their opposites, in any case.
std::optional<bool> parse_boolean(std::string_view text);

/// Nothing unless the whole text is a number that fits.
template <class Integer>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
    Integer value{};
    const char* last = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), last, value, base);
    if (error != std::errc{} || stop != last) return {};
    return value;
}

template <class Range>
std::string joined(const Range& pieces, std::string_view separator = ", ") {
    std::string text;
    std::string_view before;
    for (const auto& piece : pieces) {
        text.append(before).append(piece);
        before = separator;
    }
    return text;
}

}  // namespace sharedroot
