#include "devices/entry.h"

#include <algorithm>
#include <cctype>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::devices {
namespace {

std::vector<std::string_view> split_outside_brackets(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    std::size_t start = 0;
    int depth = 0;
    bool in_class = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '\\') {
            ++i;
        } else if (in_class || c == '[') {
            in_class = c != ']';
        } else if (c == '(' || c == '{') {
            ++depth;
        } else if (c == ')' || c == '}') {
            depth = std::max(depth - 1, 0);
        } else if (c == separator && depth == 0) {
            pieces.push_back(text.substr(start, i - start));
            start = i + 1;
        }
    }
    pieces.push_back(text.substr(start));
    std::erase(pieces, "");
    return pieces;
}

char closing_delimiter(char open) {
    return open == '(' ? ')' : open == '[' ? ']' : open == '{' ? '}' : open;
}

void add_entries(std::string_view word, const std::string& origin, std::vector<Entry>& entries) {
    const bool filter = word.size() > 1 && (word[0] == 'a' || word[0] == 'r') &&
                        std::ispunct(static_cast<unsigned char>(word[1]));
    if (!filter) {
        for (const auto path : split_outside_brackets(word, '|'))
            entries.push_back({Entry::Kind::path, std::string(path), std::string(path), origin});
        return;
    }
    if (word.size() < 4 || word.back() != closing_delimiter(word[1]))
        fail("{}: the filter '{}' needs a pattern and a closing '{}', with no blank or comma before it",
             origin, word, closing_delimiter(word[1]));
    entries.push_back({word[0] == 'a' ? Entry::Kind::accept : Entry::Kind::reject, std::string(word),
                       std::string(word.substr(2, word.size() - 3)), origin});
}

}  // namespace

std::vector<Entry> parse_entries(const cluster::DeviceList& list) {
    if (list.volume_group)
        return {{Entry::Kind::volume_group, "volume group " + list.text, list.text, list.origin}};
    std::vector<Entry> entries;
    for (const auto chunk : split(list.text))
        for (const auto word : split_outside_brackets(chunk, ',')) add_entries(word, list.origin, entries);
    if (entries.size() > max_entries) fail("{}: more entries than the limit of {}", list.origin, max_entries);
    return entries;
}

std::string glob_hint(const Entry& entry) {
    const std::string& pattern = entry.pattern;
    const auto wildcard = pattern.find_first_of("*?");
    if (wildcard == std::string::npos) return {};
    if (wildcard > 0 && std::string_view(".])\\").find(pattern[wildcard - 1]) != std::string_view::npos)
        return {};
    std::string regex;
    for (const char c : pattern) regex += c == '*' ? ".*" : c == '?' ? "." : std::string(1, c);
    return "; entries are regular expressions, not shell globs: try '" + regex + "'";
}

Regex compile(const Entry& entry) {
    try {
        return Regex(entry.pattern, {.whole = entry.kind == Entry::Kind::path});
    } catch (const Error& error) {
        fail("{}: {}{}", entry.origin, error.what(), glob_hint(entry));
    }
}

bool looks_like_pattern(const std::string& text) {
    return text.find_first_of("\\^$.[]()|?*+{}") != std::string::npos;
}

}  // namespace sharedroot::devices
